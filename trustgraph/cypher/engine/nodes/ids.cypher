// The ids of the users, or the items, among some nodes. collect() drops nulls, so a missing id becomes false.
UNWIND $nodes AS number
MATCH (node) WHERE id(node) = number
WITH number, node WHERE node:<<Node>>
RETURN collect(number) AS nodes, collect(coalesce(node.<<node_id>>, false)) AS ids
