// Cut each source's `candidates`, which are [target, weight, hops] for each user who may get an edge. Ties go by id.
CALL (candidates) {
  UNWIND candidates AS candidate
  WITH candidate, candidate[0] AS target, candidate[1] AS value WHERE value > $min_weight * (1 + 1e-9)
  WITH candidate, target ORDER BY
    <<include('methods/rank') | indent(4)>>
    DESC, toString(target.<<user_id>>)
  LIMIT CASE $top_k WHEN 0 THEN 2000000000 ELSE $top_k END
  RETURN collect(candidate) AS kept, collect(target) AS targets
}
