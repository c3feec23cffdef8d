// What is recommended to this user, and who in their circle liked it?
//
// `trustgraph recommend --write` stores the lists. A like is a rating above the middle of the scale, or a click or
// purchase with no rating. What the user has rated or used since is left out, as are withdrawn items.
//
// Parameters:
//   $user         the user's id
//   $limit = 0    the most rows; 0 gives all
// Columns:
//   item          the item's id
//   rank          its place in the stored list
//   score         the model's score
//   liked_by      those in the circle who liked it, the most trusted first; it may be empty
MATCH (me:User {id: $user})
CALL (me) {
  WITH COLLECT { MATCH (me)-[:DISTRUST]->(foe) RETURN foe } AS foes
  MATCH (me)-[trust:TRUST|TRUST_INF WHERE 0 < coalesce(trust.weight, 1) <= 1e300]->(friend:User)
  WHERE friend <> me AND NOT friend IN foes AND NOT friend:TrustgraphBanned
  WITH friend, trust, trust AS inferred
  WITH friend,
    sum(CASE WHEN trust:TRUST THEN toFloat(coalesce(trust.weight, 1)) END) AS stated,
    max(CASE WHEN inferred:TRUST_INF THEN inferred.weight END) AS guessed
  ORDER BY round(log(CASE WHEN stated > 0 THEN stated ELSE guessed END), 9) DESC, toString(friend.id)
  RETURN collect(friend) AS circle
}
MATCH (me)-[listed:RECOMMENDED]->(item:Item)
WHERE NOT item:TrustgraphWithdrawn AND NOT EXISTS { (me)-[:RATED|INTERACTED]->(item) }
CALL (item, circle) {
  MATCH (item)<-[rated:RATED|INTERACTED WHERE rated:INTERACTED OR -Infinity < rated.rating < Infinity]-(friend)
  WHERE friend IN circle
  WITH friend, avg(CASE WHEN rated:RATED THEN rated.rating END) AS rating
  RETURN collect([friend, rating]) AS opinions, min(rating) AS lowest, max(rating) AS highest
}
WITH circle, collect([item, listed, opinions]) AS list, min(lowest) AS lowest, max(highest) AS highest
// The scale is the range of those ratings and of 1,000 others, since reading them all would scan the graph.
CALL (lowest, highest) {
  UNWIND [lowest, highest] + COLLECT {
    MATCH (rater)-[rated:RATED]->(item) WITH rater, rated, item LIMIT 1000
    WHERE rater:User AND item:Item AND -Infinity < rated.rating < Infinity
    RETURN rated.rating
  } AS rating
  RETURN toFloat(min(rating)) AS bottom, toFloat(max(rating)) AS top
}
UNWIND list AS entry
WITH circle, entry[0] AS item, entry[1] AS listed,
  // 1e-9 keeps a rounding error from passing for a like.
  [opinion IN entry[2]
    WHERE CASE WHEN opinion[1] < top THEN 2 * (opinion[1] - bottom) / (top - bottom) - 1 > 1e-9 ELSE true END
    | opinion[0]] AS fans
RETURN item.id AS item, listed.rank AS rank, listed.score AS score,
  [friend IN circle WHERE friend IN fans | friend.id] AS liked_by
ORDER BY rank, toString(item)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
