// The banned users, and when each was banned.
MATCH (user:TrustgraphBanned)
WITH user, user.trustgraph_banned_at AS time
RETURN collect(id(user)) AS nodes, collect(coalesce(
  <<include('engine/times/seconds') | indent(2)>>
, NaN)) AS times
