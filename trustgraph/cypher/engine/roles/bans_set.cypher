// Ban users, or end their bans. It returns those for whom that is news. A stored verdict would now mislead.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
WITH user WHERE user:TrustgraphBanned XOR $banned
FOREACH (once IN CASE WHEN $banned THEN [1] ELSE [] END |
  SET user:TrustgraphBanned, user.trustgraph_banned_at = datetime(), user.trustgraph_banned_by = $by,
      user.trustgraph_ban_reason = $reason)
FOREACH (once IN CASE WHEN $banned THEN [] ELSE [1] END |
  REMOVE user:TrustgraphBanned, user.trustgraph_banned_at, user.trustgraph_banned_by, user.trustgraph_ban_reason)
REMOVE <<verdict_properties('user')>>
RETURN collect(toString(user.<<user_id>>)) AS ids
