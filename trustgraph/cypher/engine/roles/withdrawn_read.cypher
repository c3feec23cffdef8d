// The items that are on no list.
MATCH (item:TrustgraphWithdrawn)
RETURN collect(id(item)) AS nodes
