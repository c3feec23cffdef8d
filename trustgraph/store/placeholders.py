"""What the templates in cypher/ may say, and its Cypher under a mapping.

    <<User>>  <<user_id>>  <<Item>>  <<item_id>>    labels and id properties
    <<trust>>  <<distrust>>  <<ratings>>  <<events>>  each a `Link`; <<statement>> has both signs
    <<Ref>>  <<Reason>>  <<Verified>>                 the properties with a statement's evidence
    <<banned('user')>>  <<is_struck('one', 'other')>> tests of a ban that is in force, and of a strike
    <<link>>  <<Node>>  <<node_id>>                   those of the kind that a query is run for

Names are quoted. Values, such as a topic or a type's weight, are parameters.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from trustgraph.schema.mapping import Carrier, Mapping
from trustgraph.tables.kinds import EVIDENCE

LEADS_TO = dict.fromkeys(("trust", "distrust", "inferred", "struck"), "user") | {"ratings": "item", "events": "item"}
VERDICT_PROPERTIES = ("standing", "credibility", "say", "established", "verdict", "chance")
_SIGNS = ("trust", "distrust")


def quoted(name: str) -> str:
    """A label, type or property as Cypher text. These can't be parameters, so they are escaped."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        return name
    # Cypher reads \u0060 as a backtick even between backticks, so a backslash is spelled as an escape too.
    return "`" + name.replace("`", "``").replace("\\", "\\u005C") + "`"


@dataclass(frozen=True)
class Link:
    """Cypher for the relationships of some kinds. Each method takes the name of the variable that holds one."""

    mapping: Mapping
    kinds: tuple[str, ...]

    def __call__(self, edge: str = "") -> str:
        """What stands between a pattern's brackets."""
        condition = self._condition(edge or "edge_")
        return f"{edge or 'edge_'}:{self.types} WHERE {condition}" if condition else f"{edge}:{self.types}"

    def readable(self, edge: str) -> str:
        """The same, for those whose weight can be read."""
        return f"{edge}:{self.types} WHERE {self.is_readable(edge)}"

    def is_readable(self, edge: str) -> str:
        return " AND ".join(filter(None, [self._condition(edge), f"0 < coalesce({self.value(edge)}, 1) <= 1e300"]))

    @property
    def types(self) -> str:
        return "|".join(self.each_type)

    @property
    def each_type(self) -> list[str]:
        return list(dict.fromkeys(quoted(carrier.type) for carrier in self._carriers))

    def value(self, edge: str) -> str:
        """The weight, rating or count. It may be null, or no number."""

        def scaled(carrier: Carrier) -> str:
            value = f"{edge}.{quoted(carrier.value)}"
            if carrier.factor == 1:
                return value
            product = f"coalesce({value}, 1.0) * {self._factor(carrier)}"
            return f"CASE WHEN {value} IS :: INTEGER | FLOAT THEN {product} ELSE NaN END"

        return self._by_type(edge, scaled)

    def time(self, edge: str) -> str:
        return self._by_type(edge, lambda carrier: f"{edge}.{quoted(carrier.time)}")

    def ref(self, edge: str) -> str:
        """Text, which is empty for none."""
        return self._text(edge, self.mapping.ref)

    def reason(self, edge: str) -> str:
        return self._text(edge, self.mapping.reason)

    def verified(self, edge: str) -> str:
        return f"coalesce({edge}.{quoted(self.mapping.verified)} = true, false)" if self.kinds[0] in _SIGNS else "false"

    def _text(self, edge: str, key: str) -> str:
        return f"coalesce(toStringOrNull({edge}.{quoted(key)}), '')" if self.kinds[0] in _SIGNS else "''"

    @property
    def written_type(self) -> str:
        return quoted(self._carriers[0].type)

    def properties(self, edge: str, value: str, time: str) -> str:
        """The map that gives a relationship this value and time, and the topic."""

        def as_stored(carrier: Carrier) -> str:
            stored = value if carrier.factor == 1 else f"{value} / {self._factor(carrier)}"
            entries = {carrier.value: stored, carrier.time: time} | self._topic
            return "{" + ", ".join(f"{quoted(key)}: {entry}" for key, entry in entries.items()) + "}"

        return self._by_type(edge, as_stored)

    def on_topic(self, edge: str) -> str:
        return " AND ".join(f"{edge}.{quoted(key)} = {value}" for key, value in self._topic.items())

    @property
    def _carriers(self) -> list[Carrier]:
        return [carrier for kind in self.kinds for carrier in self.mapping.carriers(kind)]

    @property
    def _topic(self) -> dict[str, str]:
        keys = self.mapping.where if self.kinds[0] in _SIGNS else ()
        return {key: f"$topic_{place}" for place, key in enumerate(keys)}

    def _factor(self, carrier: Carrier) -> str:
        return "-1.0" if carrier.factor == -1 else f"$factor_{_factors(self.mapping).index(carrier.factor)}"

    def _condition(self, edge: str) -> str:
        def has_sign(carrier: Carrier) -> str:
            score = f"{edge}.{quoted(carrier.value)}"
            if not carrier.signed:
                return "true"
            if self.kinds == ("distrust",):
                return f"{score} < 0"
            # A score that is no number passes for trust, where it is reported as unreadable.
            return f"{score} <> 0" if self.kinds == _SIGNS else f"NOT coalesce({score} <= 0, {score} IS NULL)"

        conditions = self.on_topic(edge), self._by_type(edge, has_sign)
        return " AND ".join(condition for condition in conditions if condition not in ("", "true"))

    def _by_type(self, edge: str, expression: Callable[[Carrier], str]) -> str:
        cases = {quoted(carrier.type): expression(carrier) for carrier in self._carriers}
        *others, last = cases.values()
        branches = " ".join(f"WHEN {edge}:{type} THEN {case}" for type, case in cases.items() if case != last)
        return last if set(others) <= {last} else f"CASE {branches} ELSE {last} END"


