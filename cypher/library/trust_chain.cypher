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
MATCH (me:User {id: $user})
MATCH (other:User {id: $other}) WHERE other <> me
WITH me, other, COLLECT { MATCH (me)-[:DISTRUST]->(foe:User) WHERE $avoid_foes AND foe <> me RETURN foe } AS foes
// Neo4j applies this test during its search from both ends. A test of the length would make it list every path.
MATCH path = shortestPath((me)-[:TRUST*..6]->(other))
WHERE all(step IN nodes(path) WHERE step:User AND NOT step:TrustgraphBanned AND NOT step IN foes)
  AND all(trust IN relationships(path) WHERE 0 < coalesce(trust.weight, 1) <= 1e300)
WITH [step IN nodes(path) | step.id] AS chain
WITH chain, size(chain) - 1 AS hops WHERE hops <= $max_hops
RETURN chain, hops
