// Infer trust by influence from some users, and bring their TRUST_INF edges up to date. docs/influence.md has the
// formulas, and a query that gives d_max and largest_in_degree for your graph.
//
// To run it by hand in the Browser, paste this file and then the last part of walk.cypher, from "KEEP THE BEST" on.
// First set the parameters:
//   :params {sources: ['ann'], d_max: 3, largest_in_degree: 3, hub_gain: 1.0, top_k: 20, min_weight: 0.0, through_distrusted: false, tolerance: 1e-3}
//
// Passing a user takes a toll that falls with their in-degree, and the best path is the cheapest. Tolls are whole
// numbers, so ties are exact. Each is a multiple of 8 plus 1, so `cost % 8` counts the users passed, and of two paths
// that score the same the shorter is the cheaper. No path is listed: each hop keeps the least cost at each user.
UNWIND $sources AS source_id
MATCH (source:User {id: source_id})

// The source's own statements, with parallel edges added up and self-loops left out.
CALL (source) {
  MATCH (source)-[trust:TRUST]->(friend:User) WHERE friend <> source
  WITH friend, sum(coalesce(trust.weight, 1.0)) AS weight
  RETURN collect(friend) AS friends, max(weight) AS unit, sum(weight * sin(id(friend) + 0.5)) AS trust_digest
}
CALL (source) {
  MATCH (source)-[distrust:DISTRUST]->(foe:User) WHERE foe <> source
  RETURN collect(foe) AS foes, sum(coalesce(distrust.weight, 1.0) * sin(id(foe) + 0.5)) AS distrust_digest
}
WITH *, [source] + CASE WHEN $through_distrusted THEN [] ELSE foes END AS shunned,
     (toInteger($largest_in_degree) + 1) * 8000000 + 1 AS full_toll,
     toInteger(floor($hub_gain * 1000000 + 0.5)) * 8 AS rebate,
     (toInteger($largest_in_degree) + 1) * 1000000 * toInteger($d_max) AS budget,
     CASE $top_k WHEN 0 THEN 2000000000 ELSE toInteger($top_k) END AS most

// The search forward from the source. `reached` holds [user, least cost of getting there], which is 0 for a friend.
// Nothing dearer than `ceiling` can be among the best k. `seen` sums up what was read, so that trustgraph can tell
// whether a statement changed meanwhile.
WITH source, friends, foes, shunned, unit, full_toll, rebate, budget, most, {
  hops: 1, reached: [friend IN friends | [friend, 0]], ceiling: budget * 8,
  seen: [['trust', id(source), trust_digest], ['distrust', id(source), distrust_digest]]
} AS search

// Forward step 1. Go on from each user whom the last step reached or improved. The ceiling is the k-th stranger's
// cost, with a margin for what ties with it once weights are rounded for ranking.
CALL (search, source, foes, shunned, full_toll, rebate, budget, most) {
  UNWIND CASE WHEN search.hops < $d_max THEN search.reached END AS entry
  WITH entry[0] AS user, entry[1] AS before WHERE before % 8 + 1 = search.hops AND NOT user IN shunned
  CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN count(DISTINCT fan) AS in_degree }
  WITH user, in_degree, before + full_toll - rebate * in_degree AS cost
  WITH *, cost <= search.ceiling AS passed
  CALL (user, cost, passed) {
    UNWIND CASE WHEN passed THEN [user] END AS voucher
    MATCH (voucher)-[trust:TRUST]->(next:User) WHERE next <> voucher
    RETURN collect([next, cost]) AS row, sum(coalesce(trust.weight, 1.0) * sin(id(next) + 0.5)) AS digest
  }
  WITH collect(row) AS rows,
       collect(['in_degree', id(user), in_degree]) + collect(CASE WHEN passed THEN ['trust', id(user), digest] END) AS seen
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

