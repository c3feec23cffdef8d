  // A step back. A friend completes a path, and on the last hop nobody else is worth a look.
  CALL (back, target, friends, shunned, full_toll, rebate) {
    UNWIND back.frontier AS entry
    WITH entry[0] AS user, entry[1] AS after
    WHERE user <> target AND NOT user IN shunned AND (after % 8 + 2 < $d_max OR user IN friends)
    CALL (user) {
      MATCH (user)<<trust.into()>>(fan:<<User>>) WHERE fan <> user AND NOT <<banned('fan')>>
      RETURN collect(DISTINCT fan) AS fans
    }
    WITH user, fans, after + full_toll - rebate * size(fans) AS cost
    WITH min(CASE WHEN user IN friends THEN cost END) AS least, collect([fans, cost]) AS rows,
         collect(['in_degree', id(user), size(fans)]) AS seen
    WITH *, CASE WHEN least < back.best THEN least ELSE back.best END AS best
    CALL (rows, best) {
      UNWIND [row IN rows WHERE row[1] < best AND row[1] % 8 + 1 < $d_max] AS row
      UNWIND row[0] AS fan
      WITH fan, min(row[1]) AS cost
      RETURN collect([fan, cost]) AS frontier
    }
    RETURN {frontier: frontier, best: best, seen: back.seen + seen} AS step
  }
  WITH target, step AS back
