"""The graph, or some users' neighbourhoods, as sparse matrices. It only reads."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.ids import Id, as_ids
from trustgraph.core.matrices import Matrices
from trustgraph.core.progress import task
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.store.columns import Links, read_links
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Faults, Nodes, find_users, matrix_of, read_nodes
from trustgraph.store.roles import read_banned, read_vetted
from trustgraph.store.state import Store

_TO_USERS, _TO_ITEMS = ("trust", "distrust", "inferred"), ("ratings", "events")


def matrices(store: Store, users: Id | Iterable[Any] | None = None) -> Matrices:
    with task("Reading matrices"):
        if users is None:
            return replace(store.ask(_whole), settings=store.settings)
        focus = tuple(dict.fromkeys(as_ids(users)))
        return replace(store.ask(lambda tx: _neighbourhood(tx, focus)), settings=store.settings, focus=focus)


def _whole(tx: Transaction) -> Matrices:
    return matrices_around(tx, read_nodes(tx, "user"), None)


def matrices_around(tx: Transaction, users: Nodes, graph: SignedGraph | None) -> Matrices:
    """The whole graph. `graph` has the statements, with their times, if this transaction has read them already."""
    items, kinds = read_nodes(tx, "item"), [kind for kind in _TO_USERS + _TO_ITEMS if not (graph and kind in SIGNS)]
    return _assembled(tx, users, items, {kind: read_links(tx, kind, dated=kind != "inferred") for kind in kinds}, graph)


def _neighbourhood(tx: Transaction, focus: tuple[str, ...]) -> Matrices:
    centre = find_users(tx, focus)
    links = {kind: read_links(tx, kind, centre, dated=kind != "inferred") for kind in _TO_USERS}
    users = read_nodes(tx, "user", sorted({*centre, *_targets(links.values())}))
    links |= {kind: read_links(tx, kind, users.numbers.tolist(), dated=True) for kind in _TO_ITEMS}
    return _assembled(tx, users, read_nodes(tx, "item", _targets(links[kind] for kind in _TO_ITEMS)), links)


def _targets(links: Iterable[Links]) -> list[int]:
    return np.unique(np.concatenate([some.target for some in links])).tolist()


def _assembled(
    tx: Transaction, users: Nodes, items: Nodes, links: dict[str, Links], stated: SignedGraph | None = None
) -> Matrices:
    faults = Faults()
    found = {sign: getattr(stated, sign) for sign in SIGNS if stated}
    times = dict(stated.times if stated else {})
    for kind in list(links):
        found[kind], times[kind] = matrix_of(
            links.pop(kind), kind, users, users if kind in _TO_USERS else items, faults
        )
    del times["inferred"]
    faults.warn()
    found["inferred"] = _unstated(found["inferred"], found["trust"] + found["distrust"])
    return Matrices(
        users.index,
        items.index,
        **found,
        times=times,
        banned=tuple(users.index.ids[read_banned(tx, users)]),
        vetted=tuple(users.index.ids[read_vetted(tx, users)]),
    )


def _unstated(inferred: csr_array, stated: csr_array) -> csr_array:
    """A statement overrides an inferred edge at once, before any refresh."""
    return inferred - inferred.multiply(stated.astype(bool))
