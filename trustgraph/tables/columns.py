"""Which column plays which role."""

import logging
import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from trustgraph.core.errors import InputError, some_of
from trustgraph.tables.kinds import ENDING, INPUT_KINDS, LABEL, MOST_LABELS, Condition, is_numbering, plain_name
from trustgraph.tables.numbers import looks_like_number
from trustgraph.tables.table import NOTHING, Origin, Table
from trustgraph.tables.times import DATE, looks_like_time

log = logging.getLogger(__name__)

FLAG = re.compile("true|false", re.I)
_ROW_NUMBERS = ("", "id", "index", "row", "unnamed0")


def position_of(name: object, names: list[str]) -> int | None:
    """The one column of that name, spelled exactly or else loosely."""
    for spelling in (str, plain_name):
        found = [at for at, other in enumerate(names) if spelling(other) == spelling(name)]
        if len(found) == 1:
            return found[0]
    return None


class Layout:
    """Positions of columns, from 0: their `roles`, those that may hold `times`, and the `spare` ones.

    It goes by the user's option, then usual names. The usual order counts only where the columns have no names.
    `sample` has each column's first cells.
    """

    def __init__(self, origin: Origin, names: list[str] | None, sample: list[list[str]]) -> None:
        self.origin, self.kind, self.names, self.sample = origin, origin.kind, names or [], sample
        self.choice = origin.options.choice(origin.kind)
        self.found: dict[str, list[int]] = {self.kind.ids[0]: []} if origin.owner else {}
        self.headings = self.names or [str(at + 1) for at in range(len(sample))]
        self.tested = self._tested()
        self._by_option()
        if origin.owner:  # In a list of accounts, such a column says who has a badge.
            self.found.setdefault("verified", [])
        self._by_name()
        placed = {} if names and not is_numbering(names) else self._by_order()
        self._check_found()
        dated = [at for at in self._left() if self._mostly(looks_like_time, at) and not self._is_label(at)]
        self.times = self.found.setdefault("time", dated)
        if placed:
            cells = sorted((at, role) for role, found in self.found.items() for at in found)
            row = ", ".join(f"{role} {some_of(self.sample[at][:1])}" for at, role in cells)
            log.info("%s: no names for its columns: read the first row as %s.", self.origin.name, row)
        left = self._left()
        self._check_left_out([at for at in left if at not in dated])
        self.roles = {role: found[0] for role, found in self.found.items() if found and role != "time"}
        # Beside ratings and events stand long reviews, which would only cost memory.
        kept = [at for at in left if self.kind.value == "weight" or len(set(sample[at])) <= MOST_LABELS]
        self.spare = {self.headings[at]: at for at in left if at in kept or self._is_label(at)}

    def table(self, column: Callable[[int, str], pa.ChunkedArray], lines: np.ndarray) -> Table:
        columns = {role: column(at, role) for role, at in self.roles.items()}
        if self.origin.owner:
            columns[self.kind.ids[0]] = pa.chunked_array([pa.repeat(self.origin.owner, len(lines))])
        spare = {name: column(at, "cell") for name, at in self.spare.items()}
        times, tested = [column(at, "time") for at in self.times], [(c, column(at, "cell")) for c, at in self.tested]
        headings = {role: self.headings[at] for role, at in self.roles.items()}
        settled = frozenset(self.headings[at] for _, at in self.tested)
        return Table(self.origin, columns, times, spare, lines, headings, tested, settled)

    def _tested(self) -> list[tuple[Condition, int]]:
        """The conditions that are about this table, each with its column."""
        numbers = [str(at + 1) for at in range(len(self.sample))]
        ours = [condition for condition in self.origin.options.conditions() if condition.input in ("", self.kind.name)]
        places = [position_of(c.column, numbers if c.column.isdecimal() else self.names) for c in ours]
        tested = [(condition, at) for condition, at in zip(ours, places, strict=True) if at is not None]
        self.origin.options.used.update(condition for condition, _ in tested)
        return tested

    def _by_option(self) -> None:
        for role, column in self.choice.items():
            if column is None:
                self.found[role] = []
                continue
            at = column - 1 if isinstance(column, int) else position_of(column, self.names)
            if at is None or not 0 <= at < len(self.sample):
                has = some_of(self.names, 12) if self.names else f"numbered 1 to {len(self.sample)}"
                raise InputError(f"{self.origin.name} has no column {column!r} for the {role}; its columns are {has}.")
            if at in self._taken():
                raise InputError(f"{self.kind.option} gives column {column!r} of {self.origin.name} two roles.")
            self.found[role] = [at]

    def _by_name(self) -> None:
        for role in [role for role in self.kind.roles if role not in self.found]:
            free = ["" if at in self._taken() else name for at, name in enumerate(self.names)]
            is_listed = self.origin.owner and role in self.kind.ids
            if found := self.kind.listed(free) if is_listed else self.kind.named(role, free):
                if len(found) > 1 and role != "time":
                    raise self._ask(f"has several columns that may be the {role} ({self._listed(found)})", role)
                self.found[role] = found

    def _by_order(self) -> dict[str, list[int]]:
        wanted = [role for role in self.kind.ids if role not in self.found]
        # Ids may look like Unix times, but not like dates.
        left = [at for at in self._left() if not self._mostly(DATE.search, at)]
        left = [at for at in left if at in left[: len(wanted)] or not self._mostly(looks_like_time, at)]
        # Pairs have no number, and the third column of events is as often a rating or a price as a count.
        value = [str(self.kind.value)] if self.kind.value in {"weight", "rating"} - self.found.keys() else []
        if (wanted or value) and len(left) > len(wanted) + 1:
            raise self._ask(f"has {len(self.sample)} columns and no names for them", *wanted, *value)
        self.found.update(placed := {role: [at] for role, at in zip(wanted + value, left, strict=False)})
        return placed

    def _check_found(self) -> None:
        if lacking := [role for role in self.origin.id_roles if not self.found.get(role)]:
            for other in (INPUT_KINDS["ratings"], INPUT_KINDS["edges"]):
                if other.ids != self.kind.ids and other.has_ids(self.names):
                    raise self._ask(f"has the columns of {other.name}, not of {self.kind.name}", *self.origin.id_roles)
            if len(self.sample) == 1 and self.origin.owner_hint:
                raise InputError(f"{self.origin.name} has only one column{self.origin.owner_hint}.")
            # Both are asked for, because beside `blocked_by` the known name `user` is the target.
            raise self._ask(f"has no known column for the {' or the '.join(lacking)}", *self.origin.id_roles)
        if self.kind.value == "rating" and not self.found.get("rating"):
            raise self._ask("has no known column for the rating", "rating")
        sources = set(self.kind.named("source", self.names)) - self._taken()
        if self.origin.owner and self.kind.value == "weight" and sources and "target" not in self.choice:
            raise self._ask("names a source and a target, so either give it no owner, or choose a target", "target")

    def _check_left_out(self, left: list[int]) -> None:
        """Numbers under an unknown name may be weights or counts, so they are never dropped unasked."""
        value, rated = self.kind.value, INPUT_KINDS["ratings"].named("rating", self.names)
        numeric = [at for at in left if self._mostly(looks_like_number, at) and not self._is_label(at)]
        numeric = [at for at in numeric if value == "weight" or at not in rated]
        if value and value not in self.found and numeric:
            named, none = (self.origin.columns_option(**{value: column}) for column in ("N", "none"))
            problem = f"{self.origin.name} has no column called {value}, but has numbers in {self._listed(numeric)}"
            raise InputError(f"{problem}: give its name or number as {named}, or use {none} if they are no {value}s.")
        if left and value:
            log.info("%s: took no ids, numbers or times from %s.", self.origin.name, self._listed(left))

    def _taken(self) -> set[int]:
        return {at for found in self.found.values() for at in found}

    def _left(self) -> list[int]:
        """Columns with no role yet, less row numbers and those with neither name nor cells."""
        left = [at for at in range(len(self.sample)) if at not in self._taken()]
        return [at for at in left if not self.names or not self._is_filler(at)]

    def _is_filler(self, at: int) -> bool:
        name, cells = plain_name(self.names[at]), self.sample[at]
        numbers_rows = at == 0 and len(self.sample) > 2 and name in _ROW_NUMBERS and len(set(cells)) == len(cells)
        return numbers_rows or not (self.names[at] or any(cells))

    def _is_label(self, at: int) -> bool:
        """Such a column says what sort of row it is, so its numbers are no weights or times."""
        name = plain_name(self.headings[at])
        is_chosen_by = any(at == place and condition.values != ("*",) for condition, place in self.tested)
        return bool(LABEL.fullmatch(name) or ENDING.fullmatch(name) or (is_chosen_by and self.names))

    def _mostly(self, test: Callable[[str], object], at: int) -> bool:
        cells = [cell for cell in self.sample[at] if not NOTHING.match(cell.lower())]
        return len([*filter(test, cells)]) > 0.8 * len(cells)

    def _listed(self, positions: list[int]) -> str:
        return some_of([self.headings[at] for at in positions])

    def _ask(self, problem: str, *roles: str) -> InputError:
        option = self.origin.columns_option(**dict.fromkeys(roles, "N"))
        column = f"a column's name ({some_of(self.names, 12)}) or number" if self.names else "a column's number from 1"
        none = ", or none if there is no weight" if "weight" in roles else ""
        owner = self.origin.owner_hint if self.kind.ids[0] in roles else ""
        return InputError(f"{self.origin.name} {problem}: use {option}, where N is {column}{none}{owner}.")
