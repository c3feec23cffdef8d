"""`Link`: the Cypher that finds, reads and writes one kind of link, whatever shape a mapping gives it.

A variable always holds a relationship. Where reviews are nodes, it is the one from the review to its subject.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from trustgraph.schema.mapping import Carrier, Mapping

SIGNS = ("trust", "distrust")


def quoted(name: str) -> str:
    """A label, type or property as Cypher text. These can't be parameters, so they are escaped."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        return name
    # Cypher reads \u0060 as a backtick even between backticks, so a backslash is spelled as an escape too.
    return "`" + name.replace("`", "``").replace("\\", "\\u005C") + "`"


def any_of(names: Iterable[str]) -> str:
    """Labels or types."""
    return "|".join(dict.fromkeys(map(quoted, names)))


def property_of(edge: str, carrier: Carrier, key: str) -> str:
    return f"{f'startNode({edge})' if carrier.review else edge}.{quoted(key)}"


def step_of(edge: str, carrier: Carrier) -> str:
    """What stands between a user and their target, with no condition."""
    return f"{_writing(carrier)}-[{edge}:{quoted(carrier.type)}]->"


def _writing(carrier: Carrier) -> str:
    return f"-[:{quoted(carrier.wrote)}]->(:{quoted(carrier.review)})" if carrier.review else ""


