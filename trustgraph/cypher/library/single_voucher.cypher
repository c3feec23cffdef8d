// Which of this user's inferred trust rests on a single voucher in their circle?
//
// Parameters:
//   $user         the user's id
//   $limit = 20   the most rows; 0 gives all
// Columns:
//   user          someone they trust by inference
//   weight        the inferred weight
//   hops          the length of the shortest walk that counted
//   voucher       the only one in the user's circle who trusts this one; `trustgraph explain` names farther ones too
MATCH (me:<<User>> {<<user_id>>: $user})
<<include('library/parts/circle')>>
WITH me, circle, COLLECT { MATCH (me)<<statement.out()>>(known) RETURN known } AS stated
MATCH (me)-[inferred:TRUST_INF]->(other:<<User>>) WHERE NOT other IN stated
CALL (other, circle) {
  MATCH (other)<<trust.into('trust', readable=true)>>(voucher)
  WHERE voucher IN circle AND voucher <> other
  // A second voucher settles it, however popular this one is.
  WITH DISTINCT voucher LIMIT 2
  RETURN collect(voucher.<<user_id>>) AS vouchers
}
WITH other, inferred, vouchers WHERE size(vouchers) = 1
RETURN other.<<user_id>> AS user, inferred.weight AS weight, inferred.hops AS hops, vouchers[0] AS voucher
ORDER BY round(log(weight), 9) DESC, toString(user)
LIMIT CASE $limit WHEN 0 THEN 2000000000 ELSE $limit END
