// A step forward. Go on from each user whom the last step reached or improved. The ceiling is the k-th stranger's
// cost, with a margin for what ties with it once weights are rounded for ranking.
CALL (search, source, foes, shunned, full_toll, rebate, budget, most) {
  UNWIND CASE WHEN search.hops < $d_max THEN search.reached END AS entry
  WITH entry[0] AS user, entry[1] AS before WHERE before % 8 + 1 = search.hops AND NOT user IN shunned
  CALL (user) {
    MATCH (user)<<trust.into()>>(fan:<<User>>) WHERE fan <> user AND NOT <<banned('fan')>>
    RETURN count(DISTINCT fan) AS in_degree
  }
  WITH user, in_degree, before + full_toll - rebate * in_degree AS cost
  WITH *, cost <= search.ceiling AS passed
  WITH collect(['in_degree', id(user), in_degree]) AS degrees, collect(CASE WHEN passed THEN [user, cost] END) AS passing
  CALL (passing) {
    UNWIND passing AS entry
    WITH entry[0] AS user, entry[1] AS cost
    <<include(statements) | indent(4)>>
    RETURN collect([edge IN trusted | [edge[0], cost]]) AS rows, collect(['trust', id(user), trust_digest]) AS digests
  }
  WITH rows, degrees + digests AS seen
  CALL (rows, search, source, foes) {
    UNWIND rows + [search.reached] AS row
    UNWIND row AS arrival
    WITH arrival[0] AS next, min(arrival[1]) AS cost ORDER BY cost
    RETURN collect([next, cost]) AS reached,
           collect(CASE WHEN cost > 0 AND next <> source AND NOT next IN foes THEN cost END) AS strangers
  }
  WITH *, coalesce(strangers[most - 1] + 8 + budget / 1000000, search.ceiling) AS ceiling
  RETURN {hops: search.hops + 1, reached: [entry IN reached WHERE entry[1] <= ceiling], ceiling: ceiling,
          seen: search.seen + seen} AS step
}
WITH source, friends, foes, shunned, unit, full_toll, rebate, budget, most, step AS search
