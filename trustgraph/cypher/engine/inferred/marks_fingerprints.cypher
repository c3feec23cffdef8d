// Note the fingerprints of users' statements, and the ids under which they were made.
UNWIND range(0, size($nodes) - 1) AS i
MATCH (user) WHERE id(user) = $nodes[i]
// SKIP keeps the planner to the seek above. It could else scan the users for each row.
WITH user, i SKIP 0 WHERE user:<<User>> AND user.<<user_id>> = $ids[i]
SET user.trustgraph_id = $ids[i], user.trustgraph_fingerprint = $fingerprints[i]
