// Replace some users' RECOMMENDED edges. Each row of $lists is [user, items, scores], best first.
UNWIND $lists AS list
MATCH (user:User {id: list[0]})
SET user.trustgraph_lock = true
REMOVE user.trustgraph_lock
WITH user, list
CALL (user) {
  MATCH (user)-[old:RECOMMENDED]->(:Item)
  DELETE old
}
UNWIND range(0, size(list[1]) - 1) AS place
MATCH (item:Item {id: list[1][place]})
CREATE (user)-[:RECOMMENDED {score: list[2][place], rank: place + 1}]->(item)
RETURN count(*) AS written
