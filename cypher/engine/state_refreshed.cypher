// Note that a round has ended.
MATCH (state:TrustgraphState)
SET state.refreshed_at = datetime()
