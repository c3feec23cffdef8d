// A row if a sign-in is in force.
MATCH (session:TrustgraphSession {digest: $digest}) WHERE session.until > timestamp()
RETURN true AS found
