// How many users, or items, there are, how many have ids of each type, and the properties of a sample.
MATCH (node:<<Node>>)
WITH count(node) AS nodes, count(CASE WHEN node.<<node_id>> IS :: STRING NOT NULL THEN 1 END) AS texts,
     count(CASE WHEN node.<<node_id>> IS :: INTEGER NOT NULL THEN 1 END) AS integers
RETURN nodes, texts, integers,
       COLLECT { MATCH (node:<<Node>>) WITH node LIMIT 1000 UNWIND keys(node) AS key RETURN DISTINCT key ORDER BY key } AS keys
