"""Models to compare against. docs/models.md gives each one's objective and source."""

from trustgraph.models.baselines.biases import Biases
from trustgraph.models.baselines.popularity import Popularity

__all__ = ["Biases", "Popularity"]
