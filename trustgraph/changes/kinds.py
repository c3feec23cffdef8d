"""The kinds of change. One with no `time` is stamped when it is applied. The functions here check a caller's values."""

import sys
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar, TypeAlias

from trustgraph.core.checks import Switch, checked
from trustgraph.core.dates import When
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, as_id
from trustgraph.core.remarks import Signature, author, reference, remark
from trustgraph.tables.rows import MAX_WEIGHT
from trustgraph.tables.times import one_time

# The actions that give or end a role.
ROLES = {
    "ban": ("banned", True),
    "unban": ("banned", False),
    "vet": ("vetted", True),
    "unvet": ("vetted", False),
    "withdraw": ("withdrawn", True),
    "reinstate": ("withdrawn", False),
}
# Changes with the same subject replace each other.
Subject: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Link:
    """What a user says of a `target`. A `value` of None takes back what they said."""

    kind: ClassVar[str]
    target_kind: ClassVar[str] = "item"
    user: str
    target: str
    value: float | None
    time: float | None = None
    by: str | None = None

    @property
    def subject(self) -> Subject:
        return self.kind, self.user, self.target


@dataclass(frozen=True)
class Statement(Link):
    """Trust or, with a negative value, distrust. With a `ref` it is a dealing, and stands beside the pair's others.

    A retraction that has a `moderator` is logged.
    """

    kind, target_kind = "statements", "user"
    ref: str = ""
    reason: str = ""
    verified: bool = False
    moderator: Signature | None = None

    @property
    def subject(self) -> Subject:
        return *super().subject, self.ref


class Rating(Link):
    kind = "ratings"


class Event(Link):
    """A pair counts as one like however often it happens, so one that is stored keeps its count and its time."""

    kind = "events"


@dataclass(frozen=True)
class RoleChange:
    """One of the actions in `ROLES`, on a user or an item. A ban may end by itself, at the time `until`."""

    action: str
    id: str
    signature: Signature = field(default_factory=Signature)
    time: float | None = None
    until: float | None = None

    @property
    def role(self) -> str:
        return ROLES[self.action][0]

    @property
    def holds(self) -> bool:
        return ROLES[self.action][1]

    @property
    def subject(self) -> Subject:
        return self.role, self.id


Change: TypeAlias = Link | RoleChange


def kind_of(action: str) -> str:
    """What a moderator's action is taken on."""
    return "item" if action in ("withdraw", "reinstate") else "user"


def statement(
    source: Id,
    target: Id,
    weight: float,
    sign: int,
    time: When,
    by: str | None,
    ref: Id | None = None,
    reason: str | None = None,
    verified: bool = False,
    moderator: Signature | None = None,
) -> Statement:
    """Weight 0 retracts."""
    if not _is_number(weight) or not 0 <= weight <= MAX_WEIGHT:
        raise InputError(f"The weight must be a finite positive number, or 0 to retract, not {weight!r}.")
    evidence = reference(ref), remark("reason", reason) or "", checked("verified", verified, Switch)
    value = float(sign * weight) or None
    return Statement(as_id(source), as_id(target), value, _own_time(time), author(by), *evidence, moderator)


def rating(user: Id, item: Id, value: float, time: When) -> Rating:
    if not _is_number(value):
        raise InputError(f"The rating must be a finite number, not {value!r}.")
    return Rating(as_id(user), as_id(item), float(value), _own_time(time), author(None))


def no_rating(user: Id, item: Id, time: When) -> Rating:
    return Rating(as_id(user), as_id(item), None, _own_time(time), author(None))


def event(user: Id, item: Id, time: When) -> Event:
    return Event(as_id(user), as_id(item), 1.0, _own_time(time))


def role(action: str, id: Id, signature: Signature, time: When = None, until: When = None) -> RoleChange:
    return RoleChange(action, as_id(id), signature, _own_time(time), end_of_ban(action, until))


def end_of_ban(action: str, until: When) -> float | None:
    if until is not None and action != "ban":
        raise InputError("Only a ban takes an `until`.")
    return None if until is None else one_time(until, ahead=True)


def _own_time(time: When) -> float | None:
    return None if time is None else one_time(time)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(value) <= sys.float_info.max  # type: ignore[operator]
