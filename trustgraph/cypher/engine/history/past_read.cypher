// The past versions that leave some users: all of them, or those that lead to one of $targets.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
WITH number, source SKIP 0
MATCH (source)-[past:TRUSTGRAPH_PAST]->(target) WHERE past.shelf IS NULL AND ($targets IS NULL OR id(target) IN $targets)
RETURN collect([id(past), number, id(target), properties(past)]) AS versions
