// Delete up to $most of our edges at one user, and give their sources, and their times that are later than $now.
<<include('engine/history/forget_our_edges')>>
WITH edge LIMIT $most
WITH edge, type(edge) AS type, startNode(edge) AS source, edge['time'] AS time
WITH edge, type, source, coalesce(edge.trustgraph_early_times, []) + [
  <<include('engine/times/seconds') | indent(2)>>
] AS times
// Whoever loses an inferred edge is stale, even if the statements about this user come back before the next refresh.
FOREACH (once IN CASE type WHEN 'TRUST_INF' THEN [1] ELSE [] END | REMOVE source.trustgraph_kept)
DELETE edge
WITH type, id(source) AS source, [time IN times WHERE time > $now] AS early
RETURN type, count(*) AS removed, collect(DISTINCT source) AS sources, collect(CASE WHEN early <> [] THEN early END) AS early_times
