"""The kinds of table that users bring, the usual names of their columns, and the options for reading them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple

from trustgraph.core.checks import Switch, Whole, checked_fields
from trustgraph.core.errors import InputError, some_of

Columns = str | Mapping[str, str | Whole | None] | None
Choice = dict[str, str | int | None]

_USUAL_NAMES = {
    "source": "src from fromnode fromuser sourcenode sourceuser start truster trustor distruster follower blocker "
    "rater voter sender user user1 usera node1 my",
    "target": "dst tgt dest destination to tonode touser targetnode targetuser end trustee trusted trusteduser "
    "distrustee distrusted followee followed following blocked blockeduser ratee receiver recipient friend foe "
    "user2 userb node2 other otheruser",
    "listed": "username account accountaddress handle login screenname domain pubkey",
    "weight": "sign value rating score trust trustvalue trustrating trustscore trustlevel strength vote w",
    "user": "uid username customer member reviewer visitor account person rater voter startid",
    "item": "iid itemname movie film product book isbn asin sku article song track artist game business object "
    "page post url endid",
    "rating": "score stars star value rate grade vote overall movierating bookrating r",
    "count": "counts weight",
    "time": "timestamp ts date datetime unixtime createdat created updatedat creation creationdate reviewdate ratedat "
    "eventtime when",
}
_USUAL = {role: set(names.split()) for role, names in _USUAL_NAMES.items()}
_KNOWN = set(_USUAL).union(*_USUAL.values())
# These go by their own names alone, as a wrong guess would change what a row counts for.
EVIDENCE = ("ref", "reason", "verified")
MOST_LABELS = 100
# Names of columns that say what sort of row it is, even in numbers, and of those that say that a row has ended.
LABEL = re.compile(r"\w*(kind|type|severity|action|status)")
ENDING = re.compile(
    r"(is|date)?(deleted?|removed|revoked|retracted|ended|expire[sd]|expiry|expiration|cancell?ed|unfollowed|until|struck)"
    r"(at|on|date|time)?|(end|stop)(date|time)|valid(to|until)"
)
_TYPE = re.compile(r"^.*:(?=(start|end)_id)|\(.*\)$|:(int|long|short|float|double|string|token|\w*date\w*)$", re.I)


def plain_name(name: object) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def is_numbering(names: list[str]) -> bool:
    """Whether names only count the columns, as pandas' `0,1,2` and R's `V1,V2,V3` do."""
    numbers = [re.sub("^(column|col|c|v|x)", "", plain_name(name)) for name in names if name]
    return len(numbers) > 1 and any(numbers == [str(start + at) for at in range(len(numbers))] for start in (0, 1))


def _untyped(name: str) -> str:
    """`rating:int` and `r.rating` are the rating, and `user.id` is the user."""
    whole = plain_name(name := _TYPE.sub("", name[:200]))
    return whole if whole.removesuffix("id") in _KNOWN else plain_name(name.rpartition(".")[2])


@dataclass(frozen=True)
class Kind:
    """One kind of table: its two ids, its number if it has one, and the option that names its columns."""

    name: str
    ids: tuple[str, str]
    value: str | None
    option: str

    @property
    def roles(self) -> tuple[str, ...]:
        evidence = EVIDENCE if self.value == "weight" else ()
        return (*self.ids, self.value, "time", *evidence) if self.value else (*self.ids, "time")

    def named(self, role: str, names: list[str]) -> list[int]:
        """The columns whose names suggest this role. An id's or a number's own name beats its other names."""
        plain = [_untyped(name) for name in names]
        if role in self.ids:
            plain = [name if name in _USUAL[role] else name.removesuffix("id") for name in plain]
        own = [at for at, name in enumerate(plain) if name == role]
        usual = [at for at, name in enumerate(plain) if name in _USUAL.get(role, ())]
        return sorted(own + usual) if role == "time" else own or usual

    def has_ids(self, names: list[str]) -> bool:
        return all(self.named(role, names) for role in self.ids)

    def listed(self, names: list[str]) -> list[int]:
        """The columns that may hold what one person's list is about."""
        return self.named(self.ids[1], names) or (self.named("listed", names) if self.value == "weight" else [])


