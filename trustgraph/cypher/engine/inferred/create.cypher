// Create TRUST_INF edges. $nodes and $ids list each user once, and $sources and $targets are places in that list.
// A user who was deleted or renamed meanwhile gets no edge, and the next scan sees that the count is wrong.
WITH COLLECT {
  UNWIND range(0, size($nodes) - 1) AS i
  OPTIONAL MATCH (user) WHERE id(user) = $nodes[i]
  RETURN CASE WHEN user:<<User>> AND user.<<user_id>> = $ids[i] THEN user ELSE false END ORDER BY i
} AS users
UNWIND range(0, size($sources) - 1) AS row
WITH row, users[$sources[row]] AS source, users[$targets[row]] AS target
WHERE source <> false AND target <> false
CREATE (source)-[:TRUST_INF {weight: $weights[row], hops: $hops[row], opposition: $oppositions[row]}]->(target)
