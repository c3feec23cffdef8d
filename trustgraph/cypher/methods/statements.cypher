// One user's statements: `trusted` and `distrusted` list [other user, weight], with parallel edges added up and
// self-loops left out. The digests sum them up, so that trustgraph can tell whether one changed meanwhile.
// A banned user says nothing, and trust in one counts only in the total. Of those whom the user `shuns`, the struck
// aren't among the `distrusted`.
CALL (user) {
  MATCH (user)<<trust.out('trust')>>(other:<<User>>) WHERE other <> user AND NOT <<banned('user')>>
  WITH other, sum(coalesce(<<trust.value('trust')>>, 1.0)) AS weight
  WITH *, NOT <<banned('other')>> AS free
  RETURN collect(CASE WHEN free THEN [other, weight] END) AS trusted, toFloat(sum(weight)) AS trust_total,
         max(CASE WHEN free THEN weight END) AS largest,
         sum(weight * CASE WHEN free THEN sin(id(other) + 0.5) ELSE 1 END) AS trust_digest
}
CALL (user) {
  MATCH (user)<<distrust.out('distrust')>>(other:<<User>>) WHERE other <> user AND NOT <<banned('user')>>
  WITH user, other, sum(coalesce(<<distrust.value('distrust')>>, 1.0)) AS stated
  WITH other, CASE WHEN NOT <<is_struck('user', 'other')>> THEN stated END AS weight
  RETURN collect(CASE WHEN weight IS NOT NULL THEN [other, weight] END) AS distrusted, collect(other) AS shuns,
         toFloat(sum(weight)) AS distrust_total,
         sum(weight * sin(id(other) + 0.5)) AS distrust_digest
}
