"""Keeping TRUST_INF equal to what the statements give."""
