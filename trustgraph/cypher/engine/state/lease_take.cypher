// Take the lease if it is free, or already ours because this is a retry. No row means that it is held.
MATCH (state:TrustgraphState)
// Setting a property locks the node, so the test below reads what nobody else can be changing.
SET state.trustgraph_lock = true
REMOVE state.trustgraph_lock
WITH state, state.lease_token AS previous_token
WHERE coalesce(state.lease_expires, 0) <= timestamp() OR previous_token = $token
SET state.lease_token = $token, state.lease_holder = $holder, state.lease_expires = timestamp() + 1000 * $seconds
RETURN previous_token
