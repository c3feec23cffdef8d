// The users whom the operator has verified.
MATCH (user:TrustgraphVetted)
RETURN collect(id(user)) AS nodes
