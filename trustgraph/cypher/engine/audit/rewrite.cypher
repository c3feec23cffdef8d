// Change some entries of the audit log. $changes is a map by id.
MATCH (entry:TrustgraphAction) WHERE entry.id IN keys($changes)
SET entry += $changes[entry.id]
