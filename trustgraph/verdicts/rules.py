"""From evidence to a chance, and to a verdict."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from trustgraph.core.calibration import Calibration
from trustgraph.verdicts.evidence import COUNTS, Amounts

# Less than this, summed over witnesses, is no evidence.
LEAST_EVIDENCE = 0.001
# With no fit, `trust` needs this many times as much for as against.
TRUST_RATIO = 4
# The first witness tells most, even one with a small say.
_GAIN = 10


def levels(amounts: Amounts, names: Iterable[str]) -> np.ndarray:
    ones = np.ones(len(amounts["standing"]))
    return np.column_stack(
        [ones if name == "base" else np.log1p(amounts[name] * (1 if name in COUNTS else _GAIN)) for name in names]
    )


def speaks(amounts: Amounts) -> np.ndarray:
    """Whether the viewer has made any statement. All others get the community's view."""
    return amounts["trusts"] + amounts["distrusts"] > 0


def chances(amounts: Amounts, calibration: Calibration | None) -> np.ndarray:
    """NaN with no fit. `amounts` may be the community's alone."""
    if not (calibration and calibration.fitted):
        return np.full(len(amounts["standing"]), np.nan)

    def by(model: dict[str, float]) -> np.ndarray:
        return expit((levels(amounts, model) * list(model.values())).sum(axis=1))

    shared = by(calibration.community)
    return np.where(speaks(amounts), by(calibration.personal), shared) if "trusts" in amounts else shared


def has_evidence(amounts: Amounts, side: str) -> np.ndarray:
    """`side` is "for" or "against"."""
    own = amounts.get(f"near {side}", 0) + amounts.get(f"wide {side}", 0)
    return amounts[f"community {side}"] + own >= LEAST_EVIDENCE


def verdicts(amounts: Amounts, chance: np.ndarray, calibration: Calibration | None) -> np.ndarray:
    backed, opposed = has_evidence(amounts, "for"), has_evidence(amounts, "against")
    if calibration and calibration.fitted:
        bad, good = chance <= calibration.avoid_at, chance >= calibration.trust_at
    else:
        pro, con = (amounts[f"community {side}"] for side in ("for", "against"))
        if "trusts" in amounts:
            own = amounts["wide for"] + amounts["wide against"] >= LEAST_EVIDENCE
            pro, con = np.where(own, amounts["wide for"], pro), np.where(own, amounts["wide against"], con)
        bad, good = con > pro, pro >= TRUST_RATIO * con
    first_that_holds = {"avoid": opposed & bad, "trust": backed & good, "caution": backed | opposed}
    return np.select(list(first_that_holds.values()), list(first_that_holds), "unknown").astype(object)
