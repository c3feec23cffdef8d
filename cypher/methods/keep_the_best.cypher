// Cut each source's `candidates`, which are [target, weight, hops] for each user who may get an edge.
// Rank by weight to 9 significant digits, then by id, so that the order of adding up can't change the cut.
CALL (candidates) {
  UNWIND candidates AS candidate
  WITH candidate, candidate[0] AS target, candidate[1] * (1 + 3e-12) AS nudged
  WHERE candidate[1] > $min_weight * (1 + 1e-9)
  WITH candidate, target, nudged, floor(log10(nudged)) AS exponent
  ORDER BY exponent * 9e8 + floor(nudged / 10.0 ^ exponent * 1e8 + 0.5) DESC, toString(target.id)
  LIMIT CASE $top_k WHEN 0 THEN 2000000000 ELSE $top_k END
  RETURN collect(candidate) AS kept, collect(target) AS targets
}
