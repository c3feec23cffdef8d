"""Can A trust B? Verdicts, standing and rings, as pure functions over sparse arrays."""
