// Who divides people the most?
//
// Parameters:
//   $limit = 20     the most rows; 0 gives all
//   $min_standing = 0.25   count only people with this stored standing or more; 0 counts all, fakes too
// Columns:
//   user            someone who is both trusted and distrusted
//   trusted_by      how many people trust them
//   distrusted_by   how many people distrust them
//   controversy     the smaller camp, times its ratio to the larger: 50 against 50 gives 50, and 500 against 50 gives 5
MATCH (person:<<User>>) WHERE EXISTS { (person)<<distrust.into()>>() } AND EXISTS { (person)<<trust.into()>>() }
WITH person,
  COUNT {
    MATCH (person)<<trust.into('trust', readable=true)>>(other:<<User>>)
    WHERE other <> person AND NOT <<banned('other')>>
      AND ($min_standing = 0 OR other.trustgraph_standing >= $min_standing)
    RETURN DISTINCT other
  } AS trusted_by,
  COUNT {
    MATCH (person)<<distrust.into()>>(other:<<User>>)
    WHERE other <> person AND NOT <<banned('other')>> AND NOT <<is_struck('other', 'person')>>
      AND ($min_standing = 0 OR other.trustgraph_standing >= $min_standing)
    RETURN DISTINCT other
  } AS distrusted_by
WHERE trusted_by > 0 AND distrusted_by > 0
RETURN person.<<user_id>> AS user, trusted_by, distrusted_by,
  CASE WHEN trusted_by < distrusted_by THEN trusted_by ^ 2 / distrusted_by ELSE distrusted_by ^ 2 / trusted_by END
  AS controversy
ORDER BY controversy DESC, trusted_by + distrusted_by DESC, toString(user)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
