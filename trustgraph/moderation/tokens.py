"""Named tokens for the service. Only a digest of each is stored, and 256 random bits need no slow hash."""

import hashlib
import re
import secrets
import time
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from trustgraph.core.dates import now, to_datetimes
from trustgraph.core.errors import InputError, UnknownIdError
from trustgraph.core.remarks import Signature
from trustgraph.store import audit
from trustgraph.store.gateway import Transaction
from trustgraph.store.state import Store

Role = Literal["read", "write", "moderate"]
# Each may do all that those before it may.
ROLES: tuple[Role, ...] = ("read", "write", "moderate")
# The names of the service's own two.
FULL, READ_ONLY = "full", "read-only"
# No service goes by a list of tokens that is older than this.
REMEMBERED_SECONDS = 1.0
_NAME = re.compile(r"\w([\w .@'-]{0,58}[\w.])?")


@dataclass(frozen=True)
class Token:
    name: str
    role: Role
    digest: str = field(repr=False)
    made_at: float = 0.0
    made_by: str | None = None
    revoked_at: float | None = None

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def digest(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def read_tokens(tx: Transaction) -> list[Token]:
    return [Token(**row["token"]) for row in tx.rows("audit/tokens_read")]


def list_tokens(store: Store) -> pd.DataFrame:
    table = pd.DataFrame(
        map(vars, store.read(read_tokens)), columns=["name", "role", "made_by", "made_at", "revoked_at"]
    )
    return table.assign(**{name: to_datetimes(table[name].to_numpy(float)) for name in ("made_at", "revoked_at")})


def create_token(store: Store, name: str, role: str, signature: Signature) -> str:
    """The token itself, which can't be had again."""
    if role not in ROLES:
        raise InputError(f"A token's role must be read, write or moderate, not {role!r:.80}.")
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError("A token's name must be up to 60 letters and digits, with any of . @ ' - or spaces inside.")
    secret = f"tg_{secrets.token_urlsafe(32)}"
    token = Token(name, role, digest(secret.encode()), now(), signature.by)

    def write(tx: Transaction) -> None:
        tx.rows("state/lock")
        in_force = [other for other in read_tokens(tx) if other.revoked_at is None]
        if token in in_force:
            return  # This is a retry of a commit whose answer was lost.
        if name.casefold() in (FULL, READ_ONLY, *(other.name.casefold() for other in in_force)):
            raise InputError(f"There is a token named {name!r} already: choose another name, or revoke that one.")
        tx.rows("audit/tokens_create", token=vars(token))
        audit.note(tx, audit.Entry("create token", **vars(signature), detail=f"{name} ({role})"))

    store.prepare().write(write)
    return secret


def revoke_token(store: Store, name: str, signature: Signature) -> None:
    """It returns once every service that can reach the database refuses the token."""

    def write(tx: Transaction) -> None:
        if not (found := tx.one("audit/tokens_revoke", name=name, at=now())):
            raise UnknownIdError(f"No token named {name!r:.80} is in force.")
        audit.note(tx, audit.Entry("revoke token", **vars(signature), detail=f"{name} ({found['role']})"))

    store.write(write)
    wait_for_services()


def wait_for_services() -> None:
    time.sleep(REMEMBERED_SECONDS)
