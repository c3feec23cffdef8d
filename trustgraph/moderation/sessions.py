"""Sign-ins to the console. They are kept in the database, so that one ends on every copy of the service at once."""

import hmac
import secrets
from dataclasses import dataclass, field

from trustgraph.moderation.tokens import Token
from trustgraph.store.state import Store

SESSION_SECONDS = 12 * 3600


@dataclass(frozen=True)
class Session:
    """Its `key` is random, and only the browser has it. So neither the cookie nor the database tells of the token."""

    token: Token
    key: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)

    @property
    def cookie(self) -> str:
        return f"{self.token.name.encode().hex()}.{self.key}"

    @property
    def form_key(self) -> str:
        """The value that this session's forms must carry."""
        return self._signed("form")

    def begin(self, store: Store) -> None:
        store.write(lambda tx: tx.rows("audit/sessions_create", digest=self._digest, seconds=SESSION_SECONDS))

    def is_in_force(self, store: Store) -> bool:
        return bool(store.read(lambda tx: tx.rows("audit/sessions_find", digest=self._digest)))

    def end(self, store: Store) -> None:
        store.write(lambda tx: tx.rows("audit/sessions_end", digest=self._digest))

    @property
    def _digest(self) -> str:
        """It holds for this very token, and for no later one of the same name."""
        return self._signed(self.token.digest)

    def _signed(self, text: str) -> str:
        return hmac.new(self.key.encode(), text.encode(), "sha256").hexdigest()


def claimed_session(cookie: str, tokens: list[Token]) -> Session | None:
    """What a cookie says that it is. Only the database can tell whether that is so."""
    name, _, key = cookie.partition(".")
    return next((Session(token, key) for token in tokens if token.name.encode().hex() == name), None)
