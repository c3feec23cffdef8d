"""Is the inferred trust any good? The program behind `evaluate-trust`."""

from trustgraph.evaluation.inference_quality.measuring import evaluate_inference

__all__ = ["evaluate_inference"]
