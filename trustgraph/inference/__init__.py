"""Trust inference as pure functions over sparse arrays."""
