"""Who is calling: the bearer of one of the service's own two tokens or of a named one, or a moderator's browser."""

import asyncio
import logging
import os
import re
import secrets
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from filelock import FileLock
from itsdangerous import BadData, URLSafeTimedSerializer

from trustgraph.core.drafts import replacing
from trustgraph.core.errors import InputError, ServerError
from trustgraph.core.remarks import Signature, signed
from trustgraph.operations.live.graph import LiveGraph
from trustgraph.operations.model_file import own_file
from trustgraph.operations.moderation.tokens import (
    FULL,
    READ_ONLY,
    REMEMBERED_SECONDS,
    Role,
    Token,
    digest,
    read_tokens,
)
from trustgraph.store.state import Store

log = logging.getLogger(__name__)

SERVICE = "service"
SESSION_SECONDS = 12 * 3600
_LOOK_SECONDS = 0.25


class Access:
    """Named tokens are read again while they are in use. While Neo4j doesn't answer, the last list holds."""

    def __init__(self, store: Store, live: LiveGraph) -> None:
        full, read_only = _own(store, "TRUSTGRAPH_TOKEN", "token"), _own(store, "TRUSTGRAPH_READ_TOKEN", "read-token")
        if full == read_only:
            raise InputError("TRUSTGRAPH_TOKEN and TRUSTGRAPH_READ_TOKEN must differ.")
        own = Token(FULL, "moderate", digest(full.encode())), Token(READ_ONLY, "read", digest(read_only.encode()))
        self._own, self._store, self._live = {token.digest: token for token in own}, store, live
        self._sessions = URLSafeTimedSerializer(full, salt="console")
        self._pool, self._reading = ThreadPoolExecutor(1), Future[None]()
        self._reading.set_result(None)
        self.read_again()

    async def of_header(self, authorization: bytes) -> Token | None:
        scheme, _, secret = authorization.partition(b" ")
        return await self.of_secret(secret) if scheme.lower() == b"bearer" else None

    async def of_secret(self, secret: bytes) -> Token | None:
        return await self._of_digest(digest(secret.strip()))

    def new_session(self, token: Token) -> str:
        """A cookie that holds no token, so that it is of no use to the API."""
        return self._sessions.dumps([token.digest, secrets.token_urlsafe(16)])

    async def of_session(self, cookie: str) -> tuple[Token | None, str]:
        """With the value that this session's forms must carry."""
        try:
            known, form_key = self._sessions.loads(cookie, SESSION_SECONDS)
        except BadData:
            return None, ""
        return await self._of_digest(known), form_key

    def read_again(self) -> None:
        started = time.monotonic()
        tokens = self._store.read(read_tokens)
        self._named = started, {token.digest: token for token in tokens if token.revoked_at is None}

    async def _of_digest(self, known: str) -> Token | None:
        if known in self._own:
            return self._own[known]
        asked = time.monotonic()
        # The next list is read in good time, so that only the first request after a pause waits for one.
        while self._live.reachable and (age := asked - self._named[0]) > REMEMBERED_SECONDS / 2:
            if self._reading.done():
                self._reading = self._pool.submit(self._try_to_read)
            if age < REMEMBERED_SECONDS:
                break
            await asyncio.wait([asyncio.wrap_future(self._reading)], timeout=_LOOK_SECONDS)
        return self._named[1].get(known)

    def _try_to_read(self) -> None:
        try:
            self.read_again()
        except ServerError:
            self._named = time.monotonic(), self._named[1]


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


def is_discreet(request: Request) -> bool:
    """Whether this caller mustn't learn who objects."""
    return not request.scope["token"].may("moderate")


def signature(token: Token, by: str | None = None, reason: str | None = None) -> Signature:
    return signed(by or (SERVICE if token.name == FULL else token.name), reason, token.name)
