"""Splits, metrics, experiments and plots."""
