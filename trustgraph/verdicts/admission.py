"""Who is established, and who is an introducer. Both spread from the anchors, along the trust of those who are in."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.reports.calibration import FEW_ANCHORS, LEAST_QUORUM

# So many established accounts establish another.
VOUCHERS = 2
# Without this floor, a few dozen small trusts would make introducers of a handful of fakes.
LEAST_STANDING = 0.25
_LARGEST_QUORUM, _ENOUGH_INTRODUCERS = 8, 100


def established(trust: csr_array, is_anchor: np.ndarray, is_vetted: np.ndarray, is_credible: np.ndarray) -> np.ndarray:
    anyone = np.ones(len(is_anchor), bool)
    return _spread(trust, is_anchor | is_vetted, anyone, _votes(is_anchor, is_credible, VOUCHERS), VOUCHERS)


def introducers(
    trust: csr_array, is_anchor: np.ndarray, is_eligible: np.ndarray, kept: np.ndarray, quorum: int | None
) -> tuple[np.ndarray, int]:
    """Who they are, and the quorum. The `kept` need no quorum, so that losing a few doesn't unravel the rest.

    With no `quorum`, it is the largest at which the anchors alone bring in enough. Fakes can't lower that.
    """
    is_eligible, seeds = is_eligible | is_anchor, is_anchor.copy()
    if quorum:
        seeds[kept] = is_eligible[kept]
    # Else one fake who has earned a quorum would help the next in. A small community must go on growing, though.
    may_vote = seeds if quorum and quorum > LEAST_QUORUM else is_eligible
    for needed in [quorum] if quorum else range(_LARGEST_QUORUM, LEAST_QUORUM - 1, -1):
        admitted = _spread(trust, seeds, is_eligible, _votes(is_anchor, may_vote, needed), needed)
        if admitted.sum() >= _ENOUGH_INTRODUCERS:
            break
    return admitted, needed


def spread_from(trust: csr_array, seeds: np.ndarray, needed: int) -> np.ndarray:
    """The seeds, and in turn all whom so many of those who are in trust."""
    anyone = np.ones(len(seeds), bool)
    return _spread(trust, seeds, anyone, anyone.astype(np.int64), needed)


def _votes(is_anchor: np.ndarray, may_vote: np.ndarray, needed: int) -> np.ndarray:
    return np.where(is_anchor & (is_anchor.sum() < FEW_ANCHORS), needed, may_vote)


def _spread(trust: csr_array, seeds: np.ndarray, eligible: np.ndarray, votes: np.ndarray, needed: int) -> np.ndarray:
    from trustgraph.compute.kernels import run
    from trustgraph.verdicts.voices_kernel import spread

    return run(
        spread,
        trust.indptr.astype(np.int64),
        trust.indices.astype(np.int32, copy=False),
        seeds,
        eligible,
        votes,
        needed,
    )
