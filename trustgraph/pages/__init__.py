"""Self-contained HTML pictures."""
