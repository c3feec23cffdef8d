// A step. Each user of the frontier shares out their mass by the weights of their edges, and vouches for those whom
// they trust by their mass times the capped weight. Only mass that passes the precision, and isn't at a foe, goes on.
CALL (steps, cap, shunned) {
  UNWIND CASE WHEN size(steps) < $max_hops THEN steps[-1].frontier END AS entry
  WITH entry[0] AS user, entry[1] AS mass
  <<include(statements) | indent(2)>>
  WITH collect([mass, CASE WHEN trust_total > $least_total THEN trust_total ELSE $least_total END, trusted, distrusted]) AS rows,
       collect(['trust', id(user), trust_digest]) + collect(['distrust', id(user), distrust_digest]) AS seen
  WITH *, $precision * (1 - 1e-9) / (1 - $stop_probability) ^ size(steps) AS least
  CALL (rows, least, cap, shunned) {
    UNWIND rows AS row
    UNWIND row[2] AS edge
    WITH edge[0] AS next, sum(row[0] / row[1] * edge[1]) AS mass,
         sum(row[0] * CASE WHEN edge[1] < cap THEN edge[1] ELSE cap END) AS backing
    RETURN collect([next, backing]) AS gains,
           collect(CASE WHEN mass < least THEN null WHEN next IN shunned THEN null ELSE [next, mass] END) AS frontier
  }
  // Distrust is never chained.
  WITH *, COLLECT {
    UNWIND rows AS row UNWIND row[3] AS edge RETURN [edge[0], row[0] * CASE WHEN edge[1] < cap THEN edge[1] ELSE cap END]
  } AS objections
  RETURN {frontier: frontier, gains: gains, objections: objections, seen: seen} AS step
}
WITH source, friends, foes, cap, shunned, steps + step AS steps
