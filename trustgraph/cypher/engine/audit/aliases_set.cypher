// Give users, or items, their aliases, unless they have one. Each row is an id and an alias.
UNWIND $rows AS row
MATCH (node:<<Node>> {<<node_id>>: row[0]}) WHERE node.<<alias>> IS NULL
SET node:TrustgraphLogged, node.<<alias>> = row[1]
