// Make the one bookkeeping node, or bring that of an earlier version up to this one.
MERGE (state:TrustgraphState {key: 'state'})
SET state.trustgraph_lock = true
REMOVE state.trustgraph_lock
WITH state WHERE coalesce(state.schema_version, 0) < $changes.schema_version
SET state += $changes
WITH state
// Earlier versions marked the users whom a client had edited. They are stale.
MATCH (user:TrustgraphChanged)
REMOVE user:TrustgraphChanged, user.trustgraph_edits, user.trustgraph_kept
