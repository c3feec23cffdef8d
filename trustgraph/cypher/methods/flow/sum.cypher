// Each expanded user once, with their `gift` and their strongest `walk` for a weight of 1.
CALL (steps, known) {
  UNWIND range(1, size(steps) - 1) AS t
  UNWIND steps[t].vouchers AS row
  WITH row[0] AS user, sum($stop_probability * (1 - $stop_probability) ^ (t - 1) * row[1]) AS gift, max(row[2]) AS walk,
       head(collect(row[3])) AS edges, ceil(1.5 * $top_k * max(row[4]) * (1 - 1e-9)) AS room, min(t) + 1 AS hops
  RETURN collect({
    user: user, name: toString(user.<<user_id>>), friend: user IN known, gift: gift, walk: walk, edges: edges, hops: hops,
    room: CASE WHEN room > 2 THEN room ELSE 2 END
  }) AS vouchers
}
// One pass over their edges gives all the sums. `strangers` lists the [user, weight, opposition, hops, support, gifts]
// of all who aren't opposed, and `backed` the [user, gifts] of the vouchers. A gift is [voucher's number, weight].
WITH *, [voucher IN vouchers WHERE NOT voucher.friend | voucher.user] AS sponsored
CALL (vouchers) {
  UNWIND range(0, size(vouchers) - 1) AS number
  WITH number, vouchers[number] AS voucher
  WITH number, voucher.gift AS gift, sqrt(voucher.gift) AS unit, voucher.hops AS hops, voucher.edges AS edges
  UNWIND edges AS edge
  WITH edge[0] AS user, sum(gift * edge[1]) AS share, sum(unit * sqrt(edge[1])) AS support, min(hops) AS hops,
       collect([number, edge[1]]) AS gifts
  RETURN collect(user) AS reached, collect([user, share, support, hops, gifts]) AS all_sums
}
// Most objections are to users whom no trust has reached.
CALL (steps, reached) {
  UNWIND steps AS step
  UNWIND step.objectors AS row
  UNWIND [edge IN row[2] WHERE edge[0] IN reached] AS edge
  WITH edge[0] AS user, sum(step.gain * row[0] * (edge[1] / row[1])) AS con
  RETURN collect(user) AS opposed, collect([user, con]) AS all_cons
}
CALL (all_sums, all_cons, opposed, total, known, sponsored) {
  CALL (all_sums, all_cons, opposed) {
    UNWIND [sums IN all_sums WHERE NOT sums[0] IN opposed] AS sums
    RETURN sums, 0.0 AS con
    UNION ALL
    UNWIND [sums IN all_sums WHERE sums[0] IN opposed] + all_cons AS entry
    WITH entry[0] AS user, collect(entry) AS both
    RETURN both[0] AS sums, both[1][1] AS con
  }
  WITH sums, con, sums[0] AS user, total * sums[1] AS pro
  RETURN collect(CASE WHEN pro > $min_weight * (1 + 1e-9) AND con < pro * (1 - 1e-9) AND NOT user IN known
                      THEN [user, pro, con, sums[3], sums[2], sums[4]] END) AS strangers,
         collect(CASE WHEN user IN sponsored THEN [user, sums[4]] END) AS backed
}
WITH source, strangers, backed, [voucher IN vouchers | voucher {.user, .name, .friend, .gift, .walk, .room}] AS vouchers,
     reduce(readings = [], step IN steps | readings + step.seen) AS seen
