// Let our lease run for $seconds more; 0 gives it up. No row means that another process has taken it.
// The lock lasts until the commit, so nobody can take the lease between this test and the writes that rely on it.
MATCH (state:TrustgraphState)
SET state.trustgraph_lock = true
REMOVE state.trustgraph_lock
WITH state WHERE state.lease_token = $token
SET state.lease_expires = CASE $seconds WHEN 0 THEN 0 ELSE datetime.realtime().epochMillis + 1000 * $seconds END
RETURN true AS held
