"""Reading everything, or just what the log names."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.schema.links import NO_REF, STRIKE, Links, Spans, Terms
from trustgraph.store.columns import read_links
from trustgraph.store.editing.links import read_early
from trustgraph.store.editing.spans import read_spans
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Faults, Nodes, as_read, matrix_of, read_nodes
from trustgraph.store.roles import Roles

MARKS, NOTES = ("verified", "dealt", "struck"), ("past", "early")
# The kinds of rows that go with each name in the log. Only lists need the last two.
KINDS = {"statements": (*SIGNS, *MARKS, *NOTES), "ratings": ("ratings", "events"), "inferred": ("inferred",)}
NO_ITEMS = Nodes(IdIndex([], "item"), np.empty(0, np.int64))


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


def read_rows(
    tx: Transaction, name: str, sources: list[int], everyone: bool = False, notes: bool = True, shelf: str | None = None
) -> dict[str, Links]:
    """Those of each kind that goes with a name in the log."""
    named = None if everyone else sources
    if name != "statements":
        return {kind: read_links(tx, kind, named, dated=kind != "inferred") for kind in KINDS[name]}
    rows = {kind: read_links(tx, kind, named, dated=True) for kind in (*SIGNS, "struck")}
    trust, distrust = (cast("Terms", as_read(rows[sign], sign)) for sign in SIGNS)
    terms = Terms.joined([trust, replace(distrust, value=-distrust.value)])
    terms = terms[terms.source != terms.target]
    rows |= {"verified": _pairs_in(terms[terms.verified]), "dealt": _pairs_in(terms[terms.slot != NO_REF])}
    if notes:
        rows["past"] = Spans.joined([read_spans(tx, sources, terms, shelf), Spans.of(rows["struck"], STRIKE)])
        early, refs = read_early(tx, "statements", sources)
        rows["early"] = early[refs == ""]
    return rows


def _pairs_in(terms: Terms) -> Links:
    return Links(terms.source, terms.target, np.ones(len(terms.source)), np.full(len(terms.source), np.nan))


def read_whole(tx: Transaction, lists: bool, notes: bool = False, shelf: str | None = None) -> tuple[Whole, Faults]:
    """With what can't be read among the statements. A topic that isn't the stored one has its history on a `shelf`."""
    nodes = {"user": read_nodes(tx, "user"), "item": read_nodes(tx, "item") if lists else NO_ITEMS}
    numbers, weights, times, noted, faults, others = nodes["user"].numbers.tolist(), {}, {}, {}, Faults(), Faults()
    for name in KINDS if lists else ["statements"]:
        for kind, links in read_rows(tx, name, numbers, everyone=True, notes=notes, shelf=shelf).items():
            if kind in NOTES:
                noted[kind] = links
                continue
            found = faults if kind in SIGNS else Faults() if kind in MARKS else others
            weights[kind], times[kind] = matrix_of(links, kind, nodes["user"], nodes[leads_to(kind)], found)
    others.warn()
    return Whole(nodes, weights, times, noted), faults


def signed_graph(links: Mapping[str, Links], users: Nodes, banned: np.ndarray) -> SignedGraph:
    """`links` has both signs, and any of the marks."""
    cells = {kind: matrix_of(some, kind, users, users, Faults()) for kind, some in links.items()}
    times, marks = {sign: cells[sign][1] for sign in SIGNS}, {mark: cells[mark][0] for mark in MARKS if mark in cells}
    return SignedGraph(cells["trust"][0], cells["distrust"][0], times, banned, marks=marks)
