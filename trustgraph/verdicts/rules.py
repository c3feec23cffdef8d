"""From evidence to a chance, and to a word. The chance never starts a warning."""

import numpy as np
from scipy.special import expit

from trustgraph.reports.calibration import GROUNDS, Calibration
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import Amounts, Witnesses
from trustgraph.verdicts.rounds import BENEFIT_OF_DOUBT, DISCREDITED

# A real objection has this say. Against so much backing, it also takes several objectors, and a friend among them or
# this share of what is said, in all or lately. Else nearly every popular account would be warned of.
REAL_OBJECTION, WELL_BACKED, REAL_SHARE = 0.25, 5, 0.05
LEAST_EARNED = SEVERAL = 0.5
# Against more praise than objections, `avoid` takes so many voices. Colluders' budgets pay for few such crowds.
CROWD = 3
WARNINGS = ("caution", "avoid")
WORST_FIRST = ("avoid", "caution", "unknown", "trust")
# The first witness tells most, even one with a small say.
_GAIN = 100


def level(amounts: Amounts, name: str) -> np.ndarray:
    """One kind of evidence, as it enters a fit."""
    return np.ones(len(amounts["standing"])) if name == "base" else np.log1p(_GAIN * amounts[name])


def chances(amounts: Amounts, calibration: Calibration | None) -> np.ndarray:
    """NaN with no fit. A viewer's own fit needs a viewer's evidence, and a viewer who has made some statement."""
    if not (calibration and calibration.fitted):
        return np.full(len(amounts["standing"]), np.nan)

    def by(model: dict[str, float]) -> np.ndarray:
        return expit(sum(factor * level(amounts, name) for name, factor in model.items() if factor or name == "base"))

    if "friends for" not in amounts:
        return by(calibration.community)
    own = by(calibration.personal)
    return np.where(amounts["speaks"], own, by(calibration.community)) if "speaks" in amounts else own


def has_several_objectors(amounts: Amounts) -> np.ndarray:
    """Half a voice objects even without the largest witness, or introducer with its borrowers."""
    return (amounts["words against"] - amounts["largest against"]).round(9) >= SEVERAL


def has_real_objection(amounts: Amounts) -> np.ndarray:
    notable = amounts.get("friends against", 0) >= REAL_OBJECTION
    for kind in ("words", "community lately"):
        against = amounts[f"{kind} against"]
        notable |= against >= REAL_SHARE * (against + amounts[f"{kind} for"] + BENEFIT_OF_DOUBT)
    outweighed = (amounts["words for"] >= WELL_BACKED) & ~(notable & has_several_objectors(amounts))
    return (amounts["words against"] >= REAL_OBJECTION) & ~outweighed


def grounds(amounts: Amounts) -> dict[str, np.ndarray]:
    """What could make `avoid` of a real objection. At most one holds."""
    several, against = has_several_objectors(amounts), amounts["words against"]
    prevail = against > amounts["words for"]
    return dict(zip(GROUNDS, (prevail & ~several, prevail & several, ~prevail & (against >= CROWD)), strict=True))


def verdicts(amounts: Amounts, chance: np.ndarray, calibration: Calibration | None) -> np.ndarray:
    held, opposed = grounds(amounts), has_real_objection(amounts)
    if calibration and calibration.fitted:
        likely_bad = np.any([holds & (chance < calibration.avoid_at[name]) for name, holds in held.items()], axis=0)
    else:
        likely_bad = held["one"] | held["several"] | (held["crowd"] & (amounts["dispute"] >= DISCREDITED))
    backed = (amounts["earned for"] >= LEAST_EARNED) | (amounts["is_anchor"] > 0)
    backed |= (amounts["is_introducer"] > 0) & (amounts["heard for"] > 0)
    first_that_holds = {
        "avoid": opposed & likely_bad,
        "caution": opposed,
        "trust": backed & ~(chance < 0.5) & (amounts.get("distrusts the viewer", 0) == 0),
    }
    return first_word(first_that_holds, "unknown")


def first_word(conditions: dict[str, np.ndarray], otherwise: str) -> np.ndarray:
    """Chosen by number, as making a string for each of a whole graph's users is slow."""
    words = np.array([*conditions, otherwise], object)
    return words[np.select(list(conditions.values()), range(len(conditions)), len(conditions))]


def are_silenced(witnesses: Witnesses, users: np.ndarray, calibration: Calibration | None) -> np.ndarray:
    """Whoever is `avoid` on the word of several. A much-praised cheat would else keep part of his say."""
    amounts = witnesses.of_community(users).amounts
    return (verdicts(amounts, chances(amounts, calibration), calibration) == "avoid") & has_several_objectors(amounts)


def after_silencing(community: Community, calibration: Calibration | None) -> Community:
    doubted = np.flatnonzero((community.most_against() > SEVERAL) & (community.credibility > 0))
    return community.silencing(doubted[are_silenced(Witnesses.of(community, True), doubted, calibration)])
