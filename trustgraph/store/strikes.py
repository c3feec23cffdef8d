"""Strikes. Each takes one author's objections to one account out of force, until its entry in the log is undone."""

from trustgraph.store.editing import history
from trustgraph.store.editing.history import Version
from trustgraph.store.gateway import Transaction

# The node numbers of an author and an account.
Pair = tuple[int, int]


def objectors(tx: Transaction, account: int, author: int | None = None) -> dict[Pair, bool]:
    """Whether each is struck already. An `author` is among them if they ever objected, or retracting would dodge it."""
    return {
        (row["author"], account): row["struck"] for row in tx.rows("strikes/objectors", node=account, author=author)
    }


def strike(tx: Transaction, pairs: list[Pair], entry: str, at: float) -> None:
    """A pair may get several, so that each decision can be undone by itself."""
    tx.rows("strikes/create", pairs=pairs, entry=entry, at=at)
    tx.note(statements=[author for author, _ in pairs])


def read_strikes(tx: Transaction, nodes: list[int]) -> list[Version]:
    return history.versions_of(tx.one("strikes/at", nodes=nodes)["versions"], what="strike")


def freed_by_undoing(tx: Transaction, nodes: list[int], entry: str) -> list[Pair]:
    strikes = read_strikes(tx, nodes)
    own, others = (
        {(one.source, one.target) for one in strikes if (one.entry == entry) == its} for its in (True, False)
    )
    return sorted(own - others)


def undo_strikes(tx: Transaction, nodes: list[int], entry: str, at: float) -> None:
    own = [one for one in read_strikes(tx, nodes) if one.entry == entry]
    tx.rows("links/delete", links=[one.number for one in own])
    history.add_past(tx, [one.changed(until=at, noted=at) for one in own])
