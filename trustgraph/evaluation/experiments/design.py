"""What the first paper's section 5 varies, and the grids on which each model's settings are chosen."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

Settings = dict[str, Any]

PROPOSED = "mrwrf"
COMPARED = ("biases", "nmf", "mfdistrust", "trustwalker", "trustsvd", "mftd", "jnmfsg", "recssn", "rf", PROPOSED)
WITHOUT_S = "mrwrf without S"
# Figures 2 and 3 and the run without S train on this share of the ratings.
HALF = 0.5


def grid(**values: tuple[float, ...]) -> list[Settings]:
    return [dict(zip(values, point, strict=True)) for point in product(*values.values())]


_RIDGES = (10.0, 30.0, 90.0)
_GRIDS = {
    "biases": grid(item_ridge=(5.0, 15.0, 45.0)),
    "nmf": grid(ridge=_RIDGES),
    "mfdistrust": grid(ridge=_RIDGES, alpha=(0.1, 0.8)),
    "trustwalker": grid(shrink=(0.5, 2.0)),
    "trustsvd": grid(ridge=(1.5, 3.0, 6.0)),
    "mftd": grid(ridge=_RIDGES, alpha=(2.0, 20.0)),
    "jnmfsg": grid(ridge=_RIDGES, alpha=(10.0, 100.0)),
    "recssn": grid(ridge=_RIDGES, alpha=(5.0, 50.0)),
    "rf": grid(alpha=(0.5, 5.0, 50.0)),
    "mrwrf": grid(alpha=(0.5, 5.0, 50.0)),
    "trustneighbours": grid(shrink=(1.0, 5.0, 25.0)),
}


@dataclass(frozen=True)
class Design:
    """The points of each figure. A model with no grid keeps its defaults; `most_tested` caps each test set."""

    runs: int = 5
    rating_shares: tuple[float, ...] = (0.2, HALF, 0.7, 0.9)
    edge_shares: tuple[float, ...] = (0.4, 0.6, 0.8, 1.0)
    parameters: dict[str, tuple[float, ...]] = field(
        default_factory=lambda: {
            "alpha": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
            "ridge": (1e-5, 1e-4, 1e-3, 1e-2, 1e-1),
            "learning_rate": (3e-5, 1e-4, 3e-4, 1e-3, 1e-2),
        }
    )
    grids: dict[str, list[Settings]] = field(default_factory=lambda: _GRIDS)
    most_tested: int | None = None


FULL = Design()
QUICK = Design(
    runs=2,
    rating_shares=(0.2, HALF),
    edge_shares=(0.4, 1.0),
    parameters={"alpha": (0.1, 0.5, 0.9), "ridge": (1e-3, 1e-1), "learning_rate": (1e-4, 1e-3)},
    grids={},
    most_tested=2000,
)
