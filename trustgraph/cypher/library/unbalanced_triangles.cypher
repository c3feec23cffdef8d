// Which statements among this user's friends and foes make an unbalanced triangle with them?
//
// The three edges are the user's statements on two people, and a statement of one of the two on the other.
// They are unbalanced when one of them is distrust, or all three are.
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   source        the friend or foe who made the statement
//   target        the friend or foe whom it is about
//   kind          friend trusts foe, foe trusts friend, friend distrusts friend, or foe distrusts foe
//   weight        the weight of that statement
MATCH (me:<<User>> {<<user_id>>: $user})
WITH
  COLLECT {
    MATCH (me)<<trust.out('trust', readable=true)>>(friend:<<User>>)
    WHERE friend <> me RETURN DISTINCT friend
  } AS friends,
  COLLECT { MATCH (me)<<distrust.out()>>(foe:<<User>>) WHERE foe <> me RETURN DISTINCT foe } AS foes
// No branch reads the trust of friends, which is most of a hub's neighbourhood.
CALL (friends, foes) {
  UNWIND foes AS b
  MATCH (a)<<trust.out('trust', readable=true)>>(b) WHERE a IN friends
  RETURN a, b, 'friend trusts foe' AS kind, <<trust.value('trust')>> AS stated
  UNION ALL
  UNWIND foes AS a
  MATCH (a)<<trust.out('trust', readable=true)>>(b) WHERE b IN friends
  RETURN a, b, 'foe trusts friend' AS kind, <<trust.value('trust')>> AS stated
  UNION ALL
  UNWIND friends AS a
  MATCH (a)<<distrust.out('distrust')>>(b) WHERE b IN friends
  RETURN a, b, 'friend distrusts friend' AS kind, <<distrust.value('distrust')>> AS stated
  UNION ALL
  UNWIND foes AS a
  MATCH (a)<<distrust.out('distrust')>>(b) WHERE b IN foes
  RETURN a, b, 'foe distrusts foe' AS kind, <<distrust.value('distrust')>> AS stated
}
WITH a, b, kind, sum(CASE WHEN 0 < stated <= 1e300 THEN toFloat(stated) ELSE 1.0 END) AS weight WHERE a <> b
RETURN a.<<user_id>> AS source, b.<<user_id>> AS target, kind, weight
ORDER BY round(log(weight), 9) DESC, toString(source), toString(target), kind
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
