// What is the shortest chain of trust from this user to another that avoids this user's foes?
//
// Parameters:
//   $user                the id of the user at the start
//   $other               the id of the user at the end
//   $max_hops = 6        the longest chain to accept, up to 6
//   $avoid_foes = true   whether to keep away from those whom the user distrusts
// Columns:
//   chain                the ids along a shortest chain, any one if several tie; no row if there is none
//   hops                 its number of edges
MATCH (me:<<User>> {<<user_id>>: $user})
MATCH (other:<<User>> {<<user_id>>: $other}) WHERE other <> me
WITH me, other, COLLECT { MATCH (me)<<distrust.out()>>(foe:<<User>>) WHERE $avoid_foes AND foe <> me RETURN foe } AS foes
<<include('library/parts/chain', may_pass='NOT ' ~ banned('step') ~ ' AND NOT step IN foes')>>
WITH chain, size(chain) - 1 AS hops WHERE hops <= $max_hops
RETURN chain, hops
