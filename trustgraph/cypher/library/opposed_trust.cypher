// Which of this user's inferred trust is opposed by those whom they trust?
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   user          someone they trust by inference
//   weight        the inferred weight
//   opposition    the distrust, in the same unit; rows are ranked by opposition / weight
//   objectors     those in the user's circle who distrust this one; `trustgraph explain` names farther ones too
MATCH (me:<<User>> {<<user_id>>: $user})
<<include('library/parts/circle')>>
WITH me, circle, COLLECT { MATCH (me)<<statement.out()>>(known) RETURN known } AS stated
MATCH (me)-[inferred:TRUST_INF]->(other:<<User>>) WHERE inferred.opposition > 0 AND NOT other IN stated
RETURN other.<<user_id>> AS user, inferred.weight AS weight, inferred.opposition AS opposition,
  COLLECT {
    MATCH (other)<<distrust.into()>>(objector) WHERE objector IN circle AND objector <> other
      AND NOT <<is_struck('objector', 'other')>>
    RETURN DISTINCT objector.<<user_id>> AS name ORDER BY toString(name)
  } AS objectors
ORDER BY round(log(opposition / weight), 9) DESC, toString(user)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
