"""Making inferred trust, keeping it fresh, and checking that it is."""