@dataclass(frozen=True)
class Link:
    """Cypher for the links of some kinds. Each method takes the name of the variable that holds one."""

    mapping: Mapping
    kinds: tuple[str, ...]

    def out(self, edge: str = "", readable: bool = False) -> str:
        """What stands between a user and their target in a pattern. `readable` asks for a weight that can be read."""
        step = f"-[{self._between_brackets(edge, readable)}]->"
        if not self._through:
            return step
        writing = _writing(self._through)
        return f"((){writing}){{0,1}}(){step}" if self._is_mixed else writing + step

    def into(self, edge: str = "", readable: bool = False) -> str:
        """The same, from the target back to the user."""
        step = f"<-[{self._between_brackets(edge, readable)}]-"
        if not self._through:
            return step
        writing = f"(:{quoted(self._through.review)})<-[:{quoted(self._through.wrote)}]-"
        return f"{step}()({writing}()){{0,1}}" if self._is_mixed else step + writing

    def is_readable(self, edge: str) -> str:
        return " AND ".join(filter(None, [self._condition(edge), f"0 < coalesce({self.value(edge)}, 1) <= 1e300"]))

    @property
    def types(self) -> str:
        """Those that reach the target."""
        return "|".join(self.each_type)

    @property
    def each_type(self) -> list[str]:
        return list(dict.fromkeys(quoted(carrier.type) for carrier in self._carriers))

    @property
    def first_types(self) -> str:
        """Those that leave the user."""
        return any_of(carrier.first_type for carrier in self._carriers)

    @property
    def review(self) -> str:
        """The label of reviews that are nodes, or nothing."""
        return quoted(self._through.review) if self._through else ""

    def authors(self, edge: str) -> str:
        """A list of the nodes whose link this is."""
        users = any_of(self.mapping.labels("user"))
        return self._by_type(
            edge,
            lambda one: (
                f"COLLECT {{ WITH startNode({edge}) AS review_ "
                f"MATCH (review_)<-[:{quoted(one.wrote)}]-(author_:{users}) RETURN author_ }}"
                if one.review
                else f"[startNode({edge})]"
            ),
        )

    def value(self, edge: str) -> str:
        """The weight, rating or count. It may be null, or no number."""

        def scaled(carrier: Carrier) -> str:
            value = property_of(edge, carrier, carrier.value)
            if carrier.factor == 1 and not carrier.neutral:
                return value
            amount = f"({value} - $neutral_0)" if carrier.neutral else f"coalesce({value}, 1.0)"
            return f"CASE WHEN {value} IS :: INTEGER | FLOAT THEN {amount} * {self._factor(carrier)} ELSE NaN END"

        return self._by_type(edge, scaled)

    def time(self, edge: str) -> str:
        return self._by_type(edge, lambda carrier: property_of(edge, carrier, carrier.time))

    def held(self, edge: str, key: str) -> str:
        """Any property."""
        return self._by_type(edge, lambda carrier: property_of(edge, carrier, key))

    def ref(self, edge: str) -> str:
        """Text, which is empty for none."""
        return self._text(edge, self.mapping.ref)

    def reason(self, edge: str) -> str:
        return self._text(edge, self.mapping.reason)

    def verified(self, edge: str) -> str:
        if self.kinds[0] not in SIGNS:
            return "false"
        return f"coalesce({self.held(edge, self.mapping.verified)} = true, false)"

    def _text(self, edge: str, key: str) -> str:
        return f"coalesce(toStringOrNull({self.held(edge, key)}), '')" if self.kinds[0] in SIGNS else "''"

    def written(self, edge: str) -> str:
        """What stands between a user and their target, to create a link."""
        return step_of(edge, self._carriers[0])

    def properties(self, edge: str, value: str, time: str) -> str:
        """The map that gives a link this value and time, and the topic."""

        def as_stored(carrier: Carrier) -> str:
            stored = value if carrier.factor == 1 else f"{value} / {self._factor(carrier)}"
            entries = {carrier.value: stored + (" + $neutral_0" if carrier.neutral else ""), carrier.time: time}
            return "{" + ", ".join(f"{quoted(key)}: {entry}" for key, entry in (entries | self._topic).items()) + "}"

        return self._by_type(edge, as_stored)

    def setting(self, edge: str, *changes: str) -> str:
        """Clauses that change whatever holds a link's properties. Each change is what follows a variable in SET."""

        def on(holder: str) -> str:
            return "SET " + ", ".join(holder + change for change in changes)

        if not self._through:
            return on(edge)
        is_review = f"{edge}:{quoted(self._through.type)}"
        return "\n".join(
            f"FOREACH ({name} IN CASE WHEN {test} THEN [{holder}] ELSE [] END | {on(name)})"
            for name, holder, test in (("review_", f"startNode({edge})", is_review), ("own_", edge, f"NOT {is_review}"))
        )

    def on_topic(self, edge: str) -> str:
        return " AND ".join(f"{self.held(edge, key)} = {value}" for key, value in self._topic.items())

    @property
    def _carriers(self) -> list[Carrier]:
        return [carrier for kind in self.kinds for carrier in self.mapping.carriers(kind)]

    @property
    def _through(self) -> Carrier | None:
        return next((carrier for carrier in self._carriers if carrier.review), None)

    @property
    def _is_mixed(self) -> bool:
        """Whether there are both reviews and plain relationships."""
        return len({bool(carrier.review) for carrier in self._carriers}) > 1

    @property
    def _topic(self) -> dict[str, str]:
        keys = self.mapping.where if self.kinds[0] in SIGNS else ()
        return {key: f"$topic_{place}" for place, key in enumerate(keys)}

    def _between_brackets(self, edge: str, readable: bool) -> str:
        name = edge or "edge_"
        condition = self.is_readable(name) if readable else self._condition(name)
        return f"{name}:{self.types} WHERE {condition}" if condition else f"{edge}:{self.types}"

    def _factor(self, carrier: Carrier) -> str:
        if abs(carrier.factor) == 1:
            return f"{carrier.factor:.1f}"
        return f"$factor_{_factors(self.mapping).index(carrier.factor)}"

    def _condition(self, edge: str) -> str:
        def has_sign(carrier: Carrier) -> str:
            score, neutral = property_of(edge, carrier, carrier.value), "$neutral_0" if carrier.neutral else "0"
            if not carrier.signed:
                return "true"
            if self.kinds == ("distrust",):
                return f"{score} < {neutral}"
            if self.kinds == SIGNS:
                return f"{score} <> {neutral}"
            # A score that is no number passes for trust, where it is reported as unreadable.
            return f"NOT coalesce({score} <= {neutral}, {score} IS NULL)"

        conditions = [self.on_topic(edge), self._by_type(edge, has_sign)]
        if self._through and self._is_mixed:
            conditions.append(f"({edge}:{quoted(self._through.type)}) = (startNode({edge}):{self.review})")
        return " AND ".join(condition for condition in conditions if condition not in ("", "true"))

    def _by_type(self, edge: str, expression: Callable[[Carrier], str]) -> str:
        cases = {quoted(carrier.type): expression(carrier) for carrier in self._carriers}
        *others, last = cases.values()
        branches = " ".join(f"WHEN {edge}:{type} THEN {case}" for type, case in cases.items() if case != last)
        return last if set(others) <= {last} else f"CASE {branches} ELSE {last} END"


def parameters_of(mapping: Mapping) -> dict[str, Any]:
    """The values that a link's Cypher may ask for."""
    named = {"topic": mapping.where.values(), "factor": _factors(mapping), "neutral": [mapping.neutral]}
    return {f"{name}_{place}": value for name, values in named.items() for place, value in enumerate(values)}


@lru_cache(maxsize=16)
def _factors(mapping: Mapping) -> list[float]:
    return sorted({carrier.factor for sign in SIGNS for carrier in mapping.carriers(sign)} - {1, -1})
