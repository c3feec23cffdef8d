// Whom does this user distrust, and who distrusts them?
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   user          the other person
//   given         the weight of the user's distrust of them, or 0
//   received      the weight of their distrust of the user, or 0
MATCH (me:<<User>> {<<user_id>>: $user})
CALL (me) {
  MATCH (me)<<distrust.out('distrust')>>(other:<<User>>) RETURN other, distrust, true AS mine
  UNION ALL
  MATCH (me)<<distrust.into('distrust')>>(other:<<User>>) RETURN other, distrust, false AS mine
}
WITH * WHERE other <> me
WITH other, mine,
  CASE WHEN 0 < <<distrust.value('distrust')>> <= 1e300 THEN toFloat(<<distrust.value('distrust')>>) ELSE 1.0 END AS weight
WITH other,
  sum(CASE WHEN mine THEN weight ELSE 0.0 END) AS given,
  sum(CASE WHEN mine THEN 0.0 ELSE weight END) AS received
RETURN other.<<user_id>> AS user, given, received
ORDER BY round(log(given), 9) DESC, round(log(received), 9) DESC, toString(user)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
