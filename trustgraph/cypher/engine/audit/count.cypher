// How many entries the audit log has. Neo4j keeps this count, so it costs nothing.
MATCH (entry:TrustgraphAction)
RETURN count(entry) AS entries
