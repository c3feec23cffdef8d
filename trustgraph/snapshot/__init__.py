"""The graph in memory, and all that can be asked of it with no database."""
