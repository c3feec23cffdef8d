"""From evidence to a chance, and to a word. The chance only ever chooses between two warnings."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts.community import BENEFIT_OF_DOUBT, DISCREDITED, Community
from trustgraph.verdicts.evidence import Amounts, Witnesses

# A real objection has this say. Against so much backing, it also takes several objectors, and a friend among them or
# this share of what is said, in all or lately. Else nearly every popular account would be warned of.
REAL_OBJECTION, WELL_BACKED, REAL_SHARE = 0.25, 5, 0.05
LEAST_BACKING, LEAST_STANDING = 0.5, 0.25
WARNINGS = ("caution", "avoid")
# The first witness tells most, even one with a small say.
_GAIN = 100


def levels(amounts: Amounts, names: Iterable[str]) -> np.ndarray:
    """A column of ones for "base", and then one for each name."""
    return np.column_stack(
        [np.ones(len(amounts["standing"])), np.log1p(np.array([amounts[n] for n in names]).T * _GAIN)]
    )


def chances(amounts: Amounts, calibration: Calibration | None, personal: bool = True) -> np.ndarray:
    """NaN with no fit. A viewer's own fit needs a viewer's evidence, and a viewer who has made some statement."""
    if not (calibration and calibration.fitted):
        return np.full(len(amounts["standing"]), np.nan)

    def by(model: dict[str, float]) -> np.ndarray:
        return expit((levels(amounts, list(model)[1:]) * list(model.values())).sum(axis=1))

    if not personal or "friends for" not in amounts:
        return by(calibration.community)
    own = by(calibration.personal)
    return np.where(amounts["speaks"], own, by(calibration.community)) if "speaks" in amounts else own


def has_several_objectors(amounts: Amounts) -> np.ndarray:
    """Established ones, who would have a real objection even without the weightiest of them."""
    return amounts["backing against"] - amounts["largest against"] >= REAL_OBJECTION


def has_real_objection(amounts: Amounts) -> np.ndarray:
    notable = amounts.get("friends against", 0) >= REAL_OBJECTION
    for kind in ("words", "community lately"):
        against = amounts[f"{kind} against"]
        notable |= against >= REAL_SHARE * (against + amounts[f"{kind} for"] + BENEFIT_OF_DOUBT)
    outweighed = (amounts["backing for"] >= WELL_BACKED) & ~(notable & has_several_objectors(amounts))
    return (amounts["words against"] >= REAL_OBJECTION) & ~outweighed


def verdicts(amounts: Amounts, chance: np.ndarray, calibration: Calibration | None) -> np.ndarray:
    likely_bad = amounts["words against"] > amounts["words for"]
    if calibration and calibration.fitted:
        # A lone objector who is outvoted needs the odds on their side.
        likely_bad = (likely_bad | has_several_objectors(amounts) | (chance <= 0.5)) & (chance <= calibration.avoid_at)
    opposed = has_real_objection(amounts)
    known = (amounts["standing"] >= LEAST_STANDING) | (amounts["assured for"] >= LEAST_BACKING)
    backed = (known & (amounts["backing for"] >= LEAST_BACKING)) | (amounts["anchor"] > 0)
    first_that_holds = {
        "avoid": opposed & (likely_bad | (amounts["dispute"] >= DISCREDITED)),
        "caution": opposed,
        "trust": backed & (amounts.get("distrusts the viewer", 0) == 0),
    }
    return np.select(list(first_that_holds.values()), list(first_that_holds), "unknown").astype(object)


def second_pass(community: Community, calibration: Calibration | None) -> Community:
    """Silence whoever is `avoid` on the word of several. A much-praised cheat would else keep part of his say."""
    objectors = np.bincount(community.graph.distrust.indices, minlength=community.graph.size)
    doubted = np.flatnonzero((objectors > 1) & (community.credibility > 0))
    amounts = Witnesses(community).of_community(doubted).amounts
    avoided = verdicts(amounts, chances(amounts, calibration), calibration) == "avoid"
    return community.silencing(doubted[avoided & has_several_objectors(amounts)])
