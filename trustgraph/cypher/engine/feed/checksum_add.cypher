// Add to the checksum of the verdicts that the feed has told, and count its rows.
MATCH (state:TrustgraphState)
SET state.feed_checksum = (coalesce(state.feed_checksum, 0) + $amount) % $range
RETURN COUNT { (:TrustgraphTurn) } AS rows
