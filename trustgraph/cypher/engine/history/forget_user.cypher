// Delete a user's node or, if it is $foreign, take our bookkeeping off it. A ban stays, without its author and reason.
// A node that is neither foreign nor deleted has just been given an edge.
MATCH (user:<<User>> {<<user_id>>: $user})
WITH user, <<banned('user')>> AS banned,
     user.trustgraph_banned_at AS banned_at, user.trustgraph_banned_until AS banned_until,
     NOT $foreign AND NOT EXISTS { (user)--() } AS deleted
FOREACH (once IN CASE WHEN $foreign THEN [1] ELSE [] END | REMOVE <<ours>>)
FOREACH (once IN CASE WHEN $foreign AND banned THEN [1] ELSE [] END |
  SET user:TrustgraphBanned, user.trustgraph_banned_at = banned_at, user.trustgraph_banned_until = banned_until)
FOREACH (once IN CASE WHEN deleted THEN [1] ELSE [] END | DELETE user)
RETURN deleted
