"""What a change costs, on signed Epinions and on linked copies of it."""
