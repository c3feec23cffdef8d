// Delete up to $most inferred edges at banned users. Whoever loses one is stale, even if the ban ends at once.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number AND <<banned('user')>>
MATCH (user)-[edge:TRUST_INF]-(:<<User>>)
WITH DISTINCT edge LIMIT $most
WITH edge, startNode(edge) AS source
REMOVE source.trustgraph_kept
DELETE edge
RETURN count(*) AS removed, collect(DISTINCT id(source)) AS sources
