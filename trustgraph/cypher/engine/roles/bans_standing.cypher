// The bans that stand against some users, as versions.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
WITH number, user, user.trustgraph_banned_at AS time WHERE user:TrustgraphBanned
WITH number, user,
  <<include('engine/times/seconds') | indent(2)>>
  AS seconds
RETURN collect([null, number, number, {
  time: seconds, arrived: seconds, by: user.trustgraph_banned_by, reason: user.trustgraph_ban_reason
}]) AS versions
