// Take our edges and bookkeeping off a node that is no longer a user, so that it starts afresh if it comes back.
MATCH (node) WHERE id(node) = $node
WITH node WHERE node.trustgraph_id IS NOT NULL
REMOVE node.trustgraph_id, node.trustgraph_fingerprint, node.trustgraph_kept, <<verdict_properties('node')>>
WITH node
MATCH (node)-[edge:TRUST_INF]->()
DELETE edge
RETURN count(edge) AS removed
