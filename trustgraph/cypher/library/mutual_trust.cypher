// Whom does this user trust who trusts them back?
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   user          the other person; rows are ranked by the smaller of the two weights
//   given         the weight of the user's trust in them
//   received      the weight of their trust in the user
MATCH (me:<<User>> {<<user_id>>: $user})
WITH me, COLLECT { MATCH (me)<<distrust.out()>>(foe) RETURN foe } + COLLECT { MATCH (me)<<distrust.into()>>(foe) RETURN foe } AS foes
CALL (me) {
  MATCH (me)<<trust.out('trust', readable=true)>>(other:<<User>>) RETURN other, trust, true AS mine
  UNION ALL
  MATCH (me)<<trust.into('trust', readable=true)>>(other:<<User>>) RETURN other, trust, false AS mine
}
WITH * WHERE other <> me AND NOT other IN foes
WITH other, mine, toFloat(coalesce(<<trust.value('trust')>>, 1)) AS weight
WITH other, sum(CASE WHEN mine THEN weight END) AS given, sum(CASE WHEN NOT mine THEN weight END) AS received
WHERE given > 0 AND received > 0
RETURN other.<<user_id>> AS user, given, received
ORDER BY round(log(CASE WHEN given < received THEN given ELSE received END), 9) DESC, toString(user)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
