// `strangers` lists the [user, weight, opposition, hops] of all who aren't opposed.
CALL (steps, known) {
  UNWIND steps AS step
  UNWIND step.amounts AS amount
  WITH amount[0] AS user, sum(amount[1]) AS pro, sum(amount[2]) AS con, min(amount[3]) AS hops
  WHERE pro > $min_weight * (1 + 1e-9) AND con < pro * (1 - 1e-9) AND NOT user IN known
  RETURN collect([user, pro, con, hops]) AS strangers
}
// Each expanded user once. `unit` is the root of their gift for a weight of 1, and `walk` their strongest for one.
CALL (steps, known) {
  UNWIND range(1, size(steps) - 1) AS t
  UNWIND steps[t].vouchers AS row
  WITH * WHERE $top_k > 0
  WITH row[0] AS user, sum($stop_probability * (1 - $stop_probability) ^ (t - 1) * row[1]) AS gift, max(row[2]) AS walk,
       head(collect(row[3])) AS edges, ceil(1.5 * $top_k * max(row[4]) * (1 - 1e-9)) AS room
  RETURN collect({
    user: user, name: toString(user.<<user_id>>), friend: user IN known, unit: sqrt(gift), walk: walk, edges: edges,
    room: CASE WHEN room > 2 THEN room ELSE 2 END
  }) AS vouchers
}
WITH source, strangers, vouchers, reduce(readings = [], step IN steps | readings + step.seen) AS seen
