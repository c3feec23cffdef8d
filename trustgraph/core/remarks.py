"""Who made an edit, and why."""

import getpass
from contextlib import suppress
from dataclasses import dataclass

from trustgraph.core.errors import InputError
from trustgraph.core.ids import NOT_TEXT

MAX_REMARK_LENGTH = 1000


def remark(name: str, text: str | None) -> str | None:
    if text is not None and (not isinstance(text, str) or len(text) > MAX_REMARK_LENGTH or NOT_TEXT.search(text)):
        raise InputError(f"{name} must be text of at most {MAX_REMARK_LENGTH:,} characters, with no NUL.")
    return text or None


def author(by: str | None) -> str | None:
    """The given name, or else that of the account which runs this program. In a container, that may have none."""
    if by is None:
        with suppress(KeyError, OSError):
            return getpass.getuser()
    return remark("by", by)


@dataclass(frozen=True)
class Signature:
    """Who acts, why, and with which of the service's tokens."""

    by: str | None = None
    reason: str | None = None
    token: str | None = None


def signed(by: str | None, reason: str | None, token: str | None = None) -> Signature:
    return Signature(author(by), remark("reason", reason), token)
