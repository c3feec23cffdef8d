// Which items does this user's circle like that the user hasn't rated or used?
//
// A rating leans from -1 at the bottom of the scale to 1 at the top, and a like is one that leans above 0.
// A click or purchase with no rating leans 1. Withdrawn items are left out.
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   item          the item's id
//   score         the sum, over the circle, of the user's trust in a person times that person's lean
//   liked_by      those in the circle who liked it, the most trusted first
//   disliked_by   those who rated it below the middle of the scale, likewise
MATCH (me:<<User>> {<<user_id>>: $user})
<<include('library/parts/circle')>>
CALL (circle) {
  UNWIND range(0, size(circle) - 1) AS place
  WITH place, circle[place] AS friend
  MATCH (friend)<<opinion.out('rated')>>(item:<<Item>>)
  WHERE rated:<<events.types>> OR -Infinity < <<ratings.value('rated')>> < Infinity
  WITH item, place, avg(CASE WHEN rated:<<ratings.types>> THEN <<ratings.value('rated')>> END) AS rating
  RETURN collect([item, place, rating]) AS opinions, [min(rating), max(rating)] AS ends
}
// The scale is the range of those ratings and of 1,000 others, since reading them all would scan the graph.
CALL (ends) {
  UNWIND ends + COLLECT {
    MATCH (rater)<<ratings.out('rated')>>(item) WITH rater, rated, item LIMIT 1000
    WHERE rater:<<User>> AND item:<<Item>> AND -Infinity < <<ratings.value('rated')>> < Infinity
    RETURN <<ratings.value('rated')>>
  } AS rating
  RETURN toFloat(min(rating)) AS bottom, toFloat(max(rating)) AS top
}
WITH circle, weights, opinions, bottom, top, COLLECT { MATCH (me)<<opinion.out()>>(item) RETURN item } AS seen
CALL (weights, opinions, bottom, top, seen) {
  UNWIND opinions AS opinion
  WITH opinion[0] AS item, opinion[1] AS place,
    CASE WHEN opinion[2] < top THEN 2 * (opinion[2] - bottom) / (top - bottom) - 1 ELSE 1.0 END AS lean
  WITH item, sum(weights[place] * lean) AS score, sum(weights[place]) AS total, collect([place, lean]) AS leans
  // 1e-9 keeps a rounding error from passing for a like.
  WHERE score > 1e-9 * total AND NOT item IN seen AND NOT item:TrustgraphWithdrawn
  RETURN item.<<item_id>> AS name, score, leans
  ORDER BY round(log(score), 9) DESC, toString(name)
  LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
}
WITH circle, name, score, COLLECT { UNWIND leans AS pair RETURN pair ORDER BY pair[0] } AS leans
RETURN name AS item, score,
  [friend IN [pair IN leans WHERE pair[1] > 1e-9 | circle[pair[0]]] | friend.<<user_id>>] AS liked_by,
  [friend IN [pair IN leans WHERE pair[1] < -1e-9 | circle[pair[0]]] | friend.<<user_id>>] AS disliked_by
ORDER BY round(log(score), 9) DESC, toString(item)
