// End one sign-in or, with null, all.
MATCH (session:TrustgraphSession) WHERE $digest IS NULL OR session.digest = $digest
DELETE session
