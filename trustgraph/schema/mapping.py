"""The names under which a database keeps its users, items, statements and ratings."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from trustgraph.core.checks import checked, number
from trustgraph.core.errors import InputError
from trustgraph.core.ids import NOT_TEXT, Id, is_id
from trustgraph.tables.kinds import EVIDENCE

# One relationship type, or several, each with the factor by which its weights count.
Types: TypeAlias = str | dict[str, float] | None
# Reviews as nodes: the type from an author to a review, the reviews' label, and the type from a review to its subject.
Via: TypeAlias = tuple[str, str, str] | None

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_OUR_TYPES = ("TRUST_INF", "RECOMMENDED", "TRUSTGRAPH_PAST", "TRUSTGRAPH_STRUCK")
_MOST_TYPES = 50
VIA_FIELDS = ("via", "rated_via")
STATEMENT_FIELDS = ("trust", "distrust", "signed")
# On an attached graph, a property called `verified` may mean anything, so it is read only if it is named.
UNNAMED_EVIDENCE: dict[str, Any] = {role: f"trustgraph_{role}" for role in EVIDENCE}


class Carrier(NamedTuple):
    """A relationship type that carries one kind of link, whose value is `factor` times the property `value`.

    Of a `signed` type, the `neutral` score is taken off first, and only the relationships count for which the product
    is positive. With a `review` label, the relationship leaves a review, which has the properties, and `wrote` leads
    there from its author.
    """

    type: str
    value: str
    time: str
    factor: float = 1.0
    signed: bool = False
    neutral: float = 0.0
    wrote: str = ""
    review: str = ""

    @property
    def first_type(self) -> str:
        """The one that leaves the user."""
        return self.wrote or self.type

    def pattern(self) -> str:
        properties = f"{{{self.value}, {self.time}}}"
        if self.review:
            return f"-[:{self.wrote}]->(:{self.review} {properties})-[:{self.type}]->"
        return f"-[:{self.type} {properties}]->"


@dataclass(frozen=True)
class Mapping:
    """Labels, relationship types and properties. The defaults are trustgraph's own; `attach` stores others.

    `trust`, `distrust` and `signed` are each a type, a dict of types with their weights, or None. `where` has the
    properties that a relationship must have to be a statement. Edits are refused unless the graph is `writable`.
    `ref`, `reason` and `verified` are the properties with a statement's evidence.

    `user_label` is one label or several, and `user_name` the property with a display name. `via` names reviews that are
    nodes and have a signed score, as in `("WROTE", "Review", "ABOUT")`, and `rated_via` those that rate items. A signed
    score means trust above `neutral`, and distrust below.
    """

    user_label: str | tuple[str, ...] = "User"
    user_id: str = "id"
    item_label: str = "Item"
    item_id: str = "id"
    trust: Types = "TRUST"
    trust_weight: str = "weight"
    distrust: Types = "DISTRUST"
    distrust_weight: str = "weight"
    rated: str = "RATED"
    rating: str = "rating"
    events: str = "INTERACTED"
    event_count: str = "count"
    trust_time: str = "time"
    distrust_time: str = "time"
    rating_time: str = "time"
    event_time: str = "time"
    integer_user_ids: bool = False
    integer_item_ids: bool = False
    signed: Types = None
    signed_weight: str = "weight"
    signed_time: str = "time"
    where: dict[str, str | int | float | bool] = field(default_factory=dict)
    writable: bool = False
    ref: str = "ref"
    reason: str = "reason"
    verified: str = "verified"
    user_name: str | None = None
    via: Via = None
    rated_via: Via = None
    neutral: float = 0.0

    def __post_init__(self) -> None:
        for name, value in self.names().items():
            _check_name(name, value)
        if self.user_name is not None:
            _check_name("user_name", self.user_name)
        object.__setattr__(self, "user_label", _as_labels(self.user_label))
        object.__setattr__(self, "neutral", checked("neutral", self.neutral, number(ge=-1e100, le=1e100)))
        for name in VIA_FIELDS:
            object.__setattr__(self, name, _as_via(name, getattr(self, name)))
        for name in STATEMENT_FIELDS:
            object.__setattr__(self, name, _as_types(name, getattr(self, name)))
        _check_where(self.where)
        if not (self.carriers("trust") and self.carriers("distrust")):
            raise InputError("A mapping needs a type for trust and one for distrust, or a signed one.")
        if self.via and (self.trust or self.signed):
            raise InputError("With via, the reviews hold all the trust: name no trust or signed type beside them.")
        for label in {via[1] for via in (self.via, self.rated_via) if via} & {*self.labels("user"), self.item_label}:
            raise InputError(f"The label {label!r} would have two meanings: reviews need one of their own.")
        between_users = [type for name in STATEMENT_FIELDS for type in self.types(name)]
        to_items = [carrier.type for kind in ("ratings", "events") for carrier in self.carriers(kind)]
        # The label at its end tells a rating from a statement of the same type.
        groups = [between_users, to_items] if self.item_label not in self.labels("user") else [between_users + to_items]
        for name in (name for types in groups for name in types if [*types, *_OUR_TYPES].count(name) > 1):
            raise InputError(
                f"The relationship type {name!r} would have two meanings: give each its own type, "
                "or name it as signed if its weight has a sign."
            )

    def __hash__(self) -> int:
        return hash((self.user_label, self.user_id))

    def names(self) -> dict[str, str]:
        """The fields that hold one label, type or property each."""
        others = (*STATEMENT_FIELDS, *VIA_FIELDS, "user_label", "user_name", "neutral", "where", "writable")
        return {name: value for name, value in vars(self).items() if name not in others and "integer_" not in name}

    def labels(self, kind: str) -> tuple[str, ...]:
        """Those of "user" or "item".

        :meta private:
        """
        labels = self.user_label if kind == "user" else self.item_label
        return (labels,) if isinstance(labels, str) else labels

    def types(self, name: str) -> dict[str, float]:
        """The types of "trust", "distrust" or "signed", with their weights.

        :meta private:
        """
        types = self.via[2] if name == "signed" and self.via else getattr(self, name)
        return {types: 1.0} if isinstance(types, str) else types or {}

    def carriers(self, kind: str) -> list[Carrier]:
        """For "trust", "distrust", "ratings", "events", "inferred" or "struck". Edits write the first.

        :meta private:
        """
        if kind not in ("trust", "distrust"):
            ratings, events = (
                _through(self.rated_via, Carrier(self.rated, self.rating, self.rating_time)),
                Carrier(self.events, self.event_count, self.event_time),
            )
            ours = {"inferred": "TRUST_INF", "struck": "TRUSTGRAPH_STRUCK"}
            return [
                Carrier(ours[kind], "weight", "time") if kind in ours else {"ratings": ratings, "events": events}[kind]
            ]
        return [
            self._carrier(name, type, sign * factor)
            for name, sign in (("signed", 1 if kind == "trust" else -1), (kind, 1))
            for type, factor in self.types(name).items()
        ]

    def _carrier(self, name: str, type: str, factor: float) -> Carrier:
        plain = Carrier(type, getattr(self, f"{name}_weight"), getattr(self, f"{name}_time"), factor)
        return _through(self.via, plain._replace(signed=True, neutral=self.neutral)) if name == "signed" else plain

    def has_integer_ids(self, kind: str) -> bool:
        return self.integer_user_ids if kind == "user" else self.integer_item_ids

    def stored_ids(self, ids: Iterable[str], kind: str = "user") -> list[Id]:
        """Ids as the database holds them. Text that is no integer's spelling stays text, and so matches nothing.

        :meta private:
        """
        if not self.has_integer_ids(kind):
            return list(ids)
        return [int(id) if _WHOLE_NUMBER.fullmatch(id) and -(2**63) <= int(id) < 2**63 else id for id in ids]

    def is_id(self, value: Any, kind: str = "user") -> bool:
        return type(value) is int if self.has_integer_ids(kind) else type(value) is str and is_id(value)

    def lines(self) -> list[str]:
        user = f"(:{'|'.join(self.labels('user'))} {{{self.user_id}}})"
        item = f"(:{self.item_label} {{{self.item_id}}})"
        lines = []
        for kind, target in (("trust", user), ("distrust", user), ("ratings", item), ("events", item)):
            for one in self.carriers(kind):
                line = f"{kind:<10}{user}{one.pattern()}{target}"
                if one.signed:
                    line += f" where {one.value} {'>' if one.factor > 0 else '<'} {one.neutral:g}"
                if abs(one.factor) != 1:
                    line += f", times {abs(one.factor):g}"
                lines.append(line)
        if self.where:
            lines.append(f"Statements count only where {topic_in_words(self.where)}.")
        if named := [f"{role} in {key}" for role in EVIDENCE if (key := getattr(self, role)) != UNNAMED_EVIDENCE[role]]:
            lines.append(f"Statements have their {', '.join(named)}.")
        if self.user_name:
            lines.append(f"Users have their display name in {self.user_name}.")
        if self.writable:
            first = (self.carriers(sign)[0] for sign in ("trust", "distrust"))
            written = " and ".join(dict.fromkeys(carrier.review or carrier.type for carrier in first))
            lines.append(f"Edits write {written}.")
        return lines


def topic_in_words(where: dict[str, Any]) -> str:
    return " and ".join(f"{key} = {value!r}" for key, value in where.items())


def _check_name(what: str, name: Any) -> None:
    if not isinstance(name, str) or not name or NOT_TEXT.search(name):
        raise InputError(f"{what} must be a name, not {name!r}.")


def _through(via: Via, carrier: Carrier) -> Carrier:
    return carrier._replace(wrote=via[0], review=via[1], type=via[2]) if via else carrier


def _as_via(what: str, given: Any) -> Via:
    if given is None:
        return None
    if not isinstance(given, list | tuple) or len(given) != 3:
        raise InputError(f"{what} must be a type, a label and a type, such as WROTE, Review, ABOUT, not {given!r:.80}.")
    for name in given:
        _check_name(what, name)
    return given[0], given[1], given[2]


def _as_labels(given: Any) -> str | tuple[str, ...]:
    """A single label becomes its name."""
    labels = tuple(given) if isinstance(given, list | tuple) else (given,)
    for label in labels:
        _check_name("user_label", label)
    if not 0 < len(set(labels)) == len(labels) <= _MOST_TYPES:
        raise InputError(f"user_label must name from 1 to {_MOST_TYPES} labels, and each once.")
    return labels if len(labels) > 1 else labels[0]


def _as_types(what: str, given: Any) -> Types:
    """A list becomes a dict, and a single type that counts as it stands becomes its name."""
    if given is None:
        return None
    names = list(given) if isinstance(given, list | tuple | dict) else [given]
    for name in names:
        _check_name(what, name)
    if not 0 < len(set(names)) == len(names) <= _MOST_TYPES:
        raise InputError(f"{what} must name from 1 to {_MOST_TYPES} types, and each once.")
    weights = given if isinstance(given, dict) else dict.fromkeys(names, 1.0)
    weights = {name: checked(f"The weight of {name!r}", weights[name], number(gt=0, le=1e100)) for name in names}
    return names[0] if list(weights.values()) == [1] else weights


def _check_where(where: Any) -> None:
    if not isinstance(where, dict):
        raise InputError(f"where must be a dict of properties and values, not {where!r:.80}.")
    for key, value in where.items():
        _check_name("A property in where", key)
        is_number = (type(value) is int and abs(value) < 2**63) or (type(value) is float and math.isfinite(value))
        if not (is_number or type(value) is bool or (type(value) is str and not NOT_TEXT.search(value))):
            raise InputError(f"where must give {key!r} one text, number or boolean, not {value!r:.80}.")
