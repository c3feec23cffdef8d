// `stored` has each stored value's name, its time, whether it is current, and the command that renews it.
// A value is stored with a stamp, which adds up the entries of the log that can outdate it.
CALL () {
  OPTIONAL MATCH (state:TrustgraphState)
  CALL () {
    MATCH (entry:TrustgraphChange)
    WITH entry.token AS token
    RETURN count(*) AS entries, sum(token % 2 * token) AS of_statements, sum(token / 2 % 2 * token) AS of_verdicts
  }
  WITH state, coalesce(state.stamps_logged AND entries < state.log_limit, false) AS logged,
       (coalesce(state.log_sum_statements, 0) + of_statements) % 281474976710656 AS statements,
       (coalesce(state.log_sum_verdicts, 0) + of_verdicts) % 281474976710656 AS verdicts,
       EXISTS { (user:TrustgraphBanned) WHERE user.trustgraph_banned_until <= datetime() } AS ban_ran_out
  UNWIND [
    ['TRUST_INF', state.refreshed_at.epochMillis / 1e3, state.inferred_stamp = statements, 'refresh'],
    ['verdicts', state.verdicts_at, state.verdicts_stamp = verdicts, 'refresh'],
    ['rings', state.ring_at, state.ring_stamp = verdicts, 'rings --write'],
    ['factions', state.faction_at, state.faction_stamp = statements, 'factions --write']
  ] AS row
  RETURN collect({
    value: row[0], renew: row[3],
    at: CASE WHEN row[1] IS NOT NULL THEN datetime({epochMillis: toInteger(round(1000 * row[1]))}) END,
    current: CASE WHEN row[1] IS NULL OR ban_ran_out OR NOT row[2] THEN false WHEN logged THEN row[2] END
  }) AS stored
}
