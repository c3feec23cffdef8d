// Add an entry to the audit log. If it undoes another, that one says so.
CREATE (entry:TrustgraphAction)
SET entry = $entry
WITH entry WHERE entry.undoes IS NOT NULL
MATCH (undone:TrustgraphAction {id: entry.undoes})
SET undone.undone_by = entry.id
