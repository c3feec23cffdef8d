"""Who made an edit, and why."""

import getpass
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral

from trustgraph.core.errors import InputError
from trustgraph.core.ids import NOT_TEXT

MAX_REMARK_LENGTH, MAX_REF_LENGTH = 1000, 200
# What R and databases write into a file for no text. As a ref, it would be lost on its way through an export.
NO_TEXT = ("NA", "NULL", "\\N")


def remark(name: str, text: str | None, longest: int = MAX_REMARK_LENGTH) -> str | None:
    if text is not None and (not isinstance(text, str) or len(text) > longest or NOT_TEXT.search(text)):
        raise InputError(f"{name} must be text of at most {longest:,} characters, with no NUL.")
    return text or None


def reference(ref: str | int | None) -> str:
    """A dealing's reference as text, which is empty for none. An order's number means its digits."""
    if isinstance(ref, str) and ref in NO_TEXT:
        raise InputError(f"The ref {ref} means no ref in a file: leave it out, or give another.")
    is_number = isinstance(ref, Integral) and not isinstance(ref, bool)
    return remark("ref", str(ref) if is_number else ref, MAX_REF_LENGTH) or ""  # type: ignore[arg-type]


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