def placeholders(mapping: Mapping, kind: str | None) -> dict[str, Any]:
    """`kind` is "user", "item" or one of `LEADS_TO`, for a query that serves several."""
    names: dict[str, Any] = {name: Link(mapping, (name,)) for name in LEADS_TO} | {"statement": Link(mapping, _SIGNS)}
    for name, node in (("user", "user"), ("item", "item"), ("node", LEADS_TO.get(kind or "", kind))):
        if node:
            names[name.title()] = quoted(getattr(mapping, f"{node}_label"))
            names[f"{name}_id"] = quoted(getattr(mapping, f"{node}_id"))
    names["verdict_properties"] = lambda user: ", ".join(f"{user}.trustgraph_{key}" for key in VERDICT_PROPERTIES)
    names |= {name.title(): quoted(getattr(mapping, name)) for name in EVIDENCE} | {"banned": _banned}
    names["is_struck"] = _is_struck
    return names | ({"link": names[kind]} if kind in LEADS_TO else {})


def _banned(user: str) -> str:
    """A ban that has run out keeps its label until the next refresh."""
    return f"({user}:TrustgraphBanned AND coalesce({user}.trustgraph_banned_until > datetime(), true))"


def _is_struck(author: str, account: str) -> str:
    return f"EXISTS {{ ({author})-[:TRUSTGRAPH_STRUCK]->({account}) }}"


def parameters_of(mapping: Mapping) -> dict[str, Any]:
    """The values that the placeholders' Cypher may ask for."""
    named = {"topic": mapping.where.values(), "factor": _factors(mapping)}
    return {f"{name}_{place}": value for name, values in named.items() for place, value in enumerate(values)}


@lru_cache(maxsize=16)
def _factors(mapping: Mapping) -> list[float]:
    return sorted({carrier.factor for sign in _SIGNS for carrier in mapping.carriers(sign)} - {1, -1})
