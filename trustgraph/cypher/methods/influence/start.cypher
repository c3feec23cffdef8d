// Infer trust by influence from some users, and bring their TRUST_INF edges up to date. docs/inference.md has the
// formulas.
//
// The whole query is this file, step five times, turn, step_back five times and sum,
// then ../keep_the_best and ../write.
// `trustgraph inference-query USER --method influence` prints it, ready to paste into the Browser.
//
// Passing a user takes a toll that falls with their in-degree, and the best path is the cheapest. Tolls are whole
// numbers, so ties are exact. Each is a multiple of 8 plus 1, so `cost % 8` counts the users passed, and of two paths
// that score the same the shorter is the cheaper. No path is listed: each hop keeps the least cost at each user.
<<include('methods/source')>>
WITH *, own_largest AS unit, [source] + CASE WHEN $through_distrusted THEN [] ELSE foes END AS shunned,
     (toInteger($largest_in_degree) + 1) * 8000000 + 1 AS full_toll,
     toInteger(floor($hub_gain * 1000000 + 0.5)) * 8 AS rebate,
     (toInteger($largest_in_degree) + 1) * 1000000 * toInteger($d_max) AS budget,
     CASE $top_k WHEN 0 THEN 2000000000 ELSE toInteger($top_k) END AS most

// The search forward from the source. `reached` holds [user, least cost of getting there], which is 0 for a friend.
// Nothing dearer than `ceiling` can be among the best k. `seen` sums up what was read, so that trustgraph can tell
// whether a statement changed meanwhile.
WITH source, friends, foes, shunned, unit, full_toll, rebate, budget, most, {
  hops: 1, reached: [friend IN friends | [friend, 0]], ceiling: budget * 8,
  seen: own_readings
} AS search
