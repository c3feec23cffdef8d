// Who is distrusted by the most people?
//
// Parameters:
//   $limit = 20     the most rows; 0 gives all
//   $min_standing = 0.25   count only people with this stored standing or more; 0 counts all, fakes too
// Columns:
//   user            someone who is distrusted
//   trusted_by      how many people trust them
//   distrusted_by   how many people distrust them; this ranks the rows, so that one huge weight can't buy a place
//   trust           the sum of the weights of that trust
//   distrust        the sum of the weights of that distrust
MATCH (person:<<User>>) WHERE EXISTS { (person)<<distrust.into()>>() }
CALL (person) {
  MATCH (person)<<distrust.into('distrust')>>(other:<<User>>)
  WHERE other <> person AND NOT <<banned('other')>> AND NOT <<is_struck('other', 'person')>>
    AND ($min_standing = 0 OR other.trustgraph_standing >= $min_standing)
  RETURN count(DISTINCT other) AS distrusted_by,
    sum(CASE WHEN 0 < <<distrust.value('distrust')>> <= 1e300 THEN toFloat(<<distrust.value('distrust')>>) ELSE 1.0 END) AS blame
}
WITH person, distrusted_by, blame WHERE distrusted_by > 0
WITH person, distrusted_by, blame ORDER BY distrusted_by DESC, toString(person.<<user_id>>)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
CALL (person) {
  MATCH (person)<<trust.into('trust', readable=true)>>(other:<<User>>)
  WHERE other <> person AND NOT <<banned('other')>>
    AND ($min_standing = 0 OR other.trustgraph_standing >= $min_standing)
  RETURN count(DISTINCT other) AS trusted_by, toFloat(sum(toFloat(coalesce(<<trust.value('trust')>>, 1)))) AS praise
}
RETURN person.<<user_id>> AS user, trusted_by, distrusted_by, praise AS trust, blame AS distrust
ORDER BY distrusted_by DESC, toString(user)
