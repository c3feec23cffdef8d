// How many users have been forgotten. Neo4j keeps this count, so it costs nothing.
MATCH (gone:TrustgraphForgotten)
RETURN count(gone) AS users
