"""The one copy of the graph that a process holds, and what keeps it current."""
