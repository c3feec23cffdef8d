// A step. Each user of the frontier shares out their mass by their trust, and objects by their distrust's share of all
// their weights. It only finds who is expanded next: weights are added up once, at the end.
CALL (steps, total, known) {
  UNWIND steps[-1].frontier AS entry
  WITH entry[0] AS user, entry[1] AS mass, entry[2] * (1 - $stop_probability) AS walk
  <<include(statements) | indent(2)>>
  WITH *, CASE WHEN trust_total > $least_total THEN trust_total ELSE $least_total END AS divisor
  WITH collect(CASE WHEN trusted <> [] THEN [user, mass / divisor, walk / divisor, trusted, mass] END) AS vouchers,
       collect(CASE WHEN distrusted <> [] THEN [mass, trust_total + distrust_total, distrusted] END) AS objectors,
       collect(['trust', id(user), trust_digest]) + collect(['distrust', id(user), distrust_digest]) AS seen
  WITH *, total * $stop_probability * (1 - $stop_probability) ^ (size(steps) - 1) AS gain,
       $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (steps, vouchers, known, least) {
    UNWIND CASE WHEN size(steps) + 1 < $max_hops THEN vouchers END AS row
    WITH row[1] AS mass, row[2] AS walk, row[3] AS edges
    UNWIND edges AS edge
    WITH edge[0] AS next, sum(mass * edge[1]) AS mass, max(walk * edge[1]) AS walk
    WHERE mass >= least AND mass > 0
    RETURN collect(CASE WHEN NOT next IN known THEN [next, mass, walk] END) AS arrived
  }
  WITH arrived, [entry IN arrived | entry[0]] AS users,
       {gain: gain, vouchers: vouchers, objectors: objectors, seen: seen} AS step
  // Those whose opposition so far is at least their weight go no further. For most, this step's weight alone is more.
  CALL (steps, step, users, arrived) {
    UNWIND CASE WHEN users <> [] THEN steps + step END AS one
    UNWIND one.objectors AS row
    UNWIND [edge IN row[2] WHERE edge[0] IN users] AS edge
    WITH edge[0] AS user, sum(one.gain * row[0] * (edge[1] / row[1])) AS con
    WHERE con >= step.gain * [entry IN arrived WHERE entry[0] = user][0][1] * (1 - 1e-9)
    RETURN collect(user) AS doubted, collect([user, con]) AS doubts
  }
  CALL (steps, step, doubted, doubts) {
    UNWIND CASE WHEN doubted <> [] THEN steps + step END AS one
    UNWIND one.vouchers AS row
    UNWIND [edge IN row[3] WHERE edge[0] IN doubted] AS edge
    WITH edge[0] AS user, sum(one.gain * (row[1] * edge[1])) AS pro
    WHERE [doubt IN doubts WHERE doubt[0] = user][0][1] >= pro * (1 - 1e-9)
    RETURN collect(user) AS halted
  }
  RETURN step {.*, frontier: [entry IN arrived WHERE NOT entry[0] IN halted]} AS found
}
WITH source, total, known, steps + found AS steps
