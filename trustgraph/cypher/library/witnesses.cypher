// Who vouches for the other user and who objects, as this user sees it?
//
// It reads the verdicts that `infer` and `refresh` store. The banned and the user's foes have no say, and are left out.
//
// Parameters:
//   $user         the id of the user who asks
//   $other        the id of the user whom it is about
//   $limit = 10   the most rows on each side; 0 gives all
// Columns:
//   witness       someone who has made a statement about the other; objectors come first, and each side goes by `tie`
//   says          vouches or objects
//   tie           self, friend, circle, established, or unproven; all the unproven together count as half a witness
//   say           how far this witness is heard, from 0 to 1; for a friend, that is their credibility
//   weight        the weight of their statement
//   verdict       the community's verdict on the witness
MATCH (me:<<User>> {<<user_id>>: $user})
MATCH (other:<<User>> {<<user_id>>: $other})
<<include('library/parts/circle')>>
WITH *, COLLECT { MATCH (me)<<trust.out('trust', readable=true)>>(friend) RETURN friend } AS friends
CALL (me, other) {
  MATCH (other)<<distrust.into('distrust')>>(witness:<<User>>) WHERE witness = me OR NOT <<is_struck('witness', 'other')>>
  WITH witness, <<distrust.value('distrust')>> AS stated
  RETURN witness, 'objects' AS says, sum(CASE WHEN 0 < stated <= 1e300 THEN toFloat(stated) ELSE 1.0 END) AS weight
  UNION ALL
  MATCH (other)<<trust.into('trust', readable=true)>>(witness:<<User>>)
  RETURN witness, 'vouches' AS says, sum(toFloat(coalesce(<<trust.value('trust')>>, 1))) AS weight
}
WITH * WHERE witness <> other AND NOT <<banned('witness')>> AND (witness = me OR NOT witness IN foes)
WITH witness, says, weight, CASE WHEN witness = me THEN 0 WHEN witness IN friends THEN 1 WHEN witness IN circle THEN 2
                                 WHEN witness.trustgraph_established THEN 3 ELSE 4 END AS tie
WITH *, coalesce(CASE tie WHEN 0 THEN 1.0 WHEN 1 THEN witness.trustgraph_credibility ELSE witness.trustgraph_say END, 0.0) AS say
ORDER BY tie, round(say, 9) DESC, round(coalesce(witness.trustgraph_standing, 0.0), 9) DESC, toString(witness.<<user_id>>)
WITH says, collect([witness, tie, say, weight]) AS side
UNWIND range(0, size(side) - 1)[..CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END] AS place
WITH says, place, side[place] AS row
ORDER BY says, place
RETURN row[0].<<user_id>> AS witness, says, ['self', 'friend', 'circle', 'established', 'unproven'][row[1]] AS tie,
       row[2] AS say, row[3] AS weight, row[0].trustgraph_verdict AS verdict
