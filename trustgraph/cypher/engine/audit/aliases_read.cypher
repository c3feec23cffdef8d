// The users, or the items, that the audit log knows by another name than their id.
MATCH (node:TrustgraphLogged) WHERE node.<<alias>> IS NOT NULL
WITH node.<<alias>> AS alias, CASE WHEN node:<<Node>> THEN toStringOrNull(node.<<node_id>>) END AS id
WHERE id IS NULL OR id <> alias
RETURN alias, id
