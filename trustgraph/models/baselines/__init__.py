"""The papers' models, and others to compare against. docs/models.md gives each one's objective and source."""

from trustgraph.models.baselines.biases import Biases
from trustgraph.models.baselines.jnmf_sg import JNMFSG
from trustgraph.models.baselines.mf_distrust import MFDistrust
from trustgraph.models.baselines.mftd import MFTD
from trustgraph.models.baselines.mrwrf import MRWRF, RF
from trustgraph.models.baselines.nmf import NMF
from trustgraph.models.baselines.popularity import Popularity
from trustgraph.models.baselines.recssn import RecSSN
from trustgraph.models.baselines.trust_neighbours import TrustNeighbours
from trustgraph.models.baselines.trustsvd import TrustSVD
from trustgraph.models.baselines.trustwalker import TrustWalker

__all__ = [
    "JNMFSG",
    "MFTD",
    "MRWRF",
    "NMF",
    "RF",
    "Biases",
    "MFDistrust",
    "Popularity",
    "RecSSN",
    "TrustNeighbours",
    "TrustSVD",
    "TrustWalker",
]
