// Store a token's name, role and digest.
CREATE (token:TrustgraphToken)
SET token = $token
