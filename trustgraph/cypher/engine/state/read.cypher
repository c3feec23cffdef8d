// The bookkeeping node, who holds the lease by the server's clock, and how full the log is.
MATCH (state:TrustgraphState)
RETURN properties(state) AS state,
       state.refreshed_at.epochSeconds AS refreshed_at,
       (timestamp() - state.scanned_at) / 1000.0 AS scan_age, (timestamp() - state.verdicts_to) / 1000.0 AS verdicts_age,
       CASE WHEN state.lease_expires > timestamp() THEN state.lease_holder END AS holder,
       COUNT { (:TrustgraphChange) } AS log_size, (timestamp() - state.log_full_at) / 1000.0 AS since_full
