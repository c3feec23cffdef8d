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
MATCH (me:<<User>> {<<user_id>>: $user})
<<include('library/parts/circle')>>
MATCH (me)-[listed:RECOMMENDED]->(item:<<Item>>)
WHERE NOT item:TrustgraphWithdrawn AND NOT EXISTS { (me)<<opinion.out()>>(item) }
CALL (item, circle) {
  MATCH (item)<<opinion.into('rated')>>(friend)
  WHERE friend IN circle AND (rated:<<events.types>> OR -Infinity < <<ratings.value('rated')>> < Infinity)
  WITH friend, avg(CASE WHEN rated:<<ratings.types>> THEN <<ratings.value('rated')>> END) AS rating
  RETURN collect([friend, rating]) AS opinions, min(rating) AS lowest, max(rating) AS highest
}
WITH circle, collect([item, listed, opinions]) AS list, min(lowest) AS lowest, max(highest) AS highest
// The scale is the range of those ratings and of 1,000 others, since reading them all would scan the graph.
CALL (lowest, highest) {
  UNWIND [lowest, highest] + COLLECT {
    MATCH (rater)<<ratings.out('rated')>>(item) WITH rater, rated, item LIMIT 1000
    WHERE rater:<<User>> AND item:<<Item>> AND -Infinity < <<ratings.value('rated')>> < Infinity
    RETURN <<ratings.value('rated')>>
  } AS rating
  RETURN toFloat(min(rating)) AS bottom, toFloat(max(rating)) AS top
}
UNWIND list AS entry
WITH circle, entry[0] AS item, entry[1] AS listed,
  // 1e-9 keeps a rounding error from passing for a like.
  [opinion IN entry[2]
    WHERE CASE WHEN opinion[1] < top THEN 2 * (opinion[1] - bottom) / (top - bottom) - 1 > 1e-9 ELSE true END
    | opinion[0]] AS fans
RETURN item.<<item_id>> AS item, listed.rank AS rank, listed.score AS score,
  [friend IN circle WHERE friend IN fans | friend.<<user_id>>] AS liked_by
ORDER BY rank, toString(item)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
