// Take the label of a stored introducer off all but these users.
MATCH (user:TrustgraphIntroducer) WHERE NOT id(user) IN $nodes
REMOVE user:TrustgraphIntroducer
