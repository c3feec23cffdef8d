// The bans that some users have, as versions. One may have run out.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
WITH number, user, user.trustgraph_banned_at AS time WHERE user:TrustgraphBanned
WITH number, user,
  <<include('engine/times/seconds') | indent(2)>>
  AS seconds
RETURN collect([null, number, number, {
  time: seconds, arrived: seconds, by: user.trustgraph_banned_by, reason: user.trustgraph_ban_reason,
  ends: user.trustgraph_banned_until.epochMillis / 1e3
}]) AS versions
