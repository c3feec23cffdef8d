"""A look at a graph that nobody has described: what leads where, and what the properties seem to hold."""

import re
from collections import Counter
from typing import Any, NamedTuple

from trustgraph.store.gateway import Transaction
from trustgraph.store.patterns import quoted

_SAMPLE = 5000
_ID_WORDS = "handle username login key pubkey sku code number"
_OURS = re.compile("Trustgraph|TRUSTGRAPH_|trustgraph_|TRUST_INF$|RECOMMENDED$")


class Properties:
    """Those of a sample of nodes or relationships."""

    def __init__(self, rows: list[dict[str, Any]]) -> None:
        self._size, self._values = len(rows), dict[str, list[Any]]()
        for key, value in (entry for row in rows for entry in row["properties"].items()):
            if not _OURS.match(key):
                self._values.setdefault(key, []).append(value)

    def ids(self) -> list[str]:
        """Those that nearly all have, each another value. The likeliest name comes first."""
        unique = [
            key
            for key, values in self._of_type(str, int).items()
            if len(values) >= 0.9 * self._size and len(set(values)) >= 0.99 * len(values)
        ]
        return sorted(unique, key=lambda key: (not named(key, "id uid uuid"), not named(key, _ID_WORDS), key))

    def display_name(self) -> str | None:
        return next((key for key in sorted(self._of_type(str)) if named(key, "name nickname title")), None)

    def score(self) -> str | None:
        """A number that is called like one, or else the only one that has both signs."""
        numbers = self._of_type(int, float)
        called = [key for key in sorted(numbers) if named(key, "score rating stars weight value strength")]
        signed = [key for key, values in numbers.items() if min(values) < 0 < max(values)]
        return next(iter([key for key in called if key in signed] or called or signed[: len(signed) == 1]), None)

    def range_of(self, key: str) -> tuple[float, float]:
        return min(self._values[key]), max(self._values[key])

    def time(self) -> str | None:
        dates = [key for key, values in self._values.items() if all(hasattr(value, "year") for value in values)]
        numbers = [key for key in self._of_type(int, float) if named(key, "time timestamp date at created since ts")]
        return min(dates + numbers, key=lambda key: (key != "time", key not in dates, key), default=None)

    def _of_type(self, *types: type) -> dict[str, list[Any]]:
        return {key: values for key, values in self._values.items() if all(type(value) in types for value in values)}


class Route(NamedTuple):
    """Relationships of one type between two labels."""

    source: str
    type: str
    target: str


def named(name: str, words: str) -> bool:
    """Whether one of a name's words is among these."""
    return bool({word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)} & set(words.split()))


class Schema:
    """It reads in `tx`, so use it only inside that transaction. `routes` counts relationships, the commonest first."""

    def __init__(self, tx: Transaction) -> None:
        self._tx, found = tx, list[tuple[str, list[str], list[str], int]]()
        for type in (type for type in tx.one("attach/names_in_use")["types"] if not _OURS.match(type)):
            for row in tx.rows("attach/schema_ends", None, {"type": quoted(type)}):
                sources, targets = ([one for one in row[end] if not _OURS.match(one)] for end in ("source", "target"))
                found.append((type, sources, targets, row["links"]))
        # A node with several labels goes by the commonest, so that Member:Admin is a Member.
        uses, routes = Counter[str](), Counter[Route]()
        for _, sources, targets, links in found:
            uses.update(dict.fromkeys([*sources, *targets], links))
        for type, sources, targets, links in found:
            if sources and targets:
                source, target = (max(sorted(labels), key=uses.__getitem__) for labels in (sources, targets))
                routes[Route(source, type, target)] += links
        self.routes = dict(routes.most_common())

    def of_nodes(self, label: str) -> Properties:
        return self._sample("nodes", label=label)

    def of_links(self, route: Route) -> Properties:
        return self._sample("links", **route._asdict())

    def of_sources(self, route: Route) -> Properties:
        return self._sample("reviews", **route._asdict())

    def has_one_each(self, route: Route) -> bool:
        """Whether nearly every node at its end is reached by one relationship of its type."""
        more = {"target": quoted(route.target), "type": quoted(route.type)}
        return bool(self._tx.one("attach/schema_authors", None, more, most=_SAMPLE)["share"] >= 0.8)

    def _sample(self, what: str, **names: str) -> Properties:
        more = {role: quoted(name) for role, name in names.items()}
        return Properties(self._tx.rows(f"attach/schema_{what}", None, more, most=_SAMPLE))
