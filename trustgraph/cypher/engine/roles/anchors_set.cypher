// Make these users the only anchors.
CALL () { MATCH (user:TrustgraphAnchor) REMOVE user:TrustgraphAnchor }
WITH $nodes AS numbers
UNWIND numbers AS number
MATCH (user) WHERE id(user) = number
SET user:TrustgraphAnchor