_USERS, _ITEMS = ("source", "target"), ("user", "item")
INPUT_KINDS = {
    kind.name: kind
    for kind in (
        Kind("edges", _USERS, "weight", "edge_columns"),
        Kind("trust", _USERS, "weight", "edge_columns"),
        Kind("distrust", _USERS, "weight", "edge_columns"),
        Kind("ratings", _ITEMS, "rating", "rating_columns"),
        Kind("events", _ITEMS, "count", "event_columns"),
    )
}


class Condition(NamedTuple):
    """One test of `where`, for the named input or, without a name, for each that has the column."""

    input: str
    column: str
    negated: bool
    values: tuple[str, ...]


@checked_fields(frozen=True)
class ReadOptions:
    """What a table can't say for itself, for one command's inputs. docs/files.md describes each option."""

    edge_columns: Columns = None
    rating_columns: Columns = None
    event_columns: Columns = None
    columns: Columns = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header: Switch | None = None
    comments: Switch | None = None
    day_first: Switch | None = None
    time_format: str | None = None
    where: str | Sequence[str] = ()
    sheet: str | None = None
    distrust_values: str | Whole | None = None
    undirected: Switch | None = None
    owner: str | Whole | None = None
    skip_blank_weights: Switch | None = None

    @cached_property
    def used(self) -> set[str | Condition]:
        """The options and conditions that have applied to some input so far."""
        return set()

    def use(self, name: str) -> Any:
        """An option's value, for the code that obeys it."""
        self.used.add(name)
        return getattr(self, name)

    def refuse_unused(self) -> None:
        """Call it when all inputs are read. An option that applied to none shows that one was misunderstood."""
        if lacking := {condition.column for condition in self.conditions() if condition not in self.used}:
            raise InputError(f"There is no column {some_of(sorted(lacking))} to choose rows by.")
        for name in [field.name for field in fields(self) if field.name not in {*self.used, "where"}]:
            value, flag = getattr(self, name), name.replace("_", "-")
            if value is not None and (value is not False or name not in ("undirected", "skip_blank_weights")):
                option = f"--no-{flag}" if value is False else f"--{flag}"
                hint = "leave it out, or see what it needs on the manual's page on files"
                raise InputError(f"{option} (in Python, {name}={value!r}) applies to none of these inputs: {hint}.")

    def conditions(self) -> list[Condition]:
        found = []
        for text in [self.where] if isinstance(self.where, str) else self.where:
            if not (parts := re.fullmatch(rf"(?:({'|'.join(INPUT_KINDS)}):)?([^=<>]+?)\s*(!?)=(.*)", text)):
                raise InputError(f"Give where as in 'type=like,buy' or 'type!=dislike', not as {text!r}.")
            values = tuple(value.strip() for value in parts[4].lower().split(","))
            found.append(Condition(parts[1] or "", parts[2], bool(parts[3]), values))
        return found

    def choice(self, kind: Kind) -> Choice:
        """The columns that the user named, by role: a name, a number from 1, or None for "there is none"."""
        given = self.use(kind.option) or {}
        if isinstance(given, str):
            parts = [part.partition("=") for part in given.split(",")]
            pairs = [(role.strip().lower(), _column(column.strip())) for role, _, column in parts]
        else:
            pairs = list(given.items())
        choice = dict(pairs)
        fit = all(role in kind.roles and column != "" for role, column in pairs)
        if not fit or len(choice) < len(pairs):
            raise InputError(
                f"Give {kind.option} as in '{kind.ids[0]}=1,{kind.ids[1]}=2', with a column's name or number for "
                f"any of {', '.join(kind.roles)}, not as {given!r}."
            )
        return choice


def _column(text: str) -> str | int | None:
    return int(text) if text.isdecimal() else None if text.lower() == "none" else text
