"""The errors that trustgraph raises. Each message is one plain sentence that a user can act on."""

from collections.abc import Sequence


class TrustGraphError(Exception):
    """The base of every error that trustgraph raises on purpose."""


class InputError(TrustGraphError, ValueError):
    """A file, a table, an argument or a setting can't be used. Nothing was written."""


class LimitError(InputError):
    """The input is past a stated limit."""


class UnknownIdError(InputError, LookupError):
    """A read named a user or an item that isn't there."""


class UnreadableGraphError(TrustGraphError):
    """A call named an id that several users in the database share."""


class ServerError(TrustGraphError):
    """Neo4j can't be started, reached or logged in to, or it refused a query."""


class ServerUnavailableError(ServerError):
    """Neo4j doesn't answer now, and may later."""


class QueryError(ServerError):
    """Neo4j refused a query. `code` is its status code."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(f"Neo4j refused a query: {message}")
        self.code, self.out_of_memory, self.timed_out = code, "Memory" in code, "TimedOut" in code


class LeaseError(TrustGraphError):
    """Another process holds the right to write inferred trust, or took it over."""


class ConflictError(TrustGraphError):
    """Another moderator has acted on the same accounts meanwhile. Nothing was changed."""


class FeedGapError(TrustGraphError):
    """The feed can't go on from that number, so its reader must start again with everyone's verdicts."""


class ModelError(TrustGraphError):
    """A model can't be fitted, read or asked this."""


class DivergedError(ModelError):
    """A model's steps are too long for this data."""


def some_of(values: Sequence[object], most: int = 5) -> str:
    """The first few values for a message, such as `'a', 'b' and 3 more`."""
    shown = ", ".join(repr(value)[:80] for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"
