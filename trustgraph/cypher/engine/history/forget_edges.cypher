// Delete up to $most of our edges at one user. Statements and ratings are ours only if $owned.
MATCH (user:<<User>> {<<user_id>>: $user})
CALL (user) {
  MATCH (user)-[edge:TRUST_INF]-(:<<User>>) RETURN edge
  UNION
  MATCH (user)-[edge:TRUSTGRAPH_PAST]-() RETURN edge
  UNION
  // A RECOMMENDED edge of any other shape is another application's.
  MATCH (user)-[edge:RECOMMENDED]->(:<<Item>>) WHERE ($owned OR $lists) AND keys(edge) IN [['score', 'rank'], ['rank', 'score']]
  RETURN edge
  UNION
  MATCH (user)-[<<statement('edge')>>]-(:<<User>>) WHERE $owned RETURN edge
  UNION
  MATCH (user)-[edge:<<ratings.types>>|<<events.types>>]->(:<<Item>>) WHERE $owned RETURN edge
}
WITH edge LIMIT $most
WITH edge, type(edge) AS type, startNode(edge) AS source
// Whoever loses an inferred edge is stale, even if the statements about this user come back before the next refresh.
FOREACH (once IN CASE type WHEN 'TRUST_INF' THEN [1] ELSE [] END | REMOVE source.trustgraph_kept)
DELETE edge
RETURN type, count(*) AS removed
