// Revoke the token of a name. No row means that none is in force.
MATCH (token:TrustgraphToken {name: $name}) WHERE token.revoked_at IS NULL
SET token.revoked_at = $at
RETURN token.role AS role
