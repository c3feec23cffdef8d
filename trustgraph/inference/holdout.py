"""Statements held out of a graph, at random or by time, to be predicted from the rest."""

from dataclasses import dataclass, replace

import numpy as np

from trustgraph.compute.sparse import keep_cells, pair_keys, row_of_cells
from trustgraph.inference.graph import SIGNS, SignedGraph


@dataclass(frozen=True, eq=False)
class Statements:
    """One row for each pair, ordered by source. A pair with both signs counts as distrusted, and has its later time."""

    sources: np.ndarray
    targets: np.ndarray
    trusted: np.ndarray
    times: np.ndarray

    @classmethod
    def of(cls, graph: SignedGraph) -> "Statements":
        keys = [_keys(graph, sign) for sign in SIGNS]
        pairs, rows = np.unique(np.concatenate(keys), return_inverse=True)
        times = np.full(len(pairs), np.nan)
        np.fmax.at(times, rows, np.concatenate([graph.times_of(sign) for sign in SIGNS]))
        return cls(pairs >> 32, pairs % 2**32, ~np.isin(pairs, keys[1]), times)

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, which: np.ndarray) -> "Statements":
        return Statements(*(column[which] for column in vars(self).values()))


def without(graph: SignedGraph, held: Statements) -> SignedGraph:
    keys = pair_keys(held.sources, held.targets)
    trust, distrust = (keep_cells(getattr(graph, sign), ~np.isin(_keys(graph, sign), keys)) for sign in SIGNS)
    return replace(graph, trust=trust, distrust=distrust)


def hide(graph: SignedGraph, share: float, rng: np.random.Generator) -> tuple[SignedGraph, Statements]:
    """The graph without a random share of its pairs, and those pairs."""
    everything = Statements.of(graph)
    hidden = everything[np.sort(rng.permutation(len(everything))[: max(round(share * len(everything)), 1)])]
    return without(graph, hidden), hidden


def before(graph: SignedGraph, time: float) -> SignedGraph:
    """The statements made before a time. Undated ones count as the oldest."""
    trust, distrust = (keep_cells(getattr(graph, sign), ~(graph.times_of(sign) >= time)) for sign in SIGNS)
    return replace(graph, trust=trust, distrust=distrust)


def _keys(graph: SignedGraph, sign: str) -> np.ndarray:
    side = getattr(graph, sign)
    return pair_keys(row_of_cells(side), side.indices)