// Forward step 2. Cypher has no loop that can take a minimum, so steps 2 to 5 repeat step 1 to the letter.
CALL (search, source, foes, shunned, full_toll, rebate, budget, most) {
  UNWIND CASE WHEN search.hops < $d_max THEN search.reached END AS entry
  WITH entry[0] AS user, entry[1] AS before WHERE before % 8 + 1 = search.hops AND NOT user IN shunned
  CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN count(DISTINCT fan) AS in_degree }
  WITH user, in_degree, before + full_toll - rebate * in_degree AS cost
  WITH *, cost <= search.ceiling AS passed
  CALL (user, cost, passed) {
    UNWIND CASE WHEN passed THEN [user] END AS voucher
    MATCH (voucher)-[trust:TRUST]->(next:User) WHERE next <> voucher
    RETURN collect([next, cost]) AS row, sum(coalesce(trust.weight, 1.0) * sin(id(next) + 0.5)) AS digest
  }
  WITH collect(row) AS rows,
       collect(['in_degree', id(user), in_degree]) + collect(CASE WHEN passed THEN ['trust', id(user), digest] END) AS seen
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

// Forward step 3.
CALL (search, source, foes, shunned, full_toll, rebate, budget, most) {
  UNWIND CASE WHEN search.hops < $d_max THEN search.reached END AS entry
  WITH entry[0] AS user, entry[1] AS before WHERE before % 8 + 1 = search.hops AND NOT user IN shunned
  CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN count(DISTINCT fan) AS in_degree }
  WITH user, in_degree, before + full_toll - rebate * in_degree AS cost
  WITH *, cost <= search.ceiling AS passed
  CALL (user, cost, passed) {
    UNWIND CASE WHEN passed THEN [user] END AS voucher
    MATCH (voucher)-[trust:TRUST]->(next:User) WHERE next <> voucher
    RETURN collect([next, cost]) AS row, sum(coalesce(trust.weight, 1.0) * sin(id(next) + 0.5)) AS digest
  }
  WITH collect(row) AS rows,
       collect(['in_degree', id(user), in_degree]) + collect(CASE WHEN passed THEN ['trust', id(user), digest] END) AS seen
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

// Forward step 4.
CALL (search, source, foes, shunned, full_toll, rebate, budget, most) {
  UNWIND CASE WHEN search.hops < $d_max THEN search.reached END AS entry
  WITH entry[0] AS user, entry[1] AS before WHERE before % 8 + 1 = search.hops AND NOT user IN shunned
  CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN count(DISTINCT fan) AS in_degree }
  WITH user, in_degree, before + full_toll - rebate * in_degree AS cost
  WITH *, cost <= search.ceiling AS passed
  CALL (user, cost, passed) {
    UNWIND CASE WHEN passed THEN [user] END AS voucher
    MATCH (voucher)-[trust:TRUST]->(next:User) WHERE next <> voucher
    RETURN collect([next, cost]) AS row, sum(coalesce(trust.weight, 1.0) * sin(id(next) + 0.5)) AS digest
  }
  WITH collect(row) AS rows,
       collect(['in_degree', id(user), in_degree]) + collect(CASE WHEN passed THEN ['trust', id(user), digest] END) AS seen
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

// Forward step 5.
CALL (search, source, foes, shunned, full_toll, rebate, budget, most) {
  UNWIND CASE WHEN search.hops < $d_max THEN search.reached END AS entry
  WITH entry[0] AS user, entry[1] AS before WHERE before % 8 + 1 = search.hops AND NOT user IN shunned
  CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN count(DISTINCT fan) AS in_degree }
  WITH user, in_degree, before + full_toll - rebate * in_degree AS cost
  WITH *, cost <= search.ceiling AS passed
  CALL (user, cost, passed) {
    UNWIND CASE WHEN passed THEN [user] END AS voucher
    MATCH (voucher)-[trust:TRUST]->(next:User) WHERE next <> voucher
    RETURN collect([next, cost]) AS row, sum(coalesce(trust.weight, 1.0) * sin(id(next) + 0.5)) AS digest
  }
  WITH collect(row) AS rows,
       collect(['in_degree', id(user), in_degree]) + collect(CASE WHEN passed THEN ['trust', id(user), digest] END) AS seen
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

