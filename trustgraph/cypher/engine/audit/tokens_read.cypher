// Every named token, the oldest first.
MATCH (token:TrustgraphToken)
RETURN properties(token) AS token ORDER BY token.made_at
