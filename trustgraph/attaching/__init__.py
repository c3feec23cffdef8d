"""Running on a graph that has names of its own."""
