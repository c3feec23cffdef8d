// Change the bookkeeping node. A null removes a value.
MATCH (state:TrustgraphState)
SET state += $changes
