"""The log of changes: one node for each transaction, which names the nodes that it touched."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trustgraph.store.columns import whole_numbers
from trustgraph.store.gateway import Transaction

TOKEN_RANGE = 2**48
# A log that has grown past the second size is cut to the first. At the third, the trigger gives up until then.
KEPT_ENTRIES, MOST_ENTRIES, FULL_ENTRIES = 2000, 3000, 20_000


def _none() -> np.ndarray:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Touched:
    """The node numbers of users whose `statements`, `ratings` and events, or `inferred` edges have changed.

    `nodes` are users and items that are new, renamed or deleted. `roles` says that a ban, a vetting, an anchor or a
    withdrawal has changed, `forgot` that nothing made before may be kept, and `everything`
    that more has changed than is named.
    """

    statements: np.ndarray = field(default_factory=_none)
    ratings: np.ndarray = field(default_factory=_none)
    inferred: np.ndarray = field(default_factory=_none)
    nodes: np.ndarray = field(default_factory=_none)
    roles: bool = False
    forgot: bool = False
    everything: bool = False

    @classmethod
    def joined(cls, entries: Iterable[dict[str, Any]]) -> "Touched":
        entries, joined = list(entries), {}
        for name, nothing in vars(cls()).items():
            values = [entry[name] for entry in entries if name in entry]
            is_flag = nothing is False
            joined[name] = any(values) if is_flag else np.unique(np.concatenate([nothing, *map(whole_numbers, values)]))
        return cls(**joined)  # type: ignore[arg-type]

    def __bool__(self) -> bool:
        return any(np.any(value) if isinstance(value, bool) else len(value) for value in vars(self).values())


@dataclass(frozen=True, eq=False)
class Place:
    """A reader's place in the log: the `tokens` that it has seen, and the sum of all that were trimmed by then."""

    tokens: np.ndarray
    trimmed: int | None

    def leads_to(self, later: "Place") -> bool:
        """Whether just those tokens are gone that were trimmed. After a restore, or an unseen entry's trim, not."""
        gone = int(np.setdiff1d(self.tokens, later.tokens, assume_unique=True).sum())
        if self.trimmed is None or later.trimmed is None:
            return self.trimmed is later.trimmed and not gone
        return (self.trimmed + gone) % TOKEN_RANGE == later.trimmed


def read_log(tx: Transaction, trimmed: int | None, since: Place | None) -> tuple[Place, Touched]:
    """The log's end, and what the entries name that are new `since` a place. Read the graph only after this."""
    found = tx.one("log/tokens")
    tokens = whole_numbers(found["tokens"])
    unseen = ~np.isin(tokens, tokens if since is None else since.tokens)
    if not unseen.any():
        return Place(tokens, trimmed), Touched()
    entries = tx.one("log/entries", entries=whole_numbers(found["entries"])[unseen].tolist())["entries"]
    # One that was trimmed just now has taken its news along.
    lost = {entry.get("token") for entry in entries} != set(tokens[unseen].tolist())
    return Place(tokens, trimmed), Touched(everything=True) if lost else Touched.joined(entries)
