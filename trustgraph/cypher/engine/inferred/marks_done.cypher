// Note how many TRUST_INF each source should have, which also clears its stale mark.
UNWIND range(0, size($nodes) - 1) AS i
MATCH (source) WHERE id(source) = $nodes[i]
// SKIP keeps the planner to the seek above. It could else scan the users for each row.
WITH source, i, source.trustgraph_kept AS kept SKIP 0
WHERE source:<<User>> AND source.<<user_id>> = $ids[i] AND NOT coalesce(kept = $counts[i], false)
SET source.trustgraph_kept = $counts[i]
// If a client edited the source while we computed, it may have a new foe among our edges.
RETURN collect(CASE kept WHEN -1 THEN id(source) END) AS edited
