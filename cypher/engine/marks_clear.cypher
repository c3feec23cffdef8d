// Clear the marks of users who haven't been edited again since their marks were read.
UNWIND range(0, size($nodes) - 1) AS i
MATCH (user) WHERE id(user) = $nodes[i]
SET user.trustgraph_lock = true
REMOVE user.trustgraph_lock
WITH user, i WHERE coalesce(user.trustgraph_edits, 0) = $edits[i]
REMOVE user:TrustgraphChanged, user.trustgraph_edits
