// Delete all but the newest entries, and add their tokens to a sum by which a reader can tell that it has seen them all.
// Two more sums keep the stamps of stored values whole. A log that was full lacks changes, so then all three are spoilt.
<<include('engine/state/lock')>>
WITH state, COUNT { (:TrustgraphChange) } >= state.log_limit AS full
CALL () {
  MATCH (entry:TrustgraphChange)
  WITH entry, entry.token AS token ORDER BY entry.at DESC SKIP $kept
  DELETE entry
  RETURN sum(token) AS tokens, sum(token % 2 * token) AS of_statements, sum(token / 2 % 2 * token) AS of_verdicts
}
SET state.log_sum = (state.log_sum + tokens + toInteger(full)) % 281474976710656,
    state.log_sum_statements = (coalesce(state.log_sum_statements, 0) + of_statements + toInteger(full)) % 281474976710656,
    state.log_sum_verdicts = (coalesce(state.log_sum_verdicts, 0) + of_verdicts + toInteger(full)) % 281474976710656,
    state.log_full_at = CASE WHEN full THEN timestamp() ELSE state.log_full_at END
