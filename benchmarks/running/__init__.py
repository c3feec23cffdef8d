"""What people wait for when they first run trustgraph, and how the service stands a long, mixed load."""
