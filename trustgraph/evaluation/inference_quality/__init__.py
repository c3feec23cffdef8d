"""Is the inferred trust any good? The program behind `evaluate-trust`."""

from trustgraph.evaluation.inference_quality.hiding import evaluate_inference

__all__ = ["evaluate_inference"]
