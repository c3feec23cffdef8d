// A shortest chain of trust between two users that passes none of the $avoided nodes, nor, unless $despite_bans, a ban.
MATCH (source:User {id: $source})
MATCH (target:User {id: $target}) WHERE target <> source
// Neo4j applies these tests during its search from both ends. A test of the length would make it list every path.
MATCH path = shortestPath((source)-[:TRUST*..6]->(target))
WHERE all(step IN nodes(path) WHERE step:User AND ($despite_bans OR NOT step:TrustgraphBanned)
                                AND NOT id(step) IN $avoided)
  AND all(trust IN relationships(path) WHERE 0 < coalesce(trust.weight, 1) <= 1e300)
RETURN [step IN nodes(path) | step.id] AS chain
