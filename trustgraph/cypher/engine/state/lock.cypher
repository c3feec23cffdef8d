// Lock the bookkeeping node until this transaction ends, so that writers take turns.
MATCH (state:TrustgraphState)
SET state.trustgraph_lock = true
REMOVE state.trustgraph_lock
