// The past versions at one user, in both directions.
MATCH (user) WHERE id(user) = $node
MATCH (user)-[past:TRUSTGRAPH_PAST]-(:<<User>>) WHERE past.shelf IS NULL
WITH DISTINCT past
RETURN collect([id(past), id(startNode(past)), id(endNode(past)), properties(past)]) AS versions
