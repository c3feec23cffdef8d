// The marked users.
MATCH (user:TrustgraphChanged)
RETURN collect(id(user)) AS nodes, collect(coalesce(user.trustgraph_edits, 0)) AS edits
