"""The database's own model: its matrices, its file and its answers."""
