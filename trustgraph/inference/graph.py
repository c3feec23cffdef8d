"""What every method of inference reads and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, keep_cells, moved, row_of_cells, values_at, with_values
from trustgraph.core.dates import DAY
from trustgraph.schema.edges import InferredEdges
from trustgraph.schema.matrices import Matrices

SIGNS = ("trust", "distrust")
ROLES = ("banned", "vetted", "introducers")
# No statement fades to nothing, so one's own distrust blocks for ever.
MOST_HALVINGS = 100


@dataclass(frozen=True, eq=False)
class SignedGraph:
    """Statements as n × n CSR arrays of positive weights, with no diagonal. Positions follow the order of ids.

    `times` is as in `Matrices`, and `banned`, `vetted` and `introducers` hold positions. `dropped` is the trust that
    each user gave to banned ones, once `in_force` has taken those statements out, and `struck` then has the objections
    that it took out for a strike. `marks` is as in `Matrices`.
    """

    trust: csr_array
    distrust: csr_array
    times: Mapping[str, csr_array] = field(default_factory=dict)
    banned: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    vetted: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    introducers: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    dropped: np.ndarray | float = 0.0
    marks: Mapping[str, csr_array] = field(default_factory=dict)
    struck: csr_array | None = None

    @classmethod
    def of(cls, data: Matrices) -> "SignedGraph":
        roles = (np.sort(data.users.positions(getattr(data, role))) for role in ROLES)
        times = {sign: data.times[sign] for sign in SIGNS if sign in data.times}
        return cls(data.trust, data.distrust, times, *roles, marks=data.marks)  # type: ignore[arg-type, misc]

    def times_of(self, sign: str) -> np.ndarray:
        """The time of each stored cell of "trust" or "distrust", or NaN."""
        return values_at(self.times.get(sign), getattr(self, sign))

    def marked(self, mark: str, sign: str) -> np.ndarray:
        """A mask of the stored cells of one sign whose pairs have this mark."""
        marks, side = self.marks.get(mark), getattr(self, sign)
        return np.zeros(side.nnz, bool) if marks is None or not marks.nnz else ~np.isnan(values_at(marks, side))

    @cached_property
    def foes(self) -> csr_array:
        """The distrust, and with the weight 0 what is struck. That still stands for its speaker alone."""
        if self.struck is None:
            return self.distrust
        live, struck = self.distrust, self.struck
        ends = np.append(row_of_cells(live), row_of_cells(struck)), np.append(live.indices, struck.indices)
        return csr_from(*ends, np.append(live.data, np.zeros(struck.nnz)), live.shape)

    def faded(self, half_life: float) -> "SignedGraph":
        """Each weight halved for every `half_life` days by which it is older than its speaker's newest statement.

        So nothing depends on the clock. An undated statement is as old as its speaker's oldest.
        """
        if not half_life:
            return self
        sides = [(getattr(self, sign), self.times_of(sign)) for sign in SIGNS]
        newest, oldest = np.full((2, self.size), np.nan)
        for side, times in sides:
            np.fmax.at(newest, row_of_cells(side), times)
            np.fmin.at(oldest, row_of_cells(side), times)

        def fade(side: csr_array, times: np.ndarray) -> csr_array:
            rows = row_of_cells(side)
            age = np.nan_to_num(newest[rows] - np.where(np.isnan(times), oldest[rows], times))
            halvings = np.minimum(age / DAY, MOST_HALVINGS * half_life) / half_life
            return with_values(side, np.maximum(side.data * 0.5**halvings, np.finfo(float).tiny))

        return replace(self, trust=fade(*sides[0]), distrust=fade(*sides[1]))

    def renumbered(self, places: np.ndarray, size: int | None = None) -> "SignedGraph":
        """With each user at another position, among `size` users."""
        shape = (size or self.size,) * 2
        sides = [moved(getattr(self, sign), places, places, shape) for sign in SIGNS]
        times, marks = (
            {name: moved(cells, places, places, shape) for name, cells in some.items()}
            for some in (self.times, self.marks)
        )
        roles = {role: np.sort(places[getattr(self, role)]) for role in ROLES}
        return SignedGraph(sides[0], sides[1], times, **roles, marks=marks)

    @property
    def in_force(self) -> "SignedGraph":
        """Without what is struck, what banned users say, or the trust in them. That trust is lost to others too."""
        graph = self
        if len(self.banned):
            free = ~np.isin(np.arange(self.size), self.banned)
            trust = keep_cells(self.trust, free[row_of_cells(self.trust)] & free[self.trust.indices])
            distrust = keep_cells(self.distrust, free[row_of_cells(self.distrust)])
            roles: dict[str, Any] = {role: np.setdiff1d(getattr(self, role), self.banned) for role in ROLES}
            graph = replace(self, trust=trust, distrust=distrust, **roles, dropped=(self.trust @ ~free) * free)
        if (struck := graph.marked("struck", "distrust")).any():
            return replace(
                graph, distrust=keep_cells(graph.distrust, ~struck), struck=keep_cells(graph.distrust, struck)
            )
        return graph

    @cached_property
    def totals(self) -> np.ndarray:
        """All the trust that each user gave."""
        return self.trust.sum(axis=1) + self.dropped

    def shares(self) -> csr_array:
        """Each trust statement's share of all that its speaker gave."""
        return with_values(self.trust, self.trust.data / np.repeat(self.totals, np.diff(self.trust.indptr)))

    @property
    def size(self) -> int:
        return int(self.trust.shape[0])

    @property
    def statements(self) -> int:
        """A pair counts once for each sign."""
        return int(self.trust.nnz + self.distrust.nnz)

    def sources(self) -> np.ndarray:
        """The users who trust somebody: nobody else can get an inferred edge."""
        return np.flatnonzero(np.diff(self.trust.indptr))


