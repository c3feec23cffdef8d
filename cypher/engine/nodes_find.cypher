// The users, or the items, that have these ids.
UNWIND $ids AS id
MATCH (node:Node {id: id})
RETURN collect(id(node)) AS nodes, collect(node.id) AS ids
