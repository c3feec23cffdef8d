// What forgetting a user must know of their node. `foreign` says that another application has something there.
MATCH (user:<<User>> {<<user_id>>: $user})
RETURN id(user) AS number, <<banned('user')>> AS banned, user.trustgraph_banned_until.epochMillis / 1e3 AS banned_until,
  coalesce(user.trustgraph_early_times, []) AS early_times,
  NOT $owned OR size([label IN labels(user) WHERE NOT label STARTS WITH 'Trustgraph']) > 1
  OR size([key IN keys(user) WHERE NOT key STARTS WITH 'trustgraph_']) > 1 OR EXISTS {
    MATCH (user)-[edge]-(other)
    // Ours are those of forget_our_edges.
    WHERE NOT edge:TRUSTGRAPH_PAST|TRUSTGRAPH_STRUCK
      AND NOT (other:<<User>> AND type(edge) IN ['TRUST', 'DISTRUST', 'TRUST_INF'])
      AND NOT (other:<<Item>> AND startNode(edge) = user AND (
        type(edge) IN ['RATED', 'INTERACTED']
        OR type(edge) = 'RECOMMENDED' AND keys(edge) IN [['score', 'rank'], ['rank', 'score']]
      ))
  } AS foreign
