"""Trust inference and recommendations on Neo4j."""
