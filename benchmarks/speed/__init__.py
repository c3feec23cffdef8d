"""The speed of the graph side, beside its peers. Run `python -m benchmarks.speed --help`."""
