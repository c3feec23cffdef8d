// Note that a round has ended. TRUST_INF now has all that was written more than $milliseconds ago, unless that is null.
MATCH (state:TrustgraphState)
SET state += $stamp, state.refreshed_at = datetime(), state.scanned_at = coalesce(timestamp() - $milliseconds, state.scanned_at)
