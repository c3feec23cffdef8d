"""The names under which a database keeps its users, items, statements and ratings."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from trustgraph.core.errors import InputError
from trustgraph.core.ids import NOT_TEXT, Id, is_id

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,18}")


@dataclass(frozen=True)
class Mapping:
    """Labels, relationship types and properties. The defaults are trustgraph's own; `attach` stores others."""

    user_label: str = "User"
    user_id: str = "id"
    item_label: str = "Item"
    item_id: str = "id"
    trust: str = "TRUST"
    trust_weight: str = "weight"
    distrust: str = "DISTRUST"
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

    def __post_init__(self) -> None:
        for field, name in self.names().items():
            if not isinstance(name, str) or not name or NOT_TEXT.search(name):
                raise InputError(f"{field} must be a name, not {name!r}.")
        types = [self.trust, self.distrust, self.rated, self.events, "TRUST_INF", "RECOMMENDED"]
        for name in types:
            if types.count(name) > 1:
                raise InputError(f"The relationship type {name!r} would have two meanings: give each its own type.")

    def names(self) -> dict[str, str]:
        return {field: name for field, name in asdict(self).items() if not field.startswith("integer_")}

    def has_integer_ids(self, kind: str) -> bool:
        return self.integer_user_ids if kind == "user" else self.integer_item_ids

    def stored_ids(self, ids: Iterable[str], kind: str = "user") -> list[Id]:
        """Ids as the database holds them. Text that is no integer's spelling stays text, and so matches nothing."""
        if not self.has_integer_ids(kind):
            return list(ids)
        return [int(id) if _WHOLE_NUMBER.fullmatch(id) and -(2**63) <= int(id) < 2**63 else id for id in ids]

    def is_id(self, value: Any, kind: str = "user") -> bool:
        return type(value) is int if self.has_integer_ids(kind) else type(value) is str and is_id(value)

    def lines(self) -> list[str]:
        user, item = f"(:{self.user_label} {{{self.user_id}}})", f"(:{self.item_label} {{{self.item_id}}})"
        return [
            f"trust     {user}-[:{self.trust} {{{self.trust_weight}, {self.trust_time}}}]->{user}",
            f"distrust  {user}-[:{self.distrust} {{{self.distrust_weight}, {self.distrust_time}}}]->{user}",
            f"ratings   {user}-[:{self.rated} {{{self.rating}, {self.rating_time}}}]->{item}",
            f"events    {user}-[:{self.events} {{{self.event_count}, {self.event_time}}}]->{item}",
        ]
