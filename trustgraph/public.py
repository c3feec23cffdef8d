"""The public names. `import trustgraph` loads them on first use."""

from importlib.metadata import version

from trustgraph.client import Graph, connect
from trustgraph.core.errors import (
    ConflictError,
    DivergedError,
    FeedGapError,
    InputError,
    LeaseError,
    LimitError,
    ModelError,
    QueryError,
    ServerError,
    ServerUnavailableError,
    TrustGraphError,
    UnknownIdError,
    UnreadableGraphError,
)
from trustgraph.core.ids import IdIndex
from trustgraph.core.progress import listening
from trustgraph.evaluation import Evaluation, evaluate, plot_ladder
from trustgraph.evaluation.experiments import experiment
from trustgraph.evaluation.experiments.report import ExperimentReport
from trustgraph.evaluation.inference_quality.measuring import evaluate_inference
from trustgraph.evaluation.inference_quality.report import (
    AttackResult,
    EvictionResult,
    InferenceQuality,
    PushResult,
    RankerQuality,
    VerdictAttack,
)
from trustgraph.files import read_rows
from trustgraph.inference import with_inferred
from trustgraph.models import baselines
from trustgraph.models.base import FitReport, Model
from trustgraph.models.baselines import MRWRF, TrustNeighbours
from trustgraph.models.catalog import load_model, make_model
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.recommender.report import Protection, RecommenderReport
from trustgraph.reports.attachment import AttachReport, DetachReport, Proposal, TypeCount
from trustgraph.reports.balance import BalanceReport
from trustgraph.reports.calibration import Calibration, CalibrationReport, SignQuality, VerdictQuality, WordQuality
from trustgraph.reports.community import (
    ActionReport,
    BanReport,
    RevertReport,
    UserReport,
    VetReport,
    WhatIf,
    WithdrawalReport,
)
from trustgraph.reports.comparison import Comparison
from trustgraph.reports.explanations import Explanation
from trustgraph.reports.forgetting import ForgetReport, Mention
from trustgraph.reports.inference import Alert, InferenceReport, VerifyReport
from trustgraph.reports.loading import ExportReport, LoadReport, PairChanges
from trustgraph.reports.own_data import MemberData
from trustgraph.reports.status import Status
from trustgraph.schema.mapping import Mapping
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings
from trustgraph.server import EmbeddedServer, RestoreReport, ServerAddress, ServerStatus, class_path
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.tables.merging import merge
from trustgraph.tables.rows import RowCounts, Rows

__version__ = version("trustgraph-neo4j")
__all__ = [
    "MRWRF",
    "ActionReport",
    "Alert",
    "AttachReport",
    "AttackResult",
    "BalanceReport",
    "BanReport",
    "Calibration",
    "CalibrationReport",
    "Comparison",
    "ConflictError",
    "DetachReport",
    "DivergedError",
    "EmbeddedServer",
    "Evaluation",
    "EvictionResult",
    "ExperimentReport",
    "Explanation",
    "ExportReport",
    "FeedGapError",
    "FitReport",
    "ForgetReport",
    "Graph",
    "IdIndex",
    "InferenceQuality",
    "InferenceReport",
    "InferenceSettings",
    "InputError",
    "LeaseError",
    "LimitError",
    "LoadReport",
    "Mapping",
    "Matrices",
    "MemberData",
    "Mention",
    "Model",
    "ModelError",
    "PairChanges",
    "Proposal",
    "Protection",
    "PushResult",
    "QueryError",
    "RankerQuality",
    "Recommender",
    "RecommenderReport",
    "RestoreReport",
    "RevertReport",
    "RowCounts",
    "Rows",
    "ServerAddress",
    "ServerError",
    "ServerStatus",
    "ServerUnavailableError",
    "SignQuality",
    "Snapshot",
    "Status",
    "TrustGraphError",
    "TrustNeighbours",
    "TypeCount",
    "UnknownIdError",
    "UnreadableGraphError",
    "UserReport",
    "VerdictAttack",
    "VerdictQuality",
    "VerifyReport",
    "VetReport",
    "WhatIf",
    "WithdrawalReport",
    "WordQuality",
    "__version__",
    "baselines",
    "class_path",
    "connect",
    "evaluate",
    "evaluate_inference",
    "experiment",
    "listening",
    "load_model",
    "make_model",
    "merge",
    "plot_ladder",
    "read_rows",
    "with_inferred",
]
