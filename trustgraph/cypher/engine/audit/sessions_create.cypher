// Store a sign-in to the console, and drop those that have run out.
CALL () { MATCH (old:TrustgraphSession) WHERE old.until <= timestamp() DELETE old }
MERGE (session:TrustgraphSession {digest: $digest})
SET session.until = timestamp() + 1000 * $seconds
