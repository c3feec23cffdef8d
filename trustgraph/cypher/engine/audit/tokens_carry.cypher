// Store tokens that have been revoked elsewhere, whether they are here already or not.
UNWIND $tokens AS revoked
MERGE (token:TrustgraphToken {digest: revoked.digest})
SET token = revoked
