"""The two tokens: given in the environment, or else made once and kept beside the database's model."""

import hmac
import logging
import os
import re
import secrets
from dataclasses import dataclass, field

from filelock import FileLock

from trustgraph.core.drafts import replacing
from trustgraph.core.errors import InputError
from trustgraph.operations.model_file import own_file
from trustgraph.store.state import Store

log = logging.getLogger(__name__)

FULL, READ_ONLY = "full", "read-only"


@dataclass(frozen=True)
class Tokens:
    full: str = field(repr=False)
    read_only: str = field(repr=False)

    @classmethod
    def of(cls, store: Store) -> "Tokens":
        tokens = cls(_token(store, "TRUSTGRAPH_TOKEN", "token"), _token(store, "TRUSTGRAPH_READ_TOKEN", "read-token"))
        if tokens.full == tokens.read_only:
            raise InputError("TRUSTGRAPH_TOKEN and TRUSTGRAPH_READ_TOKEN must differ.")
        return tokens

    def role(self, authorization: bytes) -> str | None:
        """What the bearer of this header may do."""
        scheme, _, token = authorization.partition(b" ")
        for role, known in ((FULL, self.full), (READ_ONLY, self.read_only)):
            if scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), known.encode()):
                return role
        return None


def _token(store: Store, variable: str, name: str) -> str:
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
