// Mark sources stale by taking away their number of TRUST_INF. On a reused node number, this does nothing.
UNWIND $nodes AS number
MATCH (source) WHERE id(source) = number
REMOVE source.trustgraph_kept
