// A shortest chain of trust between two users that passes none of the $avoided nodes, nor, unless $despite_bans, a ban.
MATCH (source:<<User>> {<<user_id>>: $source})
MATCH (target:<<User>> {<<user_id>>: $target}) WHERE target <> source
// Neo4j applies these tests during its search from both ends. A test of the length would make it list every path.
MATCH path = shortestPath((source)-[:<<trust.types>>*..6]->(target))
WHERE all(step IN nodes(path) WHERE step:<<User>> AND ($despite_bans OR NOT <<banned('step')>>)
                                AND NOT id(step) IN $avoided)
  AND all(trust IN relationships(path) WHERE <<trust.is_readable('trust')>>)
RETURN [step IN nodes(path) | step.<<user_id>>] AS chain
