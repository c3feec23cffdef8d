"""A table's columns by role, whatever they were read from, and their ids as checked text."""

import re
import shlex
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.errors import InputError, LimitError
from trustgraph.core.ids import MAX_ID_LENGTH, as_id, composed
from trustgraph.tables.kinds import Condition, Kind, ReadOptions

# What programs and databases write where they have no value, and their dates of year 0 and 1.
NOTHING = re.compile(r"^(|na|nat|nan|n/a|null|nil|none|\\n|-|000[01]-0[01]-0[01].*)$")


@dataclass(frozen=True)
class Origin:
    """Where a table comes from, in the words that its messages use."""

    name: str
    kind: Kind
    options: ReadOptions
    unit: str = "row"
    is_file: bool = True

    @property
    def owner(self) -> str | None:
        """Whose rows they all are, where this is one person's list. Ratings and events must say `user=none`."""
        speaker, choice = self.kind.ids[0], self.options.choice(self.kind)
        is_list = choice[speaker] is None if speaker in choice else self.kind.value == "weight"
        has_owner = self.options.owner is not None and is_list and self.kind.value
        return as_id(self.options.use("owner")) if has_owner else None

    @property
    def id_roles(self) -> tuple[str, ...]:
        """The ids that need a column."""
        return self.kind.ids[1:] if self.owner else self.kind.ids

    def option(self, name: str, value: str | bool) -> str:
        """An option as its user would type it."""
        if not self.is_file:
            return f"{name}={value!r}"
        flag = name.replace("_", "-")
        value = shlex.quote(value) if isinstance(value, str) else value
        return f"--{flag} {value}" if isinstance(value, str) else f"--{flag}" if value else f"--no-{flag}"

    def columns_option(self, **columns: str) -> str:
        """The option for columns, with those that are given already, because it can be given only once."""
        given = {role: "none" if at is None else at for role, at in self.options.choice(self.kind).items()}
        given |= columns
        return self.option(self.kind.option, ",".join(f"{r}={given[r]}" for r in self.kind.roles if r in given))

    @property
    def owner_hint(self) -> str:
        """A message's last sentence, for a table that may lack its first id because it is one person's list."""
        if self.owner or not self.kind.value or self.options.choice(self.kind).get(self.kind.ids[0]):
            return ""
        case = "it names only targets," if self.kind.value == "weight" else "it names no user, give user=none and"
        return f". If {case} say whose list it is with {self.option('owner', 'USER')}"

    def error(self, line: int, problem: str, kind: type[InputError] = InputError) -> InputError:
        return kind(f"{self.name}, {self.unit} {line}: {problem}.")


@dataclass(frozen=True, eq=False)
class Table:
    """Unchecked columns of equal length. `lines` numbers each row as its file does.

    `times` holds every column that may be the time, and `spare` the unused columns that may be labels, by name.
    `headings` names each role's column. `tested` has the conditions of `where`, which has `settled` their columns.
    `semicolons` is a hint that 1.234 may mean a thousand and more. `banner` is the comments above the table.
    """

    origin: Origin
    columns: dict[str, pa.ChunkedArray]
    times: list[pa.ChunkedArray]
    spare: dict[str, pa.ChunkedArray]
    lines: np.ndarray
    headings: dict[str, str] = field(default_factory=dict)
    tested: list[tuple[Condition, pa.ChunkedArray]] = field(default_factory=list)
    settled: frozenset[str] = frozenset()
    semicolons: bool = False
    banner: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, row: int, problem: str, kind: type[InputError] = InputError) -> InputError:
        return self.origin.error(int(self.lines[row]), problem, kind)

    def distinct(self, role: str, otherwise: str) -> tuple[pa.Array, np.ndarray]:
        """A column's distinct values in order of appearance, and each row's position among them."""
        column = self.columns[role]
        if column.null_count == len(column):
            column = pa.chunked_array([pa.nulls(len(column), pa.string())])
        if not (is_text(column) or is_number(column)):
            raise self.error(0, f"the {role} {shown(column[0].as_py())} is {otherwise}")
        values, codes = encoded(column)
        missing = pc.equal(values, "").fill_null(True) if is_text(values) else values.is_null()
        if np.any(missing):
            # The row's other cells show a total or a row of units for what it is.
            row = first(np.asarray(missing)[codes])
            cells = [shown(cell) for other in self.columns.values() if (cell := other[row].as_py()) not in (None, "")]
            raise self.error(row, f"the {role} is missing" + (f" beside {' and '.join(cells)}" if cells else ""))
        return values, codes

    def refuse(
        self, bad: pa.Array, values: pa.Array, codes: np.ndarray, problem: str, kind: type[InputError] = InputError
    ) -> None:
        """Raise at the first row whose distinct value is bad. `{}` in the problem stands for that value."""
        if np.any(marks := np.asarray(bad)):
            row = first(marks[codes])
            raise self.error(row, problem.replace("{}", shown(values[codes[row]].as_py())), kind)

    def ids(self, role: str) -> tuple[pa.Array, np.ndarray]:
        """Like `distinct`, with the values as text: 7 and 7.0 in a column of numbers mean "7"."""
        values, codes = self.distinct(role, "neither text nor a whole number: save one id in each cell")
        if pa.types.is_floating(values.type):
            numbers = values.to_numpy()
            exact = (numbers == np.floor(numbers)) & (np.abs(numbers) < 2.0 ** (np.finfo(numbers.dtype).nmant + 1))
            self.refuse(~exact, values, codes, f"the {role} {{}} is not an exact whole number, so give ids as text")
            values = pa.array(numbers.astype(np.int64))
        accented = pc.invert(pc.string_is_ascii(values := values.cast(pa.large_string())))
        joined = pa.array([composed(id) for id in values.filter(accented).to_pylist()], values.type)
        merged = pc.replace_with_mask(values, accented, joined).dictionary_encode()
        values, codes = merged.dictionary, merged.indices.to_numpy()[codes]
        too_long = f"the {role} {{}} is longer than the limit of {MAX_ID_LENGTH:,} characters"
        self.refuse(pc.greater(pc.utf8_length(values), MAX_ID_LENGTH), values, codes, too_long, LimitError)
        self.refuse(pc.match_substring(values, "\0"), values, codes, f"the {role} {{}} holds a NUL character")
        return values, codes


def encoded(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    whole = column.dictionary_encode().combine_chunks()
    # A categorical column may list values that no row has.
    used = whole.indices.dictionary_encode("encode")
    return whole.dictionary.take(used.dictionary), used.indices.to_numpy()


def first(marks: pa.Array | np.ndarray) -> int:
    return int(np.argmax(np.asarray(marks)))


def value_type(column: pa.Array | pa.ChunkedArray) -> pa.DataType:
    return column.type.value_type if pa.types.is_dictionary(column.type) else column.type


def is_text(column: pa.Array | pa.ChunkedArray) -> bool:
    return value_type(column) in (pa.string(), pa.large_string())


def is_number(column: pa.Array | pa.ChunkedArray) -> bool:
    return any(test(value_type(column)) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal))


def shown(value: object) -> str:
    """A cell for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:50]}…"
