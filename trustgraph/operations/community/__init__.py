"""Snapshots, and the tools for running a community that are built on them."""
