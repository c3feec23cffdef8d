// A page of the audit log, the newest first, and how many entries match. A filter that is null is off.
// Entries name users and items by their aliases, and $user_ids and $item_ids have today's id where that differs.
MATCH (entry:TrustgraphAction)
WHERE ($id IS NULL OR entry.id = $id)
  AND ($action IS NULL OR entry.action = $action) AND ($by IS NULL OR $by IN [entry.by, entry.token])
  AND ($since IS NULL OR entry.at >= $since)
  AND ($users IS NULL OR any(user IN entry.users WHERE user IN $users) OR any(item IN entry.items WHERE item IN $items)
       OR entry.case = $in_case)
  AND ($text IS NULL OR any(text IN [entry.reason, entry.by, entry.token, entry.detail]
                                    + [user IN entry.users | coalesce($user_ids[user], user)]
                                    + [item IN entry.items | coalesce($item_ids[item], item)]
                            WHERE toLower(text) CONTAINS toLower($text)))
WITH entry ORDER BY entry.at DESC, entry.id
WITH collect(entry) AS entries
RETURN size(entries) AS total, [entry IN entries[$offset..$offset + $limit] | entry {.*, evidence: null}] AS entries
