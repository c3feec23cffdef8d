"""Aliases are kept on the nodes, so they follow a rename in Cypher."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from trustgraph.core.aliases import Aliases
from trustgraph.store.gateway import Transaction

# Finding the renamed takes a look at every account in the log, and a batch may log a thousand actions.
_known: WeakKeyDictionary[Transaction, dict[str, Aliases]] = WeakKeyDictionary()


def read_aliases(tx: Transaction) -> dict[str, Aliases]:
    """For "user" and for "item"."""
    if tx not in _known:
        rows = {kind: tx.rows("audit/aliases_read", kind, _property(kind)) for kind in ("user", "item")}
        _known[tx] = {kind: Aliases({row["alias"]: row["id"] for row in rows[kind]}) for kind in rows}
    return _known[tx]


def keep_aliases(tx: Transaction, kind: str, ids: Iterable[str]) -> list[str]:
    """Give the aliases of these users or items, which are theirs from now on."""
    if not (ids := list(ids)):
        return []
    aliases = list(map(read_aliases(tx)[kind].of, ids))
    rows = list(zip(tx.mapping.stored_ids(ids, kind), aliases, strict=True))
    tx.rows("audit/aliases_set", kind, _property(kind), rows=rows)
    return aliases


def _property(kind: str) -> dict[str, str]:
    return {"alias": f"trustgraph_{kind}_alias"}
