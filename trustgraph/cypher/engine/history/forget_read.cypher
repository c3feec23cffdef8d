// What forgetting a user must know of their node. `foreign` says that another application has something there.
MATCH (user:<<User>> {<<user_id>>: $user})
RETURN user:TrustgraphBanned AS banned, coalesce(user.trustgraph_early_times, []) AS early_times,
  NOT $owned OR size([label IN labels(user) WHERE NOT label STARTS WITH 'Trustgraph']) > 1
  OR size([key IN keys(user) WHERE NOT key STARTS WITH 'trustgraph_']) > 1 OR EXISTS {
    MATCH (user)-[edge]-(other)
    // Ours are those of forget_our_edges.
    WHERE type(edge) <> 'TRUSTGRAPH_PAST' AND NOT (other:<<User>> AND type(edge) IN ['TRUST', 'DISTRUST', 'TRUST_INF'])
      AND NOT (other:<<Item>> AND startNode(edge) = user AND (
        type(edge) IN ['RATED', 'INTERACTED']
        OR type(edge) = 'RECOMMENDED' AND keys(edge) IN [['score', 'rank'], ['rank', 'score']]
      ))
  } AS foreign