@dataclass(frozen=True, eq=False)
class Amendment:
    """New statements for some users of a larger graph, which then has `size` users.

    `graph` holds all that its ascending `speakers` now say, and nothing else. `places` has the position in the larger
    graph for each of its users.
    """

    graph: SignedGraph
    speakers: np.ndarray
    places: np.ndarray
    size: int

    def emptying(self, places: np.ndarray) -> "Amendment":
        """The users at these other places say nothing, and have no role."""
        if not len(places):
            return self
        size, more = self.graph.size, np.arange(len(places))
        graph = self.graph.renumbered(np.arange(size), size + len(places))
        return Amendment(graph, np.append(self.speakers, size + more), np.append(self.places, places), self.size)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What lies behind one pair's weight and opposition. Each list is strongest first, with ties by position.

    `quota` is the sponsor whose want of room kept the target out, if one did, and that room.
    """

    vouchers: list[tuple[int, float]]
    objectors: list[tuple[int, float]]
    paths: list[tuple[list[int], float]]
    quota: tuple[int, int] | None = None


class Inferring(Protocol):
    """What a refresh needs of a method."""

    max_hops: int

    def edges(self, sources: np.ndarray) -> InferredEdges:
        """The edges that these sources keep, in the order of `sources`, and best first within each."""

    def reach(self, users: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """By source, about how much of its trust moves when these shares of some users' statements change.

        It is positive for every source whose edges can depend on those users' statements.
        """


class Method(Inferring, Protocol):
    """A way to infer trust, made from a `SignedGraph` and `InferenceSettings`. Threads may share one."""

    def pairs(self, sources: np.ndarray, targets: np.ndarray) -> InferredEdges:
        """Weight, hops and opposition of each pair, before any filter or cut; 0 where there is none.

        Pairs with the same source should stand together, as each run of them costs one search.
        """

    def evidence(self, source: int, target: int, paths: int) -> Evidence:
        """Who vouches for the target and who objects, and at most `paths` of the strongest paths."""

    def cypher_parameters(self) -> dict[str, Any]:
        """What this method's Cypher needs to know besides the settings."""

    def expanded(self, source: int) -> np.ndarray:
        """The users whose statements the source's edges rest on, besides its own."""

    def halted(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a source and a user who passes none of its trust on, because its circle opposes that user."""


def affected(method: Method, changed: np.ndarray) -> np.ndarray:
    """A mask over users that covers every source whose edges can depend on the masked users' statements."""
    return method.reach(np.flatnonzero(changed), np.ones(np.count_nonzero(changed))) > 0


def visit_bounds(graph: SignedGraph, max_hops: int) -> np.ndarray:
    """For each source, the most edges that a search can visit: at each hop, every path, or else every edge."""
    pattern = with_values(graph.trust, 1)
    paths = np.diff(pattern.indptr).astype(np.float64)
    visits = paths.copy()
    for _ in range(max_hops - 1):
        paths = np.minimum(pattern @ paths, pattern.nnz)
        visits += paths
    return visits.astype(np.int64)
