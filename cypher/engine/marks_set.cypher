// Mark users whose statements a client has changed. The counter lets a refresh clear only the edits that it has seen.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
SET user:TrustgraphChanged, user.trustgraph_edits = coalesce(user.trustgraph_edits, 0) + 1
WITH count(*) AS marked
<<engine/inferred_drop_stated>>
