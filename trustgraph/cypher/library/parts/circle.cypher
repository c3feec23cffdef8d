// The circle, the most trusted first. A statement outranks an inferred edge, and distrust outranks both.
WITH *, COLLECT { MATCH (me)<<distrust.out()>>(foe) RETURN foe } AS foes
CALL (me, foes) {
  CALL (me) {
    MATCH (me)<<trust.out('trust', readable=true)>>(friend:<<User>>)
    RETURN friend, toFloat(coalesce(<<trust.value('trust')>>, 1)) AS stated, null AS guessed
    UNION ALL
    MATCH (me)-[inferred:TRUST_INF]->(friend:<<User>>)
    RETURN friend, null AS stated, inferred.weight AS guessed
  }
  WITH friend, sum(stated) AS stated, max(guessed) AS guessed
  WHERE friend <> me AND NOT <<banned('friend')>> AND NOT friend IN foes
  WITH friend, CASE WHEN stated > 0 THEN stated ELSE guessed END AS weight
  ORDER BY round(log(weight), 9) DESC, toString(friend.<<user_id>>)
  RETURN collect(friend) AS circle, collect(weight) AS weights
}
