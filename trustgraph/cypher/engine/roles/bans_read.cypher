// Every ban, with when it began and when it ends, and the server's time.
MATCH (user:TrustgraphBanned)
WITH user, user.trustgraph_banned_at AS time
WITH collect(id(user)) AS nodes, collect(coalesce(
  <<include('engine/times/seconds') | indent(2)>>
, NaN)) AS times, collect(coalesce(user.trustgraph_banned_until.epochMillis / 1e3, Infinity)) AS ends
RETURN nodes, times, ends, datetime().epochMillis / 1e3 AS now
