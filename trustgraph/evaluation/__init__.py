"""Splits, metrics, experiments and plots."""

from trustgraph.evaluation.ladder.climbing import evaluate
from trustgraph.evaluation.ladder.plot import plot_ladder
from trustgraph.evaluation.ladder.report import Evaluation

__all__ = ["Evaluation", "evaluate", "plot_ladder"]
