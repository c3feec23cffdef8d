"""The analysts' queries in cypher/library, each described by its own header."""

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd

from trustgraph.core.checks import Switch, checked, number, whole
from trustgraph.core.errors import InputError
from trustgraph.core.ids import as_id
from trustgraph.schema.mapping import Mapping
from trustgraph.schema.query_files import rendered, template_text
from trustgraph.store.gateway import Transaction, plain_values
from trustgraph.store.nodes import find_users, spelled
from trustgraph.store.queries import pastable, query_text

# A line of a header, such as "//   $max_hops = 6   the longest chain, up to 6".
_PARAMETER = re.compile(r"^//   \$(\w+)(?: = (\S+))?  .*?(?:up to (\d+))?$", re.MULTILINE)
_COLUMN = re.compile(r"^//   (\w+)  ", re.MULTILINE)
_LARGEST = 2_000_000_000


@dataclass(frozen=True)
class LibraryQuery:
    """A parameter whose default is None has none, and is a user's id."""

    name: str
    question: str
    defaults: dict[str, Any]
    largest: dict[str, int]
    template: str

    def parameters(self, given: dict[str, Any]) -> dict[str, Any]:
        """The given values, checked, with defaults for the rest. A value may be spelled as text."""
        if not isinstance(given, dict):
            raise InputError(f"A query's parameters must be a dict of names and values, not {given!r:.80}.")
        for name in given.keys() - self.defaults.keys():
            raise InputError(f"{self.name} has no parameter {name!r}; it has {', '.join(self.defaults) or 'none'}.")
        for name in self._user_parameters():
            if name not in given:
                raise InputError(f"{self.name} needs the parameter {name!r}, a user's id.")
        return self.defaults | {
            name: _checked(name, value, self.defaults[name], self.largest[name]) for name, value in given.items()
        }

    def run(self, tx: Transaction, given: dict[str, Any]) -> pd.DataFrame:
        columns, rows = self.rows(tx, given)
        return pd.DataFrame(rows, columns=columns)

    def rows(self, tx: Transaction, given: dict[str, Any]) -> tuple[list[str], list[list[Any]]]:
        values = self.parameters(given)
        if self._user_parameters():
            find_users(tx, [values[name] for name in self._user_parameters()])
        columns, rows = tx.table(self._text(tx), self._as_stored(values, tx))
        return columns, plain_values(rows)

    def for_browser(self, tx: Transaction, given: dict[str, Any]) -> str:
        """Cypher can't warn, so one that reads a stored value gets a column that says whether that is stale."""
        text, values = self._text(tx), self._as_stored(self.parameters(given), tx)
        if stored := self.reads(given):
            header, body = re.split(r"\n(?!//)", text, maxsplit=1)
            columns = _COLUMN.findall(header.partition("// Columns:")[2])
            text = rendered("library/parts/with_staleness", header=header, body=body.rstrip(), columns=columns)
        return pastable(text, values | {"stored_values": stored}, tx.mapping)

    def reads(self, given: dict[str, Any]) -> list[str]:
        """The stored values that its rows rest on, as the query `freshness` names them."""
        if self.name == "freshness":
            return []
        text, asks_for_standing = (
            query_text(f"library/{self.name}", Mapping()),
            self.parameters(given).get("min_standing", 1),
        )
        found = {"TRUST_INF": ":TRUST_INF" in text, "verdicts": "trustgraph_standing" in text and asks_for_standing}
        return [value for value, is_read in found.items() if is_read]

    def _text(self, tx: Transaction) -> str:
        return query_text(f"library/{self.name}", tx.mapping)

    def _user_parameters(self) -> list[str]:
        return [name for name, default in self.defaults.items() if default is None]

    def _as_stored(self, values: dict[str, Any], tx: Transaction) -> dict[str, Any]:
        names = self._user_parameters()
        ids = tx.mapping.stored_ids(spelled(tx, "user", (values[name] for name in names)))
        return values | dict(zip(names, ids, strict=True))


@cache
def library() -> dict[str, LibraryQuery]:
    names = sorted(file.name for file in files("trustgraph.cypher").joinpath("library").iterdir())
    queries = (_read(name.removesuffix(".cypher")) for name in names if name.endswith(".cypher"))
    return {query.name: query for query in queries}


def library_query(name: str) -> LibraryQuery:
    if name not in library():
        raise InputError(f"There is no query {name!r}; the queries are {', '.join(library())}.")
    return library()[name]


def _read(name: str) -> LibraryQuery:
    text = template_text(f"library/{name}")
    parameters = _PARAMETER.findall(text)
    defaults = {key: json.loads(default) if default else None for key, default, _ in parameters}
    largest = {key: int(most or _LARGEST) for key, _, most in parameters}
    return LibraryQuery(name, text.splitlines()[0].removeprefix("// "), defaults, largest, text)


def _checked(name: str, value: Any, default: Any, largest: int) -> Any:
    if default is None:
        return as_id(value)
    try:
        parsed: Any = json.loads(value.lower()) if isinstance(value, str) else value
    except ValueError:
        parsed = value
    hint = Switch if isinstance(default, bool) else (whole if isinstance(default, int) else number)(ge=0, le=largest)
    return checked(f"The parameter {name}", parsed, hint)
