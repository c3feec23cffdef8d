// Note that a round has ended. If it scanned, all that was written before it began is now in TRUST_INF.
MATCH (state:TrustgraphState)
SET state.refreshed_at = datetime(), state.scanned_at = coalesce(timestamp() - $milliseconds, state.scanned_at)
