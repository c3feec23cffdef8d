// Give users these bans, or end theirs. A stored verdict would now mislead, so only the feed keeps its word.
UNWIND $bans AS ban
MATCH (user) WHERE id(user) = ban.node
WITH user, ban, ban.since AS micros
SET user.trustgraph_banned_at = <<include('engine/times/datetime')>>,
    user.trustgraph_banned_by = ban.by, user.trustgraph_ban_reason = ban.reason
WITH user, ban, ban.ends AS micros
SET user.trustgraph_banned_until = <<include('engine/times/datetime')>>
FOREACH (once IN CASE WHEN ban.since IS NULL THEN [] ELSE [1] END | SET user:TrustgraphBanned)
FOREACH (once IN CASE WHEN ban.since IS NULL THEN [1] ELSE [] END | REMOVE user:TrustgraphBanned)
SET user.trustgraph_in_feed = coalesce(user.trustgraph_verdict, user.trustgraph_in_feed)
REMOVE <<verdict_properties('user')>>
RETURN collect(toString(user.<<user_id>>)) AS ids
