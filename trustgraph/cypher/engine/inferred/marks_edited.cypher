// Mark users whose statements a client has changed as stale. A round that is writing their edges will see the -1.
UNWIND $nodes AS number
MATCH (user) WHERE id(user) = number
SET user.trustgraph_kept = -1
WITH count(*) AS marked
<<include('engine/inferred/drop_stated')>>
