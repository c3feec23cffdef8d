// The decisions that stand and bear on the queue, the oldest first.
MATCH (entry:TrustgraphAction)
WHERE entry.undone_by IS NULL AND (size(entry.evidence) > 0 OR entry.action IN ['ban', 'unban'])
WITH entry ORDER BY entry.at
RETURN collect([entry.action, coalesce(entry.evidence, []), entry.users]) AS decisions
