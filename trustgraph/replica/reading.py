"""Reading everything, or just what the log names."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.store.columns import Links, read_links
from trustgraph.store.editing.history import read_spans
from trustgraph.store.editing.links import read_early
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Faults, Nodes, matrix_of, read_nodes
from trustgraph.store.roles import Roles

# The kinds of rows that go with each name in the log. Only lists need the last two.
KINDS = {"statements": (*SIGNS, "past", "early"), "ratings": ("ratings", "events"), "inferred": ("inferred",)}
NOTES = ("past", "early")


@dataclass(frozen=True, eq=False)
class Whole:
    """Everything, by position. `nodes` has users and items, and the rest goes by kind. Notes stay lists of links."""

    nodes: Mapping[str, Nodes]
    weights: Mapping[str, csr_array]
    times: Mapping[str, csr_array]
    notes: Mapping[str, Links]

    def __post_init__(self) -> None:
        for nodes in self.nodes.values():
            nodes.prepare_for_threads()


@dataclass(frozen=True, eq=False)
class Reading:
    """By kind, all the `rows` of some `sources`. `nodes` has the users and items among the node numbers `asked` for."""

    sources: Mapping[str, np.ndarray] = field(default_factory=dict)
    rows: Mapping[str, Links] = field(default_factory=dict)
    asked: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    nodes: Mapping[str, Nodes] = field(default_factory=dict)
    roles: Roles | None = None


def leads_to(kind: str) -> str:
    return "item" if kind in KINDS["ratings"] else "user"


def read_rows(tx: Transaction, kind: str, sources: list[int], everyone: bool = False) -> Links:
    if kind in NOTES:
        return read_spans(tx, sources) if kind == "past" else read_early(tx, "statements", sources)
    return read_links(tx, kind, None if everyone else sources, dated=kind != "inferred")


def read_whole(tx: Transaction, lists: bool, notes: tuple[str, ...] = ()) -> tuple[Whole, Faults]:
    """With what can't be read among the statements."""
    no_items = Nodes(IdIndex([], "item"), np.empty(0, np.int64))
    nodes = {"user": read_nodes(tx, "user"), "item": read_nodes(tx, "item") if lists else no_items}
    numbers, weights, times, faults, others = nodes["user"].numbers.tolist(), {}, {}, Faults(), Faults()
    for kind in (*SIGNS, *KINDS["ratings"], *KINDS["inferred"]) if lists else SIGNS:
        links, ends = read_rows(tx, kind, numbers, everyone=True), (nodes["user"], nodes[leads_to(kind)])
        weights[kind], times[kind] = matrix_of(links, kind, *ends, faults if kind in SIGNS else others)
    others.warn()
    return Whole(nodes, weights, times, {kind: read_rows(tx, kind, numbers) for kind in notes}), faults


def signed_graph(links: Mapping[str, Links], users: Nodes, banned: np.ndarray, faults: Faults) -> SignedGraph:
    weights, times = zip(*(matrix_of(links[sign], sign, users, users, faults) for sign in SIGNS), strict=True)
    return SignedGraph(weights[0], weights[1], dict(zip(SIGNS, times, strict=True)), banned)
