"""What the client can do to a graph."""
