"""Whose ratings are heard. Raters have voices as in verdicts, and what they lack of a full one shares a budget."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, keep_cells, row_of_cells, with_values
from trustgraph.core.dates import DAY, is_dated
from trustgraph.inference.graph import SignedGraph
from trustgraph.models.history import seen, seen_at
from trustgraph.models.products import product_at
from trustgraph.schema.matrices import Matrices
from trustgraph.verdicts.admission import CREDIBLE
from trustgraph.verdicts.anchors import DoubtfulAnchorsError, chosen_anchors, refuse_if_outsiders_lead
from trustgraph.verdicts.community import Community

# With fewer established raters, a budget would leave nobody to learn from.
LEAST_ESTABLISHED = 20
STRICTEST, BUDGETS = 0.5, (1.0, 4.0, 16.0)
# A looser budget is taken from each of these shares of the established raters' likes that no other of them shares.
_LONE_LIKES = (0.22, 0.25)
# With fewer established raters, the least budget would leave too few tastes.
_MANY_RATERS = 200
NEW = 90 * DAY


@dataclass(frozen=True, eq=False)
class Raters:
    """All but the `budget` goes by user. A budget of None hears everyone alike who isn't banned.

    Introducers and the vetted have an `own_voice`, and `loans` has what others borrow from each introducer. Whoever
    isn't `seasoned` is a newcomer.
    """

    established: np.ndarray
    banned: np.ndarray
    budget: float | None
    own_voice: np.ndarray
    loans: csr_array
    seasoned: np.ndarray
    is_anchor: np.ndarray

    @classmethod
    def of(cls, data: Matrices, must_be_sure: bool) -> "Raters":
        """With no budget yet. As in verdicts, anchors are chosen from the graph unless it has some.

        If it `must_be_sure`, a graph that could be read in two ways raises a question. Else nobody is established.
        """
        graph = SignedGraph.of(data)
        community = Community(graph, _anchors(data, graph, must_be_sure))
        voices, credibility, size = community.voices, community.credibility, graph.size
        borrowers, lent = row_of_cells(voices.lenders), voices.lenders
        return cls(
            community.established & (credibility >= CREDIBLE),
            np.isin(np.arange(size), graph.banned),
            None,
            (credibility * voices.has_own_voice).astype(np.float32),
            csr_from(
                borrowers, voices.seated[lent.indices], lent.data * credibility[borrowers], (size, size), np.float32
            ),
            np.ones(size, bool),
            community.is_anchor,
        )

    def count_among(self, data: Matrices) -> int:
        """How many established users have rated or used anything."""
        return int((self.established & (np.diff(seen(data).indptr) > 0)).sum())

    def within(self, budget: float | None) -> "Raters":
        return replace(self, budget=budget)

    def seasoned_by(self, data: Matrices) -> "Raters":
        """Seasoned are those with a pair from over 90 days before the present or, in undated data, with any."""
        pairs, times = seen(data), seen_at(data)
        if not is_dated(times):
            return replace(self, seasoned=np.diff(pairs.indptr) > 0)
        first, last = np.full((2, pairs.shape[0]), np.nan)
        np.fmin.at(first, row_of_cells(pairs), times)
        np.fmax.at(last, row_of_cells(pairs), times)
        return replace(self, seasoned=first < present_of(last[self.established & ~np.isnan(last)]) - NEW)

    def needed_budget(self, liking: csr_array) -> float:
        """The least, unless the established say too little to go by. Nobody else has a part in this choice."""
        is_theirs = self.established[raters := row_of_cells(liking)]
        likes = liking.indices[is_theirs & (liking.data >= 1)]
        lone = (np.bincount(likes) == 1).sum() / max(len(likes), 1)
        return BUDGETS[max(int(np.searchsorted(_LONE_LIKES, lone)), len(np.unique(raters[is_theirs])) < _MANY_RATERS)]

    @property
    def voices(self) -> np.ndarray:
        """Each user's, on an item that no other borrower of the same lenders has rated."""
        return np.minimum(self.own_voice + self.loans @ ~self.banned, 1) * ~self.banned

    def voiced(self, pairs: csr_array, amounts: np.ndarray) -> np.ndarray:
        """What each cell's rater has a voice for. On an item, one introducer's borrowers share one voice."""
        raters, size = row_of_cells(pairs), len(self.banned)
        loans = keep_cells(self.loans, ~self.banned[self.loans.indices]).astype(np.float32)
        voice = (self.own_voice + loans @ np.ones(size, np.float32))[raters]
        load = loans.T.tocsr() @ with_values(pairs, amounts, np.float32)
        load.sort_indices()
        if (excess := keep_cells(load, load.data > 1)).nnz:
            cut = with_values(excess, 1 - 1 / excess.data, np.float32)
            voice -= product_at(loans, cut, raters, pairs.indices)
        return amounts * np.clip(voice, 0, 1)

    def heard(self, pairs: csr_array, amounts: np.ndarray | float = 1.0, allowance: float | None = None) -> np.ndarray:
        """What is heard of an amount for each cell of users × items.

        For each item, what seasoned raters lack of a voice counts for at most budget × the voiced amount, plus an
        `allowance`. That lets a new item be heard of at all, and by default is the budget, or 1 if that is more.
        Newcomers likewise share the strictest budget.
        """
        raters, items = row_of_cells(pairs), pairs.indices
        amounts = amounts * ~self.banned[raters]
        if self.budget is None:
            return amounts
        voiced = self.voiced(pairs, amounts)
        voices, lacking, seasoned = np.bincount(items, voiced, pairs.shape[1]), amounts - voiced, self.seasoned[raters]
        of_seasoned = within_budget(
            items, lacking * seasoned, (allowance or max(self.budget, 1)) + self.budget * voices
        )
        strictest = 1 + min(self.budget, STRICTEST) * voices
        return voiced + of_seasoned + within_budget(items, lacking * ~seasoned, strictest)


def within_budget(items: np.ndarray, amounts: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The amounts, scaled down wherever they add up to more than their item allows."""
    return (
        amounts * (allowed / np.maximum(np.bincount(items, amounts, len(allowed)), np.maximum(allowed, 1e-30)))[items]
    )


def present_of(latest: np.ndarray, quorum: int = LEAST_ESTABLISHED) -> float:
    """The latest time since which so many of these users have been active, or half of them."""
    return float(np.sort(latest)[-min(quorum, (len(latest) + 1) // 2)]) if len(latest) else np.inf


def _anchors(data: Matrices, graph: SignedGraph, must_be_sure: bool) -> np.ndarray:
    if data.anchors:
        return np.sort(data.users.positions(data.anchors))
    try:
        anchors = chosen_anchors(graph)
        refuse_if_outsiders_lead(graph, anchors, np.diff(seen(data).indptr))
    except DoubtfulAnchorsError:
        if must_be_sure:
            raise
        return np.empty(0, np.int64)
    return anchors
