// The anchors.
MATCH (user:TrustgraphAnchor)
RETURN collect(id(user)) AS nodes
