// Note that the stored verdicts are whole. They have all that was written more than $milliseconds ago.
MATCH (state:TrustgraphState)
SET state += $stamp, state.verdicts_at = $at, state.verdicts_to = timestamp() - $milliseconds
