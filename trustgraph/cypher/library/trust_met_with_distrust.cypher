// Who trusts someone who distrusts them?
//
// Parameters:
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   user          the one who trusts
//   other         the one who distrusts them in return
//   trust         the weight of the trust; rows are ranked by the smaller of the two weights
//   distrust      the weight of the distrust
MATCH (critic:<<User>>) WHERE EXISTS { (critic)<<distrust.out()>>() }
// A list reads each edge once, where a search for each pair would read a hub's edges again and again.
WITH critic, COLLECT { MATCH (critic)<<distrust.out()>>(foe:<<User>>) WHERE foe <> critic RETURN foe } AS foes
CALL (critic, foes) {
  MATCH (critic)<<trust.into('trust', readable=true)>>(admirer) WHERE admirer IN foes
  RETURN admirer, sum(toFloat(coalesce(<<trust.value('trust')>>, 1))) AS praise
}
CALL (critic, admirer) {
  MATCH (critic)<<distrust.out('distrust')>>(admirer)
  RETURN sum(CASE WHEN 0 < <<distrust.value('distrust')>> <= 1e300 THEN toFloat(<<distrust.value('distrust')>>) ELSE 1.0 END) AS blame
}
RETURN admirer.<<user_id>> AS user, critic.<<user_id>> AS other, praise AS trust, blame AS distrust
ORDER BY round(log(CASE WHEN trust < distrust THEN trust ELSE distrust END), 9) DESC, toString(user), toString(other)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
