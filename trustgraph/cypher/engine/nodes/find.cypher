// The users, or the items, that have these ids.
UNWIND $ids AS id
MATCH (node:<<Node>> {<<node_id>>: id})
RETURN collect(id(node)) AS nodes, collect(node.<<node_id>>) AS ids
