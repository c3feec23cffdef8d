// Delete all but the newest entries, and add their tokens to a sum by which a reader can tell that it has seen them all.
// A log that was full lacks changes, so then the sum is spoilt.
<<include('engine/state/lock')>>
WITH state, COUNT { (:TrustgraphChange) } >= state.log_limit AS full
CALL () {
  MATCH (entry:TrustgraphChange)
  WITH entry, entry.token AS token ORDER BY entry.at DESC SKIP $kept
  DELETE entry
  RETURN sum(token) AS tokens
}
SET state.log_sum = (state.log_sum + tokens + toInteger(full)) % 281474976710656,
    state.log_full_at = CASE WHEN full THEN timestamp() ELSE state.log_full_at END
