"""One read of the statements and of what the last inference noted. Fingerprints and walks both use this read."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.ids import IdIndex
from trustgraph.core.sparse import csr_from, row_of_cells
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.store.columns import Links, read_links
from trustgraph.store.gateway import Transaction
from trustgraph.store.ledger import NO_FINGERPRINT, STALE, Ledger, find_strays, read_ledger, read_marks
from trustgraph.store.nodes import Faults, Nodes, matrix_of, read_nodes
from trustgraph.store.roles import read_banned


@dataclass(frozen=True, eq=False)
class Survey:
    """`marks` and `strays` go by node number, and all else by position in `users`."""

    users: Nodes
    graph: SignedGraph
    ledger: Ledger
    marks: dict[int, int]
    faults: Faults
    dated: bool
    strays: list[int] = field(default_factory=list)

    def settled(self, fingerprints: np.ndarray) -> "Survey":
        """The survey that a completed round leaves. Counts only have to agree, so they are all 0."""
        none = np.zeros(len(self.users), np.int64)
        return replace(self, ledger=Ledger(fingerprints, none, none), marks={}, strays=[])


def signed_graph(tx: Transaction, links: dict[str, Links], users: Nodes, faults: Faults) -> SignedGraph:
    """These statements, with today's bans."""
    weights, times = zip(*(matrix_of(links[sign], sign, users, users, faults) for sign in SIGNS), strict=True)
    return SignedGraph(weights[0], weights[1], dict(zip(SIGNS, times, strict=True)), read_banned(tx, users))


def _read_signs(tx: Transaction, dated: bool, sources: list[int] | None = None) -> dict[str, Links]:
    """Times are read only where they are needed, which keeps other scans quick."""
    return {sign: read_links(tx, sign, sources, dated) for sign in SIGNS}


def read_graph(tx: Transaction, dated: bool) -> tuple[Nodes, SignedGraph]:
    """Every user and statement."""
    users, faults = read_nodes(tx, "user"), Faults()
    graph = signed_graph(tx, _read_signs(tx, dated), users, faults)
    faults.warn()
    return users, graph


def scan(tx: Transaction, dated: bool) -> Survey:
    """Read everything, so that edits made by hand show too."""
    # Marks come first: an edit that this read misses then keeps its mark.
    marks = read_marks(tx)
    users, ledger = read_ledger(tx)
    links, faults = _read_signs(tx, dated), Faults()
    strays = find_strays(tx, users, ledger, int((users.find(links["trust"].source) >= 0).sum()))
    return Survey(users, signed_graph(tx, links, users, faults), ledger, marks, faults, dated, strays)


def follow_marks(tx: Transaction, dated: bool, known: Survey) -> Survey:
    """Read only the marked users into the last round's survey. If they show that it is outdated, scan."""
    if dated != known.dated:
        return scan(tx, dated)
    marks = read_marks(tx)
    if not marks:
        return known
    links = _read_signs(tx, dated, list(marks))
    involved = np.unique(np.concatenate([list(marks), *(side.target for side in links.values())]))
    seen, noted = read_ledger(tx, involved.tolist())
    at = known.users.index.find(seen.index.ids)
    agrees = (
        not seen.unusable
        and (seen.find(list(marks)) >= 0).all()
        and np.array_equal(at, known.users.find(seen.numbers))
        and np.array_equal(noted.fingerprints, np.append(known.ledger.fingerprints, NO_FINGERPRINT)[at])
    )
    if not agrees:
        return scan(tx, dated)

    users, moved = _with_newcomers(known.users, seen, at < 0)
    marked, faults = users.find(list(marks)), Faults()
    rows = signed_graph(tx, links, users, faults)
    if faults.lines():
        return scan(tx, dated)
    trust, distrust = (_with_rows(getattr(known.graph, sign), moved, marked, getattr(rows, sign)) for sign in SIGNS)
    times = {sign: _with_rows(known.graph.times[sign], moved, marked, rows.times[sign]) for sign in SIGNS}
    ledger = Ledger(*np.zeros((3, len(users)), np.int64))
    ledger.fingerprints[moved] = known.ledger.fingerprints
    ledger.kept[marked] = np.where(noted.kept[seen.find(list(marks))] == STALE, STALE, 0)
    ledger.stored[marked] = noted.stored[seen.find(list(marks))]
    return Survey(users, SignedGraph(trust, distrust, times, rows.banned), ledger, marks, known.faults, dated)


def _with_newcomers(users: Nodes, seen: Nodes, new: np.ndarray) -> tuple[Nodes, np.ndarray]:
    """The users with the new ones in their places, and where each old position has moved."""
    old = np.arange(len(users))
    if not new.any():
        return users, old
    places = np.searchsorted(users.index.ids, seen.index.ids[new])
    ids, numbers = (
        np.insert(users.index.ids, places, seen.index.ids[new]),
        np.insert(users.numbers, places, seen.numbers[new]),
    )
    return Nodes(IdIndex(ids), numbers), old + np.searchsorted(places, old, side="right")


def _with_rows(matrix: csr_array, moved: np.ndarray, replaced: np.ndarray, rows: csr_array) -> csr_array:
    sources = moved[row_of_cells(matrix)]
    kept = ~np.isin(sources, replaced)
    old, new = (sources, moved[matrix.indices], matrix.data), (row_of_cells(rows), rows.indices, rows.data)
    starts, ends, values = (np.concatenate([before[kept], now]) for before, now in zip(old, new, strict=True))
    return csr_from(starts, ends, values, rows.shape)
