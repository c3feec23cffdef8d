"""What is left of forgotten users: a keyed digest of the id, by which a replay of their rows is known."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from trustgraph.core.dates import now
from trustgraph.core.ids import composed
from trustgraph.store.gateway import Transaction


@dataclass(frozen=True)
class Forgotten:
    """They were forgotten `at` that time. They are `back` once a later edit has named them."""

    digest: str
    at: float
    banned: bool
    back: bool


def read_forgotten(tx: Transaction, secret: str, ids: Iterable[str]) -> dict[str, Forgotten]:
    if not tx.one("history/forgotten_count")["users"]:
        return {}
    named = {_digest(secret, id): id for id in ids}
    return {named[row["digest"]]: Forgotten(**row) for row in tx.rows("history/forgotten_read", digests=list(named))}


def note_forgotten(tx: Transaction, secret: str, id: str, banned: bool) -> None:
    tx.rows("history/forgotten_set", digest=_digest(secret, id), at=now(), banned=banned)


def note_back(tx: Transaction, user: Forgotten) -> None:
    tx.rows("history/forgotten_set", digest=user.digest, at=None, banned=False)


def _digest(secret: str, id: str) -> str:
    return hashlib.blake2b(composed(id).encode(), key=secret.encode(), digest_size=16).hexdigest()
