// Take our bookkeeping off a user, and delete the node unless anything of another application's is on it.
MATCH (user:User {id: $user})
REMOVE user:TrustgraphChanged, user.trustgraph_edits, user.trustgraph_id, user.trustgraph_fingerprint,
       user.trustgraph_kept
WITH user, $owned AND size(labels(user)) = 1 AND size(keys(user)) = 1 AND NOT EXISTS { (user)--() } AS deleted
FOREACH (once IN CASE WHEN deleted THEN [1] ELSE [] END | DELETE user)
RETURN deleted
