// `strangers` lists the [user, weight, opposition, hops] of all who aren't opposed.
CALL (steps, known) {
  UNWIND steps AS step
  UNWIND step.amounts AS amount
  WITH amount[0] AS user, sum(amount[1]) AS pro, sum(amount[2]) AS con, min(amount[3]) AS hops
  WHERE pro > $min_weight * (1 + 1e-9) AND con < pro * (1 - 1e-9) AND NOT user IN known
  RETURN collect([user, pro, con, hops]) AS strangers
}
// Five times as many as there are places nearly always fill them. `least` is the weight from which they are tried.
CALL (strangers) {
  WITH size(strangers) AS count WHERE 0 < 5 * $top_k < count
  UNWIND strangers AS stranger
  RETURN coalesce(percentileDisc(stranger[1], 1 - 5.0 * $top_k / count), 0) AS least
}
WITH source, least, {
  shares: steps[0].frontier, strangers: strangers, admitted: [],
  expanded: reduce(entries = [], step IN steps[1..] | entries + step.frontier),
  vouchers: reduce(rows = [], step IN steps | rows + step.vouchers),
  seen: reduce(readings = [], step IN steps | readings + step.seen)
} AS flow
