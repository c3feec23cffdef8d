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
WITH me, other, COLLECT { MATCH (me)-[<<distrust()>>]->(foe:<<User>>) WHERE $avoid_foes AND foe <> me RETURN foe } AS foes
// Neo4j applies this test during its search from both ends. A test of the length would make it list every path.
MATCH path = shortestPath((me)-[:<<trust.types>>*..6]->(other))
WHERE all(step IN nodes(path) WHERE step:<<User>> AND NOT <<banned('step')>> AND NOT step IN foes)
  AND all(trust IN relationships(path) WHERE <<trust.is_readable('trust')>>)
WITH [step IN nodes(path) | step.<<user_id>>] AS chain
WITH chain, size(chain) - 1 AS hops WHERE hops <= $max_hops
RETURN chain, hops
