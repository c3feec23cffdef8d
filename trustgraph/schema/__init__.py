"""The shapes that layers hand to each other: matrices, inferred edges, a database's names and queries, and settings."""
