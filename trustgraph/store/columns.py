"""Nodes and relationships read as columns, which is some thirty times as fast as a record for each.

Relationships name their ends by Neo4j's node number, `id()`, the cheapest thing to read. Neo4j reuses a deleted
node's number, so a number is trusted only inside the transaction that read it, or together with the node's own id.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from trustgraph.compute.threads import spans
from trustgraph.core.dates import rounded
from trustgraph.schema.links import Links, Terms, WordedTerms
from trustgraph.store.gateway import Transaction

# The server builds each column in memory, so longer ones are read in pages.
PAGE = 1_000_000
NODE_PAGE = 250_000
_ABSENT = {"trust": 1.0, "distrust": 1.0, "events": 1.0, "struck": 1.0}


def whole_numbers(values: Sequence[int]) -> np.ndarray:
    return np.fromiter(values, np.int64, len(values))


def numbers(values: Sequence[Any]) -> np.ndarray:
    """Floats, with NaN for whatever isn't a number. NumPy alone would read `"3"` and `true` as numbers."""
    if not set(map(type, values)) <= {int, float}:
        values = [value if type(value) in (int, float) else np.nan for value in values]
    return np.fromiter(values, np.float64, len(values))


def absent_value(kind: str) -> float:
    """What a relationship of this kind counts for when it has no value."""
    return _ABSENT.get(kind, np.nan)


def page_size(tx: Transaction) -> int:
    return max(PAGE // tx.shrink, 1)


def read_node_numbers(tx: Transaction, kind: str) -> list[int]:
    return tx.one("nodes/all", kind)["nodes"]


def read_node_columns(
    tx: Transaction,
    query: str,
    kind: str,
    nodes: Sequence[Any],
    by: str = "nodes",
    more: dict[str, Any] | None = None,
    **parameters: Any,
) -> dict[str, list[Any]]:
    """The columns that a query collects for these nodes, page by page. `by` is the parameter that names them."""
    columns: dict[str, list[Any]] = {}
    for start, stop in spans(len(nodes), NODE_PAGE // tx.shrink) or [(0, 0)]:
        for name, values in tx.one(query, kind, more, **{by: nodes[start:stop]}, **parameters).items():
            columns.setdefault(name, []).extend(values)
    return columns


def read_links(
    tx: Transaction, kind: str, sources: Sequence[int] | None = None, dated: bool = False, worded: bool = False
) -> Links:
    """All relationships of a kind, or those that leave the given nodes. Their ends may be any nodes.

    Times are read only if `dated`. Statements are `Terms`, and with `worded` any kind is `WordedTerms`.
    """
    asked: dict[str, Any] = {"absent": absent_value(kind), "dated": dated}
    more = {"marked": worded or kind in ("trust", "distrust"), "worded": worded}
    if sources is None and tx.one("links/count", kind)["links"] <= 2 * page_size(tx):
        return links_of(tx.one("links/all", kind, more, **asked))
    pages = source_pages(tx, kind, read_node_numbers(tx, "user") if sources is None else sources)
    return Links.joined([links_of(tx.one("links/from", kind, more, nodes=nodes, **asked)) for nodes in pages])


def source_pages(tx: Transaction, kind: str, nodes: Sequence[int]) -> list[Sequence[int]]:
    """The nodes, cut so that about a page of relationships of this kind leaves each part."""
    if len(nodes) < 2 or tx.one("links/count", kind)["links"] <= page_size(tx):
        return [nodes]
    sizes = read_node_columns(tx, "links/degrees", kind, nodes)
    page = np.cumsum(whole_numbers(sizes["degrees"])) // page_size(tx)
    return [part.tolist() for part in np.split(whole_numbers(sizes["nodes"]), np.flatnonzero(np.diff(page)) + 1)]


def links_of(columns: dict[str, Any]) -> Links:
    sources, targets = whole_numbers(columns["sources"]), whole_numbers(columns["targets"])
    times = rounded(columns["times"]) if columns["times"] else np.full(len(sources), np.nan)
    plain = sources, targets, numbers(columns["values"]), times
    if "marks" not in columns:
        return Links(*plain)
    verified, slots = np.divmod(np.frombuffer(bytes(columns["marks"]), np.int8), 2)
    if "refs" not in columns:
        return Terms(*plain, verified > 0, slots)
    return WordedTerms(*plain, verified > 0, slots, *(np.array(columns[name], object) for name in ("refs", "reasons")))


def count_nodes(tx: Transaction, kind: str) -> int:
    return tx.one("nodes/count", kind)["nodes"]


def count_links(tx: Transaction, kind: str) -> int:
    """The relationships of a kind that lead from a user to a user, or to an item."""
    return tx.one("links/between_count", kind)["links"]
