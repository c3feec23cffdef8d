// Who is trusted by the most people?
//
// Parameters:
//   $limit = 20     the most rows; 0 gives all
//   $min_standing = 0.25   count only people with this stored standing or more; 0 counts all, fakes too
// Columns:
//   user            someone who is trusted
//   trusted_by      how many people trust them; this ranks the rows, so that one huge weight can't buy a place
//   distrusted_by   how many people distrust them
//   trust           the sum of the weights of that trust
//   distrust        the sum of the weights of that distrust
MATCH (person:<<User>>) WHERE EXISTS { (person)<<trust.into()>>() }
WITH person, COUNT {
  MATCH (person)<<trust.into('trust', readable=true)>>(other:<<User>>)
  WHERE other <> person AND NOT <<banned('other')>>
    AND ($min_standing = 0 OR other.trustgraph_standing >= $min_standing)
  RETURN DISTINCT other
} AS trusted_by
WHERE trusted_by > 0
WITH person, trusted_by ORDER BY trusted_by DESC, toString(person.<<user_id>>)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
CALL (person) {
  MATCH (person)<<trust.into('trust', readable=true)>>(other:<<User>>)
  WHERE other <> person AND NOT <<banned('other')>>
    AND ($min_standing = 0 OR other.trustgraph_standing >= $min_standing)
  RETURN toFloat(sum(toFloat(coalesce(<<trust.value('trust')>>, 1)))) AS praise
}
CALL (person) {
  MATCH (person)<<distrust.into('distrust')>>(other:<<User>>)
  WHERE other <> person AND NOT <<banned('other')>> AND NOT <<is_struck('other', 'person')>>
    AND ($min_standing = 0 OR other.trustgraph_standing >= $min_standing)
  RETURN count(DISTINCT other) AS distrusted_by,
    toFloat(sum(CASE WHEN 0 < <<distrust.value('distrust')>> <= 1e300 THEN toFloat(<<distrust.value('distrust')>>) ELSE 1.0 END)) AS blame
}
RETURN person.<<user_id>> AS user, trusted_by, distrusted_by, praise AS trust, blame AS distrust
ORDER BY trusted_by DESC, toString(user)
