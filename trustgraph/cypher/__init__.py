"""Every Cypher query: library/ for analysts, engine/ for trustgraph's own use."""