// Each target's opposition takes a search, so cut to the best k now, in the order that KEEP THE BEST uses.
CALL (search, source, foes, budget, unit, most) {
  UNWIND [entry IN search.reached WHERE entry[1] > 0 AND entry[0] <> source AND NOT entry[0] IN foes] AS entry
  WITH entry[0] AS target, 1.0 * (budget - entry[1] / 8) / budget * unit AS weight, entry[1] % 8 + 1 AS hops
  WHERE weight > $min_weight * (1 + 1e-9)
  WITH *, floor(log10(weight * (1 + 3e-12))) AS exponent
  ORDER BY exponent * 9e8 + floor(weight * (1 + 3e-12) / 10.0 ^ exponent * 1e8 + 0.5) DESC, toString(target.id)
  WITH collect([target, weight, hops]) AS ranked
  RETURN ranked[..most] AS candidates
}

// The search back from each target's critics to the source's friends. A path visits nobody twice, so it never passes
// the target. `frontier` holds [user, least cost of going on from there], and `best` starts at the cost that scores 0.
CALL (candidates, friends, shunned, full_toll, rebate, budget, unit) {
  UNWIND candidates AS candidate
  WITH candidate[0] AS target
  CALL (target) { MATCH (target)<-[:DISTRUST]-(critic:User) WHERE critic <> target RETURN collect(DISTINCT critic) AS critics }
  WITH target, {
    frontier: [critic IN critics | [critic, 0]], best: budget * 8, seen: [['critics', id(target), size(critics)]]
  } AS back

  // Backward step 1. A friend completes a path, and on the last hop nobody else is worth a look.
  CALL (back, target, friends, shunned, full_toll, rebate) {
    UNWIND back.frontier AS entry
    WITH entry[0] AS user, entry[1] AS after
    WHERE user <> target AND NOT user IN shunned AND (after % 8 + 2 < $d_max OR user IN friends)
    CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN collect(DISTINCT fan) AS fans }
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

  // Backward step 2. Steps 2 to 5 repeat step 1 to the letter.
  CALL (back, target, friends, shunned, full_toll, rebate) {
    UNWIND back.frontier AS entry
    WITH entry[0] AS user, entry[1] AS after
    WHERE user <> target AND NOT user IN shunned AND (after % 8 + 2 < $d_max OR user IN friends)
    CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN collect(DISTINCT fan) AS fans }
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

  // Backward step 3.
  CALL (back, target, friends, shunned, full_toll, rebate) {
    UNWIND back.frontier AS entry
    WITH entry[0] AS user, entry[1] AS after
    WHERE user <> target AND NOT user IN shunned AND (after % 8 + 2 < $d_max OR user IN friends)
    CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN collect(DISTINCT fan) AS fans }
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

  // Backward step 4.
  CALL (back, target, friends, shunned, full_toll, rebate) {
    UNWIND back.frontier AS entry
    WITH entry[0] AS user, entry[1] AS after
    WHERE user <> target AND NOT user IN shunned AND (after % 8 + 2 < $d_max OR user IN friends)
    CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN collect(DISTINCT fan) AS fans }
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

  // Backward step 5.
  CALL (back, target, friends, shunned, full_toll, rebate) {
    UNWIND back.frontier AS entry
    WITH entry[0] AS user, entry[1] AS after
    WHERE user <> target AND NOT user IN shunned AND (after % 8 + 2 < $d_max OR user IN friends)
    CALL (user) { MATCH (user)<-[:TRUST]-(fan:User) WHERE fan <> user RETURN collect(DISTINCT fan) AS fans }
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

  RETURN collect([target, 1.0 * (budget - back.best / 8) / budget * unit]) AS objections, collect(back.seen) AS back_seen
}
WITH source, candidates, objections, reduce(seen = search.seen, more IN back_seen | seen + more) AS seen

