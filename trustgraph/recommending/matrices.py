"""The graph, or some users' neighbourhoods, as sparse matrices. It only reads."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from trustgraph.core.checks import checked, whole
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, as_ids
from trustgraph.core.progress import task
from trustgraph.inference.graph import SIGNS
from trustgraph.replica.reading import Whole, read_whole
from trustgraph.replica.replica import Replica
from trustgraph.schema.links import Links
from trustgraph.schema.matrices import Matrices
from trustgraph.store.columns import read_links
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import Faults, Nodes, find_users, matrix_of, read_nodes
from trustgraph.store.roles import Roles, read_roles
from trustgraph.store.state import Store

MOST_HOPS = 6
_TO_ITEMS = ("ratings", "events")


def matrices(store: Store, users: Id | Iterable[Any] | None = None, hops: int = 1) -> Matrices:
    hops = checked("hops", hops, whole(ge=1, le=MOST_HOPS))
    if users is None and hops > 1:
        raise InputError("hops= needs users=, from whom to count them.")
    with task("Reading matrices"):
        if users is None:
            return replace(store.ask(_whole), settings=store.settings)
        focus = tuple(dict.fromkeys(as_ids(users)))
        return replace(store.ask(lambda tx: _neighbourhood(tx, focus, hops)), settings=store.settings, focus=focus)


def _whole(tx: Transaction) -> Matrices:
    whole, faults = read_whole(tx, lists=True)
    faults.warn()
    return Replica(whole, read_roles(tx), faults).matrices()


def _neighbourhood(tx: Transaction, focus: tuple[str, ...], hops: int) -> Matrices:
    """Trust is followed for so many hops. Distrust, and the focus's inferred trust, are only ever the last."""
    frontier = find_users(tx, focus)
    parts = {"inferred": [read_links(tx, "inferred", frontier)], "trust": [], "distrust": []}
    expanded: set[int] = set()
    for _ in range(hops):
        for sign in SIGNS:
            parts[sign].append(read_links(tx, sign, frontier, dated=True))
        expanded |= set(frontier)
        if not (frontier := sorted(set(_targets(parts["trust"][-1:])) - expanded)):
            break
    links = {kind: Links.joined(some) for kind, some in parts.items()}
    users = read_nodes(tx, "user", sorted({*expanded, *_targets(links.values())}))
    links |= {kind: read_links(tx, kind, users.numbers.tolist(), dated=True) for kind in _TO_ITEMS}
    items = read_nodes(tx, "item", _targets(links[kind] for kind in _TO_ITEMS))
    return _assembled(users, items, links, read_roles(tx, [*users.numbers.tolist(), *items.numbers.tolist()]))


def _targets(links: Iterable[Links]) -> list[int]:
    return np.unique(np.concatenate([some.target for some in links])).tolist()


def _assembled(users: Nodes, items: Nodes, links: dict[str, Links], roles: Roles) -> Matrices:
    faults, weights, times = Faults(), {}, {}
    for kind, some in links.items():
        weights[kind], times[kind] = matrix_of(some, kind, users, items if kind in _TO_ITEMS else users, faults)
    faults.warn()
    return Replica(Whole({"user": users, "item": items}, weights, times, {}), roles, faults).matrices()
