// Clauses that bind `edge` to each of our edges at one user. Statements and ratings are ours only if $owned.
MATCH (user:<<User>> {<<user_id>>: $user})
CALL (user) {
  MATCH (user)-[edge:TRUST_INF]-(:<<User>>) RETURN edge
  UNION
  MATCH (user)-[edge:TRUSTGRAPH_PAST]-() RETURN edge
  UNION
  // A strike lasts for as long as what it struck.
  MATCH (user)-[edge:TRUSTGRAPH_STRUCK]-() WHERE $owned RETURN edge
  UNION
  // A RECOMMENDED edge of any other shape is another application's.
  MATCH (user)-[edge:RECOMMENDED]->(:<<Item>>) WHERE ($owned OR $lists) AND keys(edge) IN [['score', 'rank'], ['rank', 'score']]
  RETURN edge
  UNION
  MATCH (user)-[edge:<<statement.types>>]-(:<<User>>) WHERE $owned RETURN edge
  UNION
  MATCH (user)-[edge:<<ratings.types>>|<<events.types>>]->(:<<Item>>) WHERE $owned RETURN edge
}
