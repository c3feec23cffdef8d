"""Anchors for a graph that names none. A ring can give itself any number of trusters, so those are never counted."""

import logging

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from trustgraph.core.errors import InputError
from trustgraph.inference.graph import SignedGraph
from trustgraph.verdicts.admission import spread_from
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import Witnesses
from trustgraph.verdicts.rounds import DISCREDITED, STOP
from trustgraph.verdicts.rules import has_real_objection

log = logging.getLogger(__name__)

_ANCHORS = 8, 20
_VOTERS, _STEPS = 15, 6
# A group this large has a claim to be the community, if it is this share of the core too.
_LEAST_GROUP, _RIVAL_SHARE = 20, 0.2
_RIVAL_ACTIVITY = 0.01
# An account is cut off if its trust meets the anchors this much less often than that of the best placed tenth.
_CUT_OFF = 0.02


class DoubtfulAnchorsError(InputError):
    """The graph has two groups that could each be the community."""


def chosen_anchors(graph: SignedGraph) -> np.ndarray:
    """Those whom most of the core reaches stand in first. The anchors are the best backed as those see it.

    They may see each other differently, so a `Judge` has the last word on who is warned of.
    """
    in_force = graph.in_force
    if not len(core := _core(in_force.trust)):
        return core
    # Anchors keep their say whatever is said of them, so a small community gets fewer.
    count, shares = int(np.clip(np.ceil(np.sqrt(len(core))), *_ANCHORS)), in_force.shares()
    stand_ins = Community(graph, _reached_by_most(shares, core)[:count])
    amounts = Witnesses.of(stand_ins, only_warnings=True).of_community(core).amounts
    fit = stand_ins.established[core] & (amounts["dispute"] < DISCREDITED / 2) & ~has_real_objection(amounts)
    backing = amounts["words for"] - amounts["words against"]
    anchors = np.sort(core[fit][np.lexsort((-amounts["standing"][fit].round(9), -backing[fit]))][:count])
    if (rivals := _cut_off(shares, core, anchors)) >= max(_LEAST_GROUP, _RIVAL_SHARE * len(core)):
        raise _doubt(len(core), rivals)
    return anchors


def refuse_if_outsiders_lead(graph: SignedGraph, anchors: np.ndarray, activity: np.ndarray) -> None:
    """A ring that is far larger than the community gets the anchors. It still lacks the community's past."""
    trust = graph.in_force.trust
    core = _core(trust)
    cut_off = core[~spread_from(trust, np.isin(np.arange(graph.size), anchors), 1)[core]]
    if len(cut_off) >= _LEAST_GROUP and activity[cut_off].sum() >= _RIVAL_ACTIVITY * activity.sum():
        raise _doubt(len(core), len(cut_off))


def _doubt(core: int, rivals: int) -> DoubtfulAnchorsError:
    return DoubtfulAnchorsError(
        f"Of the {core:,} accounts that trust each other, {rivals:,} hardly trust the rest. Either group "
        "could be fakes, so name anchors whom you know to be real: `calibrate --anchor ID`, or anchors=."
    )


def anchors_or_none(graph: SignedGraph) -> np.ndarray:
    try:
        return chosen_anchors(graph)
    except DoubtfulAnchorsError as doubt:
        log.warning("Nobody has standing. %s", doubt)
        return np.empty(0, np.int64)


def _core(trust: csr_array) -> np.ndarray:
    """The users in the largest strongly connected part, and in any other of some size."""
    if not trust.nnz:
        return np.empty(0, np.int64)
    parts = connected_components(trust, connection="strong")[1]
    sizes = np.bincount(parts)[parts]
    return np.flatnonzero(sizes >= np.clip(sizes.max(), 2, _LEAST_GROUP))


def _reached_by_most(shares: csr_array, core: np.ndarray) -> np.ndarray:
    """The core, by the median of its visits in walks from some of its members. A minority can't move a median."""
    # They are put in an order of their own first, so that the choice doesn't depend on how ids are spelled.
    near = shares.T @ np.ones(shares.shape[0])
    in_order = core[np.lexsort(np.round([shares @ near, shares.T @ near, near], 9)[:, core])]
    voters = np.random.default_rng(0).permutation(in_order)[:_VOTERS]
    arriving = np.zeros((shares.shape[0], len(voters)))
    arriving[voters, np.arange(len(voters))] = 1
    visits = np.zeros((len(core), len(voters)))
    for _ in range(_STEPS):
        arriving = (1 - STOP) * (shares.T @ arriving)
        visits += arriving[core]
    return core[np.lexsort((-visits.mean(axis=1).round(12), -np.median(visits, axis=1).round(12)))]


def _cut_off(shares: csr_array, core: np.ndarray, anchors: np.ndarray) -> int:
    meeting = np.zeros(shares.shape[0])
    for _ in range(2 * _STEPS):
        meeting[anchors] = 1
        meeting = shares @ meeting
    return int((meeting[core] < _CUT_OFF * np.quantile(meeting[core], 0.9)).sum())
