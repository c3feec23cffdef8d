// `stored` has each stored value's name, its time, whether it is current, and the command that renews it.
// A value is stored with a stamp, which adds up the entries of the log that can outdate it.
CALL () {
  OPTIONAL MATCH (state:TrustgraphState)
  CALL () {
    MATCH (entry:TrustgraphChange)
    WITH entry.token AS token
    RETURN count(*) AS entries, sum(token % 2 * token) AS of_statements, sum(token / 2 % 2 * token) AS of_verdicts
  }
  WITH state, entries < state.log_limit AS log_has_room,
       (coalesce(state.log_sum_statements, 0) + of_statements) % 281474976710656 AS statements,
       (coalesce(state.log_sum_verdicts, 0) + of_verdicts) % 281474976710656 AS verdicts,
       EXISTS { (user:TrustgraphBanned) WHERE user.trustgraph_banned_until <= datetime() } AS ban_ran_out
  UNWIND [
    ['TRUST_INF', state.refreshed_at.epochMillis / 1e3, state.inferred_stamp = statements, state.inferred_logged, 'refresh'],
    ['verdicts', state.verdicts_at, state.verdicts_stamp = verdicts, state.verdicts_logged, 'refresh'],
    ['rings', state.ring_at, state.ring_stamp = verdicts, state.ring_logged, 'rings --write'],
    ['factions', state.faction_at, state.faction_stamp = statements, state.faction_logged, 'factions --write']
  ] AS row
  RETURN collect({
    value: row[0], renew: row[4],
    at: CASE WHEN row[1] IS NOT NULL THEN datetime({epochMillis: toInteger(round(1000 * row[1]))}) END,
    current: CASE WHEN row[1] IS NULL OR ban_ran_out OR NOT row[2] THEN false WHEN row[3] AND log_has_room THEN row[2] END
  }) AS stored
}
