// The users among some nodes, with what the last inference noted on them and the TRUST_INF that they have.
// A fingerprint of 0 means none, and 1 means one made under another id. A `kept` of -1 means stale.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
WITH number, user WHERE user:<<User>>
WITH number, user, user.<<user_id>> AS id, user.trustgraph_id AS noted_id
RETURN collect(number) AS nodes,
       collect(CASE WHEN noted_id IS NULL THEN 0
                    WHEN noted_id = id THEN coalesce(user.trustgraph_fingerprint, 1) ELSE 1 END) AS fingerprints,
       collect(coalesce(user.trustgraph_kept, -1)) AS kept,
       collect(COUNT { (user)-[:TRUST_INF]->() }) AS stored
