"""The first paper's experiments: the program behind `experiment`."""

from trustgraph.evaluation.experiments.running import experiment

__all__ = ["experiment"]
