// Who trusts this user, directly and by inference?
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   user          someone who trusts them
//   weight        as stated, or as inferred
//   kind          direct, inferred, or opposed where the opposition is at least the weight
//   hops          the length of the shortest walk that counted
//   opposition    how much those whom this one trusts distrust the user; null if direct
MATCH (me:<<User>> {<<user_id>>: $user})
CALL (me) {
  // Distrust outranks trust where a pair was given both.
  WITH COLLECT { MATCH (me)<<distrust.into()>>(critic) RETURN critic } AS critics
  MATCH (me)<<trust.into('trust', readable=true)>>(other:<<User>>)
  WHERE other <> me AND NOT other IN critics
  RETURN other, sum(toFloat(coalesce(<<trust.value('trust')>>, 1))) AS weight, 'direct' AS kind, 1 AS hops, null AS opposition
  UNION ALL
  // A statement overrides an inferred edge at once, before any refresh.
  WITH COLLECT { MATCH (me)<<statement.into()>>(known) RETURN known } AS stated
  MATCH (me)<-[inferred:TRUST_INF]-(other:<<User>>) WHERE NOT other IN stated
  RETURN other, inferred.weight AS weight,
    CASE WHEN inferred.opposition >= inferred.weight * (1 - 1e-9) THEN 'opposed' ELSE 'inferred' END AS kind,
    inferred.hops AS hops, inferred.opposition AS opposition
}
RETURN other.<<user_id>> AS user, weight, kind, hops, opposition
ORDER BY kind, round(log(weight), 9) DESC, toString(user)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
