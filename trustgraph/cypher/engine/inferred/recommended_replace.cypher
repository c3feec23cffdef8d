// Replace some users' RECOMMENDED edges. Each row of $lists is [user, items, scores], best first.
UNWIND $lists AS list
MATCH (user:<<User>> {<<user_id>>: list[0]})
SET user.trustgraph_lock = true
REMOVE user.trustgraph_lock
WITH user, list
CALL (user) {
  // A RECOMMENDED edge of any other shape is another application's.
  MATCH (user)-[old:RECOMMENDED]->(:<<Item>>) WHERE keys(old) IN [['score', 'rank'], ['rank', 'score']]
  DELETE old
}
UNWIND range(0, size(list[1]) - 1) AS place
MATCH (item:<<Item>> {<<item_id>>: list[1][place]})
CREATE (user)-[:RECOMMENDED {score: list[2][place], rank: place + 1}]->(item)
RETURN count(*) AS written
