// A step. Each user of the frontier shares out their mass by their trust, and objects by their distrust's share of all
// their weights. `amounts` lists the [user, weight, opposition, hops] that it adds.
CALL (steps, total, known) {
  UNWIND steps[-1].frontier AS entry
  WITH entry[0] AS user, entry[1] AS mass, entry[2] * (1 - $stop_probability) AS walk
  <<include(statements) | indent(2)>>
  WITH *, CASE WHEN trust_total > $least_total THEN trust_total ELSE $least_total END AS divisor
  WITH collect(CASE WHEN trusted <> [] THEN [user, mass / divisor, walk / divisor, trusted, mass] END) AS vouchers,
       collect([mass, trust_total + distrust_total, distrusted]) AS objectors,
       collect(['trust', id(user), trust_digest]) + collect(['distrust', id(user), distrust_digest]) AS seen
  WITH *, size(steps) + 1 AS hops, total * $stop_probability * (1 - $stop_probability) ^ (size(steps) - 1) AS gain,
       $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (vouchers, known, gain, least, hops) {
    UNWIND vouchers AS row
    WITH row[1] AS mass, row[2] AS walk, row[3] AS edges
    UNWIND edges AS edge
    WITH edge[0] AS next, sum(mass * edge[1]) AS mass, max(walk * edge[1]) AS walk WHERE mass > 0
    RETURN collect([next, gain * mass, 0.0, hops]) AS gains, collect(
      CASE WHEN mass < least OR hops = $max_hops THEN null WHEN NOT next IN known THEN [next, mass, walk] END
    ) AS arrived
  }
  WITH vouchers, seen, arrived, [entry IN arrived | entry[0]] AS users, gains + COLLECT {
    UNWIND objectors AS row UNWIND row[2] AS edge RETURN [edge[0], 0.0, gain * row[0] * (edge[1] / row[1]), null]
  } AS amounts
  // Those whose opposition so far is at least their weight go no further.
  CALL (steps, amounts, users) {
    UNWIND CASE WHEN users <> [] THEN [step IN steps | step.amounts] + [amounts] END AS some
    UNWIND some AS amount
    WITH amount WHERE amount[0] IN users
    WITH amount[0] AS user, sum(amount[1]) AS pro, sum(amount[2]) AS con WHERE con >= pro * (1 - 1e-9)
    RETURN collect(user) AS halted
  }
  RETURN {
    frontier: [entry IN arrived WHERE NOT entry[0] IN halted], vouchers: vouchers, amounts: amounts, seen: seen
  } AS step
}
WITH source, total, known, steps + step AS steps
