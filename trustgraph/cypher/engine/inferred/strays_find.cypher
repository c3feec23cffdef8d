// Nodes that carry our bookkeeping, but have lost the users' label or their id.
CALL () {
  MATCH (node)-[:<<trust.first_types>>]->() RETURN node
  UNION
  MATCH (node)-[:TRUST_INF]->() RETURN node
}
WITH node WHERE node.trustgraph_id IS NOT NULL AND (NOT node:<<User>> OR id(node) IN $unusable)
RETURN collect(id(node)) AS nodes
