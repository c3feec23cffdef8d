// How many nodes have a label, how many have a `key` of each type, and the properties of a sample.
MATCH (node:<<label>>)
WITH count(node) AS nodes, count(CASE WHEN node.<<key>> IS :: STRING NOT NULL THEN 1 END) AS texts,
     count(CASE WHEN node.<<key>> IS :: INTEGER NOT NULL THEN 1 END) AS integers
RETURN nodes, texts, integers,
       COLLECT { MATCH (node:<<label>>) WITH node LIMIT 1000 UNWIND keys(node) AS key RETURN DISTINCT key ORDER BY key } AS keys
