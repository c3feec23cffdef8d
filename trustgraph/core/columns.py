"""Which column plays which role."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass

from trustgraph.core.errors import InputError, some_of
from trustgraph.core.kinds import KINDS, plain_name
from trustgraph.core.numbers import looks_like_number
from trustgraph.core.table import Origin
from trustgraph.core.times import looks_like_time

log = logging.getLogger(__name__)

_ROW_NUMBERS = ("", "id", "index", "row", "unnamed0")
_NEGATIVE_SIGN = re.compile(r"-(1(\.0)?)?|distrusts?|block(s|ed)?|foe|enemy|neg(ative)?", re.I)


@dataclass(frozen=True)
class Layout:
    """Positions of columns, from 0: one for each role, and those that may hold the time."""

    roles: dict[str, int]
    times: list[int]


def position_of(name: object, names: list[str]) -> int | None:
    """The one column of that name, spelled exactly or else loosely."""
    for spelling in (str, plain_name):
        found = [at for at, other in enumerate(names) if spelling(other) == spelling(name)]
        if len(found) == 1:
            return found[0]
    return None


def choose_columns(origin: Origin, names: list[str] | None, sample: list[list[str]]) -> Layout:
    """Go by the user's option, then by usual names, then by the usual order. `sample` has each column's first cells."""
    return _Chooser(origin, names, [[cell for cell in column if cell] for column in sample]).layout()


class _Chooser:
    def __init__(self, origin: Origin, names: list[str] | None, sample: list[list[str]]) -> None:
        self.origin, self.kind, self.names, self.sample = origin, origin.kind, names, sample
        self.choice = origin.options.choice(origin.kind)
        self.found: dict[str, list[int]] = {}

    def layout(self) -> Layout:
        self._by_option()
        if self.names is not None:
            self._by_name(self.names)
        if self.names is not None and all(role in self.found for role in self.kind.ids):
            self._check_left_out()
        else:
            self._by_order()
        for role in (*self.kind.ids, "rating"):
            if role in self.kind.roles and not self.found.get(role):
                raise self._ask(f"has no column for the {role}", role)
        times = self.found.pop("time", [])
        return Layout({role: found[0] for role, found in self.found.items() if found}, times)

    def _by_option(self) -> None:
        for role, column in self.choice.items():
            if column is None:
                self.found[role] = []
                continue
            at = column - 1 if isinstance(column, int) else position_of(column, self.names or [])
            if at is None or not 0 <= at < len(self.sample):
                has = some_of(self.names, 12) if self.names else f"numbered 1 to {len(self.sample)}"
                raise InputError(f"{self.origin.name} has no column {column!r} for the {role}; its columns are {has}.")
            if at in self._taken():
                raise InputError(f"{self.kind.option} gives column {column!r} of {self.origin.name} two roles.")
            self.found[role] = [at]

    def _by_name(self, names: list[str]) -> None:
        for role in self.kind.roles:
            free = ["" if at in self._taken() else name for at, name in enumerate(names)]
            if role not in self.found and (found := self.kind.named(role, free)):
                if len(found) > 1 and role != "time":
                    raise self._ask(f"has several columns that may be the {role} ({self._listed(found)})", role)
                self.found[role] = found
        if not all(role in self.found for role in self.kind.ids):
            if len(names) == 2 and "weight" not in self.choice and "weight" not in map(plain_name, names):
                # Two columns leave no room for a weight, whatever a word such as "trust" suggests.
                self.found.pop("weight", None)
            for other in (KINDS["ratings"], KINDS["edges"]):
                if other.ids != self.kind.ids and other.has_ids(names):
                    raise self._ask(f"has the columns of {other.name} ({some_of(names)}), not of {self.kind.name}")

    def _check_left_out(self) -> None:
        """A column that may hold weights or signs under another name is never dropped unasked."""
        left = self._left()
        if self.kind.value == "weight" and "weight" not in self.found:
            suspects = [at for at in left if self.kind.name == "edges" or self._mostly(looks_like_number, at)]
            if suspects := [at for at in suspects if not self._mostly(looks_like_time, at)]:
                named, none = (self.origin.columns_option(f"weight={value}") for value in ("NAME", "none"))
                raise InputError(
                    f"{self.origin.name} has no column called weight, but has {self._listed(suspects)}: "
                    f"name the weight with {named}, or give every row the weight 1 with {none}."
                )
        if self.kind.name in ("edges", "trust") and "weight" not in self.choice:
            self._check_signs(left)
        if left and self.kind.value:
            log.info("%s: did not use %s.", self.origin.name, self._listed(left))

    def _check_signs(self, left: list[int]) -> None:
        """With the sign in a column of its own, distrust would be loaded as trust."""
        if any(cell.startswith("-") for at in self.found.get("weight", []) for cell in self.sample[at]):
            return
        for at in left:
            if plain_name((self.names or [])[at]) == "sign" or any(map(_NEGATIVE_SIGN.fullmatch, self.sample[at])):
                raise InputError(
                    f"{self.origin.name} seems to mark distrust in its column {self._listed([at])}: give distrust a "
                    f"negative weight, or name the column to go by with {self.origin.columns_option('weight=NAME')}."
                )

    def _by_order(self) -> None:
        left = self._left()
        wanted = [role for role in self.kind.ids if role not in self.found]
        # Events count rows, and pairs have no number, so a third column means nothing to them.
        takes_value = self.kind.value in ("weight", "rating")
        if not wanted and (self.kind.value in self.found or not takes_value):
            return
        if "time" not in self.found and len(left) > len(wanted) and self._mostly(looks_like_time, left[-1]):
            self.found["time"] = [left.pop()]
        has_spare = self.kind.value not in self.found
        if len(left) > len(wanted) + has_spare:
            raise self._ask(f"has {len(self.sample)} columns and no header that trustgraph knows")
        if takes_value and has_spare:
            wanted.append(str(self.kind.value))
        self.found.update({role: [at] for role, at in zip(wanted, left, strict=False)})
        roles = {at: role for role, found in self.found.items() for at in found}
        order = ", ".join(roles.get(at, "unused") for at in range(max([*roles, *left], default=0) + 1))
        if all(role in self.found for role in (*self.kind.ids, "rating") if role in self.kind.roles):
            reason = "no header" if self.names is None else f"unknown header ({some_of(self.names)})"
            log.info("%s: %s: took the columns as %s.", self.origin.name, reason, order)

    def _taken(self) -> set[int]:
        return {at for found in self.found.values() for at in found}

    def _left(self) -> list[int]:
        """Columns with no role yet, less row numbers and those with neither name nor cells."""
        left = [at for at in range(len(self.sample)) if at not in self._taken()]
        if self.names is None:
            return left
        return [at for at in left if not self._numbers_rows(at) and (self.sample[at] or self.names[at])]

    def _numbers_rows(self, at: int) -> bool:
        name, cells = plain_name((self.names or [])[at]), self.sample[at]
        return (
            at == 0
            and len(self.sample) > 2
            and name in _ROW_NUMBERS
            and len(set(cells)) == len(cells)
            and (name != "id" or all(role in self.found for role in self.kind.ids))
        )

    def _mostly(self, test: Callable[[str], bool], at: int) -> bool:
        return sum(map(test, self.sample[at])) > 0.8 * len(self.sample[at])

    def _listed(self, positions: list[int]) -> str:
        return some_of([(self.names or [])[at] for at in positions])

    def _ask(self, problem: str, role: str | None = None) -> InputError:
        roles = [role] if role else [role for role in self.kind.roles if role not in ("time", "count")]
        option = self.origin.columns_option(",".join(f"{role}=N" for role in roles))
        return InputError(f"{self.origin.name} {problem}: use {option}, where N is a column's name or number.")
