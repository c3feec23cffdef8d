"""Inference by walks: Eq. 7 of Rafailidis and Crestani, pruned, capped and kept away from foes.

    p_t        = p_{t-1} T                                t = 1 … max_hops − 1
    weight     = Σ_t ξ (1−ξ)^(t−1) p_t min(A, cap)
    opposition = Σ_t ξ (1−ξ)^(t−1) p_t min(D, cap)

A source costs one visit to each edge of each user that it expands.
"""

import sys
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_cells
from trustgraph.inference.graph import Evidence, InferredEdges, SignedGraph
from trustgraph.inference.paths import strongest_paths
from trustgraph.inference.slack import LEAST_TOTAL, SLACK
from trustgraph.schema.settings import InferenceSettings

# More groups of changed users find fewer sources to redo, and each takes a walk of its own.
_GROUPS = 16
# Of the least mass that expands a user.
_FAINT = 0.02
StepBack = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Walk:
    """The `Method` that sums walks."""

    def __init__(self, graph: SignedGraph, settings: InferenceSettings) -> None:
        self.graph = graph
        self.settings = settings
        self.max_hops = settings.max_hops
        survival = (1 - settings.stop_probability) ** np.arange(settings.max_hops - 1)
        self._gains = settings.stop_probability * survival
        # The least mass at which each step expands a user. Step 1 expands every friend.
        self._floors = np.maximum(settings.precision * (1 - SLACK) / survival, sys.float_info.min)
        self._floors[0] = sys.float_info.min
        self._totals = graph.totals

    def edges(self, sources: np.ndarray) -> InferredEdges:
        sources = sources.astype(np.int32)
        counts, *columns = self._top_edges(sources)
        return InferredEdges(np.repeat(sources, counts), *columns)

    def pairs(self, sources: np.ndarray, targets: np.ndarray) -> InferredEdges:
        sources, targets = sources.astype(np.int32), targets.astype(np.int32)
        return InferredEdges(sources, targets, *self._run("pair_values", sources, targets))

    def evidence(self, source: int, target: int, paths: int) -> Evidence:
        expanded, masses, ends = self._expansions(source)
        expanded = expanded.astype(np.int64)
        visits = np.bincount(expanded, masses * np.repeat(self._gains, np.diff(ends)), minlength=self.graph.size)
        backing, blame = self._last_edges(source, target)
        steps = [expanded[start:stop] for start, stop in pairwise(ends)]
        return Evidence(
            vouchers=_strongest_first(visits * backing),
            objectors=_strongest_first(visits * blame),
            paths=strongest_paths(self._transitions, source, steps, self._gains, backing, target, paths),
        )

    def expanded(self, source: int) -> np.ndarray:
        return np.unique(self._expansions(source)[0])

    def halted(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return sources[:0], sources[:0]

    def reach(self, users: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return self.reach_by(self.step_back, self.graph.size, users, shares)

    def reach_by(self, step_back: StepBack, size: int, users: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Old and new walks agree until they first expand a changed user, so the new graph is all that is needed.

        Walks that run backwards from a group of users find the mass that arrives at them. Leaving out the faint
        masses keeps that near the group, and understates the next step's by no more than they are.
        """
        impact, order = np.zeros(size), np.argsort(shares)
        faint = _FAINT * self._floors[1:].min(initial=1)
        for group in np.array_split(order, min(len(users), _GROUPS)) if len(users) else ():
            near, masses, share = users[group], np.ones(len(group)), shares[group].max()
            for step, (gain, floor) in enumerate(zip(self._gains, self._floors, strict=True)):
                arriving, least = step_back(near, masses), floor * (1 - SLACK) - step * faint
                near = np.flatnonzero(arriving >= min(faint, least))
                masses = arriving[near]
                expanding = masses >= least
                impact[near[expanding]] += np.maximum(gain * share * masses[expanding], sys.float_info.min)
        impact[users] += np.maximum(shares, sys.float_info.min)
        return impact

    def step_back(self, users: np.ndarray, masses: np.ndarray) -> np.ndarray:
        """For everyone, their shares of trust in these users, times those users' masses."""
        return self._trusted_by[users].T @ masses

    def cypher_parameters(self) -> dict[str, Any]:
        return {"least_total": LEAST_TOTAL}

    def _top_edges(self, sources: np.ndarray) -> tuple[np.ndarray, ...]:
        return self._run("top_edges", sources, self.settings.top_k, self.settings.min_weight)

    def _expansions(self, source: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._run("expansions", int(source))

    def _run(self, name: str, *arguments: Any) -> Any:
        from trustgraph.compute.kernels import run
        from trustgraph.inference import walk_kernel

        return run(getattr(walk_kernel, name), *self._arrays, *arguments)

    def _last_edges(self, source: int, target: int) -> tuple[np.ndarray, np.ndarray]:
        """What a visit to each user adds to the target's weight, and to their opposition."""
        cap = row_cells(self.graph.trust, source)[1].max(initial=0) if self.settings.capped else np.inf
        trust, distrust = (side[:, [target]].toarray().ravel() for side in (self.graph.trust, self.graph.distrust))
        return np.minimum(trust, cap), np.minimum(distrust, cap)

    @cached_property
    def _transitions(self) -> csr_array:
        return self.graph.shares()

    @cached_property
    def _trusted_by(self) -> csr_array:
        return self.graph.shares().T.tocsr()

    @cached_property
    def _arrays(self) -> tuple[Any, Any, Any]:
        trust, sources = self.graph.trust, self.graph.sources()
        uniform = np.zeros(self.graph.size)
        least, most = (extreme.reduceat(trust.data, trust.indptr[sources]) for extreme in (np.minimum, np.maximum))
        uniform[sources] = np.where(least == most, most, 0)
        rules = (self._gains, self._floors, self.settings.capped, self.settings.through_distrusted)
        return (*_unsigned(trust), self._totals, uniform), _unsigned(self.graph.foes), rules


def _unsigned(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data.astype(np.float64)


def _strongest_first(contributions: np.ndarray) -> list[tuple[int, float]]:
    users = np.flatnonzero(contributions)
    return [(int(user), float(contributions[user])) for user in users[np.argsort(-contributions[users], kind="stable")]]
