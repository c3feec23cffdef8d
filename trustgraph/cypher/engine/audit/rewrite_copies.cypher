// The author and the reason of a ban, of its end and of a revert are also in the user's history. Change them there.
// $before is an author and a reason, with '' for none.
UNWIND $ids AS id
MATCH (user:<<User>> {<<user_id>>: id})
CALL (user) {
  MATCH (user)-[past:TRUSTGRAPH_PAST]->(user) WHERE [coalesce(past.by, ''), coalesce(past.reason, '')] = $before
  SET past.by = $by, past.reason = $reason
}
WITH user WHERE user:TrustgraphBanned
  AND [coalesce(user.trustgraph_banned_by, ''), coalesce(user.trustgraph_ban_reason, '')] = $before
SET user.trustgraph_banned_by = $by, user.trustgraph_ban_reason = $reason
