"""Splits, metrics, experiments and plots."""

from trustgraph.evaluation.ladder import evaluate
from trustgraph.evaluation.ladder_plot import plot_ladder
from trustgraph.evaluation.report import Evaluation

__all__ = ["Evaluation", "evaluate", "plot_ladder"]
