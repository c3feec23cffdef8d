// Make the users, or the items, that have these ids, unless another process just has.
UNWIND $ids AS id
MERGE (node:<<Node>> {<<node_id>>: id})
RETURN collect(id(node)) AS nodes, collect(id) AS ids
