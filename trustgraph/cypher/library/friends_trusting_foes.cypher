// Which of this user's friends trust this user's foes?
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   user          someone they trust directly; rows are ranked by the number of foes
//   foes          those whom the user distrusts and this friend trusts
MATCH (me:<<User>> {<<user_id>>: $user})
WITH
  COLLECT {
    MATCH (me)<<trust.out('trust', readable=true)>>(friend:<<User>>)
    WHERE friend <> me RETURN friend
  } AS friends,
  COLLECT { MATCH (me)<<distrust.out()>>(foe:<<User>>) WHERE foe <> me RETURN DISTINCT foe } AS distrusted
// Start from the foes: they are fewer than the friends, and less trusted.
UNWIND distrusted AS foe
MATCH (foe)<<trust.into('trust', readable=true)>>(friend)
WHERE friend IN friends AND NOT friend IN distrusted
WITH DISTINCT friend, foe.<<user_id>> AS name ORDER BY toString(name)
WITH friend, collect(name) AS foes
RETURN friend.<<user_id>> AS user, foes
ORDER BY size(foes) DESC, toString(user)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
