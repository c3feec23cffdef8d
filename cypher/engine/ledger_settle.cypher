// Note how many TRUST_INF each source should have, which also clears its stale mark.
UNWIND range(0, size($nodes) - 1) AS i
MATCH (source) WHERE id(source) = $nodes[i]
// SKIP keeps the planner to the seek above. It could else scan the users for each row.
WITH source, i SKIP 0 WHERE source:User AND source.id = $ids[i]
SET source.trustgraph_kept = $counts[i]
// The source is locked now. If a client edited it while we computed, it may have a new foe among our edges.
WITH source WHERE source:TrustgraphChanged
RETURN collect(id(source)) AS edited
