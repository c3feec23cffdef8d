"""Who is calling: the bearer of one of the service's own two tokens or of a named one, or a moderator's browser."""

import asyncio
import logging
import os
import re
import secrets
import threading
import time
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from filelock import FileLock

from trustgraph.core.drafts import replacing
from trustgraph.core.errors import InputError
from trustgraph.core.remarks import Signature, signed
from trustgraph.moderation.sessions import Session, claimed_session
from trustgraph.moderation.tokens import (
    FULL,
    READ_ONLY,
    REMEMBERED_SECONDS,
    Role,
    Token,
    digest,
    read_tokens,
)
from trustgraph.runtime.live import LiveGraph
from trustgraph.server.own_files import own_file
from trustgraph.service.workers import Workers
from trustgraph.store.state import Store

log = logging.getLogger(__name__)

SERVICE = "service"
_READ_EVERY_SECONDS, _LOOK_SECONDS = REMEMBERED_SECONDS / 4, 0.02
_UNCHECKED = "Neo4j doesn't answer, so it isn't known whether this moderator's token has been revoked; try again."


class Access:
    """The named tokens are read again and again, also while none is used, as Neo4j may not answer when one is."""

    def __init__(self, store: Store, live: LiveGraph) -> None:
        full, read_only = _own(store, "TRUSTGRAPH_TOKEN", "token"), _own(store, "TRUSTGRAPH_READ_TOKEN", "read-token")
        if full == read_only:
            raise InputError("TRUSTGRAPH_TOKEN and TRUSTGRAPH_READ_TOKEN must differ.")
        own = Token(FULL, "moderate", digest(full.encode())), Token(READ_ONLY, "read", digest(read_only.encode()))
        self._own, self._store, self._live = {token.digest: token for token in own}, store, live
        self._stop, self._reading, self._failed = threading.Event(), threading.Lock(), False
        self.read_again()
        threading.Thread(target=self._keep_reading, name="trustgraph-tokens", daemon=True).start()

    def close(self) -> None:
        self._stop.set()

    async def of_header(self, authorization: bytes) -> Token | None:
        scheme, _, secret = authorization.partition(b" ")
        return await self.of_secret(secret) if scheme.lower() == b"bearer" else None

    async def of_secret(self, secret: bytes) -> Token | None:
        return await self._of_digest(digest(secret.strip()))

    async def of_cookie(self, cookie: str, workers: Workers) -> Session | None:
        session = claimed_session(cookie, [*self._own.values(), *self._named.values()])
        if session and await self._of_digest(session.token.digest):
            return session if await workers.in_neo4j(session.is_in_force, self._store) else None
        return None

    def read_again(self) -> None:
        with self._reading:  # Or an earlier list could replace a later one.
            started = time.monotonic()
            self._named = {token.digest: token for token in self._store.read(read_tokens) if token.revoked_at is None}
            self._read_at = started

    async def _of_digest(self, known: str) -> Token | None:
        """By a list that can't be renewed, a token may only ask what members may know."""
        if known in self._own:
            return self._own[known]
        oldest = time.monotonic() - REMEMBERED_SECONDS
        while self._read_at < oldest and self._live.reachable and not self._failed:
            await asyncio.sleep(_LOOK_SECONDS)
        is_current, token = self._read_at >= oldest, self._named.get(known)
        if token and token.may("moderate") and not is_current:
            raise HTTPException(503, _UNCHECKED)
        return token

    def _keep_reading(self) -> None:
        while not self._stop.wait(_READ_EVERY_SECONDS):
            try:
                self.read_again()
                self._failed = False
            except Exception:  # The follower meets the same, and logs it.
                self._failed = True


def _own(store: Store, variable: str, name: str) -> str:
    """From the environment, or else made once and kept beside the database's model."""
    token, origin = os.environ.get(variable), variable
    if not token:
        path = own_file(store, name, f".{name}")
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):  # Copies that start at once share one.
                if not path.exists():
                    with replacing(path, private=True) as file:
                        file.write(secrets.token_urlsafe(32).encode() + b"\n")
            path.chmod(0o600)
            token, origin = path.read_text(errors="replace"), str(path)
        except OSError as error:
            raise InputError(f"The {name} can't be kept in {path} ({error.strerror}): set {variable}.") from None
        log.info("The %s is in %s.", name, path)
    if not re.fullmatch("[!-~]+", token.strip()):
        raise InputError(f"{origin} must hold a token of ASCII letters, digits or signs, with no space.")
    return token.strip()


async def _caller(request: Request) -> Token:
    return request.scope["token"]


Caller = Annotated[Token, Depends(_caller)]


def check_role(token: Token, role: Role) -> None:
    if not token.may(role):
        lacking = "edit, or see who objects" if token.role == "read" else "moderate, or see who objects"
        raise HTTPException(403, f"This token has the role {token.role}, so it can't {lacking}.")


def requires(role: Role) -> list[Any]:
    async def check(token: Caller) -> None:
        check_role(token, role)

    return [Depends(check)]


async def require_own_token(token: Caller) -> None:
    """Else a moderator could act under any name, or outlast their own revocation."""
    if token.name != FULL:
        raise HTTPException(403, "Only the service's own full token can list, make and revoke tokens.")


def hides_objectors(request: Request) -> bool:
    """Whether this caller mustn't learn who objects."""
    return not request.scope["token"].may("moderate")


def signature(token: Token, by: str | None = None, reason: str | None = None) -> Signature:
    return signed(by or (SERVICE if token.name == FULL else token.name), reason, token.name)
