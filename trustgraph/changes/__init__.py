"""What can be changed in a graph, as plain values, and the rules on their order."""
