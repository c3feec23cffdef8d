"""Trust inference as pure functions over sparse arrays."""

from trustgraph.inference.graph import InferredEdges, SignedGraph
from trustgraph.inference.methods import infer_edges, method_for, with_inferred

__all__ = ["InferredEdges", "SignedGraph", "infer_edges", "method_for", "with_inferred"]
