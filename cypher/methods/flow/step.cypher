// A step. Each user of the frontier shares out their mass by their trust, and objects by their distrust's share of all
// their weights. A `claim` is [a walk's strength, negated; the id of the user before; that user], so the least one wins.
CALL (flow, total, known) {
  UNWIND flow.frontier AS entry
  WITH entry[0] AS user, entry[1] AS mass, entry[2] * (1 - $stop_probability) AS walk
  <<statements>>
  WITH collect([user, mass, walk, trusted, trust_total, distrusted, trust_total + distrust_total]) AS rows,
       collect(['trust', id(user), trust_digest]) + collect(['distrust', id(user), distrust_digest]) AS seen
  WITH *, total * $stop_probability * (1 - $stop_probability) ^ (flow.t - 1) AS gain,
       $precision * (1 - 1e-9) / (1 - $stop_probability) ^ flow.t AS least
  CALL (rows, flow, known, gain, least) {
    CALL (rows, flow) {
      UNWIND rows AS row
      WITH row, row[0] AS voucher
      WITH row, voucher, toString(voucher.id) AS name
      UNWIND row[3] AS edge
      WITH *, row[2] / row[4] * edge[1] AS walk
      // Walks tie if they agree to 20 binary places.
      WITH *, 2.0 ^ (floor(log(walk * (1 + 3e-12)) / log(2)) - 20) AS unit
      RETURN edge[0] AS next, row[1] / row[4] * edge[1] AS mass, walk, 0.0 AS against, null AS before,
             [-floor(walk * (1 + 3e-12) / unit) * unit, name, voucher] AS claim
      UNION ALL
      UNWIND rows AS row
      UNWIND row[5] AS edge
      RETURN edge[0] AS next, 0.0 AS mass, 0.0 AS walk, row[1] * (edge[1] / row[6]) AS against, null AS before,
             null AS claim
      UNION ALL
      UNWIND flow.reached AS before
      RETURN before.user AS next, 0.0 AS mass, 0.0 AS walk, 0.0 AS against, before, before.claim AS claim
    }
    WITH next, sum(mass) AS mass, max(walk) AS walk, sum(against) AS against, min(claim) AS claim,
         head(collect(before)) AS before
    WHERE NOT next IN known
    WITH *, coalesce(before.pro, 0) + gain * mass AS pro, coalesce(before.con, 0) + gain * against AS con
    WITH *, mass > 0 AND mass >= least AND con < pro * (1 - 1e-9) AND flow.t + 1 < $max_hops AS goes_on
    RETURN collect(CASE WHEN goes_on THEN [next, mass, walk] END) AS frontier, collect({
      user: next, claim: claim, pro: pro, con: con, hops: coalesce(before.hops, CASE WHEN mass > 0 THEN flow.t + 1 END),
      largest: CASE WHEN goes_on AND mass > coalesce(before.largest, 0) THEN mass ELSE before.largest END
    }) AS reached
  }
  RETURN {t: flow.t + 1, frontier: frontier, reached: reached, seen: flow.seen + seen} AS step
}
WITH source, total, known, shares, step AS flow
