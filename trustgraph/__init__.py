"""Infer trust from a signed graph in Neo4j, keep it fresh, explain it, and recommend with it."""

from trustgraph.client import Graph, connect
from trustgraph.core.errors import (
    InputError,
    LeaseError,
    LimitError,
    ModelError,
    ServerError,
    TrustGraphError,
    UnknownIdError,
    UnreadableGraphError,
)
from trustgraph.core.explanations import Explanation
from trustgraph.core.matrices import Matrices
from trustgraph.core.settings import InferenceSettings
from trustgraph.evaluation import evaluate
from trustgraph.inference import with_inferred
from trustgraph.models import baselines
from trustgraph.models.catalog import load_model, make_model
from trustgraph.models.mrwrf import MRWRF
from trustgraph.models.recommender import Recommender
from trustgraph.models.trust_neighbours import TrustNeighbours

__all__ = [
    "MRWRF",
    "Explanation",
    "Graph",
    "InferenceSettings",
    "InputError",
    "LeaseError",
    "LimitError",
    "Matrices",
    "ModelError",
    "Recommender",
    "ServerError",
    "TrustGraphError",
    "TrustNeighbours",
    "UnknownIdError",
    "UnreadableGraphError",
    "baselines",
    "connect",
    "evaluate",
    "load_model",
    "make_model",
    "with_inferred",
]
