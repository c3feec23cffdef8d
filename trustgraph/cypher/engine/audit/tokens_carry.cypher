// Store a token that has been revoked elsewhere, whether it is here already or not.
MERGE (token:TrustgraphToken {digest: $token.digest})
SET token = $token
