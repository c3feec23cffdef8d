// Take our bookkeeping off a user, and delete the node if nothing is left on it.
// `foreign` says that another application has something there. If neither is true, an edit has just added an edge.
MATCH (user:<<User>> {<<user_id>>: $user})
REMOVE <<ours>>
WITH user, NOT $owned OR size(labels(user)) > 1 OR size(keys(user)) > 1 OR EXISTS {
  MATCH (user)-[edge]-(other)
  // Ours are those that forget_edges deletes.
  WHERE type(edge) <> 'TRUSTGRAPH_PAST' AND NOT (other:<<User>> AND type(edge) IN ['TRUST', 'DISTRUST', 'TRUST_INF'])
    AND NOT (other:<<Item>> AND startNode(edge) = user AND (
      type(edge) IN ['RATED', 'INTERACTED']
      OR type(edge) = 'RECOMMENDED' AND keys(edge) IN [['score', 'rank'], ['rank', 'score']]
    ))
} AS foreign
WITH user, foreign, NOT foreign AND NOT EXISTS { (user)--() } AS deleted
FOREACH (once IN CASE WHEN deleted THEN [1] ELSE [] END | DELETE user)
RETURN deleted, foreign
