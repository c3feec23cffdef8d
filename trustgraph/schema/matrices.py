"""The sparse matrices that models learn from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import csr_from, empty_csr, moved, summed_cells, values_at
from trustgraph.core.dates import to_seconds
from trustgraph.core.errors import InputError
from trustgraph.core.ids import IdIndex, Ids
from trustgraph.schema.settings import InferenceSettings
from trustgraph.tables.frames import frame_origin, frame_table
from trustgraph.tables.kinds import INPUT_KINDS, ReadOptions
from trustgraph.tables.rows import Rows, checked_rows

_NAMES = ("ratings", "events", "trust", "inferred", "distrust")


@dataclass(frozen=True, eq=False, repr=False)
class Matrices:
    """A graph as float64 CSR arrays, on one index of users and one of items, both sorted by id.

    `ratings` and `events` are users × items. A stored 0 in `ratings` is a rating, so go by the stored cells and
    never by `!= 0`. `trust`, `inferred` and `distrust` are users × users, with positive weights and no diagonal.
    `settings` says how `inferred` was made, and is None where no inference has run. `focus` names the users
    whose neighbourhood this is, and is None for a whole graph. `times` has, under the name of a matrix, the
    Unix seconds of those of its cells that have a time; `times_of` lines them up with its `data`. The statements
    of `banned` users stand in the matrices, and inference passes them over. The operator has verified the `vetted`,
    standing flows from the `anchors`, and the `withdrawn` items are on no list. The last `calibrate` found the
    `introducers`. A pair's dealings of one sign are added up. `marks` may have more arrays of users × users, with a
    cell for each pair that has "dealt" under a ref, that has a "verified" statement, or whose objections are "struck".
    """

    users: IdIndex
    items: IdIndex
    ratings: csr_array
    events: csr_array
    trust: csr_array
    inferred: csr_array
    distrust: csr_array
    settings: InferenceSettings | None = None
    focus: tuple[str, ...] | None = None
    times: Mapping[str, csr_array] = field(default_factory=dict)
    banned: tuple[str, ...] = ()
    vetted: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()
    introducers: tuple[str, ...] = ()
    marks: Mapping[str, csr_array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Kernels don't check their indexes."""
        for name in _NAMES:
            matrix, shape = (
                getattr(self, name),
                (len(self.users), len(self.items if name in _NAMES[:2] else self.users)),
            )
            if not isinstance(matrix, csr_array) or matrix.shape != shape:
                found = f"{type(matrix).__name__} of shape {getattr(matrix, 'shape', None)}"
                raise InputError(f"{name} must be a csr_array of shape {shape}, not a {found}.")
            if matrix.nnz and not 0 <= matrix.indices.min() <= matrix.indices.max() < shape[1]:
                raise InputError(f"{name} has a column outside its shape {shape}.")

    @classmethod
    def from_frames(
        cls,
        edges: pd.DataFrame | None = None,
        ratings: pd.DataFrame | None = None,
        trust: pd.DataFrame | None = None,
        distrust: pd.DataFrame | None = None,
        events: pd.DataFrame | None = None,
        *,
        anchors: Ids = (),
        vetted: Ids = (),
        banned: Ids = (),
        **options: Any,
    ) -> "Matrices":
        """Make what loading DataFrames into an empty database would give, with no database and nothing inferred.

        Args:
            edges: Statements, with source, target, weight and time. A negative weight is distrust.
            ratings: Ratings, with user, item, rating and time.
            trust: Statements that are all trust.
            distrust: Statements that are all distrust.
            events: Clicks or purchases, with user and item.
            anchors: Users whom you know to be real. Voices spread from them.
            vetted: Users whom you have verified.
            banned: Users who aren't heard.
            **options: How to read a file or a table, such as `edge_columns`, `time_format` or `distrust_values`.
                The manual's page on files lists them.

        Returns:
            The matrices.

        Raises:
            InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.
            UnknownIdError: If an anchor, or a vetted or banned user, is in none of the frames.

        Example:
            >>> tg.Matrices.from_frames(edges=pd.read_csv("examples/edges.csv")).trust.nnz
            25
        """
        given = {"edges": edges, "trust": trust, "distrust": distrust, "ratings": ratings, "events": events}
        chosen = ReadOptions(**options)
        tables = (frame_table(f, frame_origin(INPUT_KINDS[name], chosen)) for name, f in given.items() if f is not None)
        rows = checked_rows(tables)
        chosen.refuse_unused()
        data, roles = cls.from_rows(rows), {"anchors": anchors, "vetted": vetted, "banned": banned}
        named: dict[str, Any] = {
            role: tuple(data.users.ids[np.unique(data.users.positions(ids))]) for role, ids in roles.items()
        }
        return replace(data, **named)

    @classmethod
    def from_rows(cls, rows: Rows) -> "Matrices":
        """Make matrices of checked rows.

        Args:
            rows: What `read_rows` gave.

        Returns:
            The matrices, with nothing inferred.
        """
        users, items = IdIndex(rows.users), IdIndex(rows.items, "item")
        said = {"ratings": _cells(rows.ratings, users, items), "events": _cells(rows.events, users, items)}
        said |= {name: _cells(rows.statements, users, users, sign) for name, sign in (("trust", 1), ("distrust", -1))}
        marks, table = {}, rows.statements
        for mark, column in (("verified", "verified"), ("dealt", "ref")):
            if table is not None and column in table:
                marked = table[table[column].to_numpy().astype(bool) & (table["weight"] != 0)]
                marks[mark] = _cells(marked.assign(weight=1.0), users, users)[0]
        return cls(
            users,
            items,
            **{name: matrix for name, (matrix, _) in said.items()},
            inferred=empty_csr((len(users), len(users))),
            times={name: times for name, (_, times) in said.items()},
            marks=marks,
        )

    def times_of(self, name: str) -> np.ndarray:
        """Line a matrix's times up with its `data`.

        Args:
            name: "trust", "distrust", "ratings" or "events".

        Returns:
            The Unix seconds of each stored cell, or NaN.
        """
        return values_at(self.times.get(name), getattr(self, name))

    def on(self, users: IdIndex, items: IdIndex) -> "Matrices":
        """Move the data onto larger indexes.

        Args:
            users: An index with at least these users.
            items: Likewise for items.

        Returns:
            New matrices.
        """
        rows, columns = users.match(self.users.ids), items.match(self.items.ids)

        def move(name: str, matrix: csr_array) -> csr_array:
            places, index = (columns, items) if name in _NAMES[:2] else (rows, users)
            return moved(matrix, rows, places, (len(users), len(index)))

        return replace(self, users=users, items=items, **self._each(move))

    def without_banned(self) -> "Matrices":
        """The data as if the banned users had never been there.

        :meta private:
        """
        kept = np.setdiff1d(np.arange(len(self.users)), self.users.positions(self.banned))

        def cut(name: str, matrix: csr_array) -> csr_array:
            return matrix[kept] if name in _NAMES[:2] else matrix[kept][:, kept]

        gone = set(self.banned)
        roles: dict[str, Any] = {
            name: tuple(user for user in getattr(self, name) if user not in gone)
            for name in ("banned", "vetted", "anchors", "introducers")
        }
        return replace(self, users=IdIndex(self.users.ids[kept]), **roles | self._each(cut))

    def _each(self, change: Callable[[str, csr_array], csr_array]) -> dict[str, Any]:
        """The fields that hold arrays, with each of those changed."""
        named = {part: {n: change(n, cells) for n, cells in getattr(self, part).items()} for part in ("times", "marks")}
        return named | {name: change(name, getattr(self, name)) for name in _NAMES}

    def own_rows(self, rows: np.ndarray) -> "Matrices":
        """Only these users' rows, on indexes of just the ids that those hold.

        :meta private:
        """
        rows = np.unique(rows)
        own = {name: getattr(self, name)[rows] for name in _NAMES}
        users = np.unique(np.concatenate([rows, *(own[name].indices for name in _NAMES[2:])]))
        items = np.union1d(own["ratings"].indices, own["events"].indices)

        def cut(name: str, part: csr_array) -> csr_array:
            columns, cells = items if name in _NAMES[:2] else users, part.tocoo()
            ends = np.searchsorted(users, rows[cells.row]), np.searchsorted(columns, cells.col)
            return csr_from(*ends, cells.data, (len(users), len(columns)))

        return Matrices(
            IdIndex(self.users.ids[users]),
            IdIndex(self.items.ids[items], "item"),
            **{name: cut(name, own[name]) for name in _NAMES},
            focus=tuple(self.users.ids[rows]),
            banned=tuple(set(self.banned).intersection(self.users.ids[rows])),
            vetted=tuple(set(self.vetted).intersection(self.users.ids[rows])),
            times={name: cut(name, matrix[rows]) for name, matrix in self.times.items()},
        )

    def require_shared_users(self) -> None:
        """Check that somebody has both a statement and a rating. If not, the likely cause is the ids' spelling.

        Raises:
            InputError: If nobody has.
        """
        statements = self.trust + self.distrust
        speaking = np.diff(statements.indptr) > 0
        speaking[statements.indices] = True
        rating = np.diff(self.ratings.indptr + self.events.indptr) > 0
        if speaking.any() and rating.any() and not (speaking & rating).any():
            one, other = (self.users.ids[side][0] for side in (speaking, rating))
            raise InputError(
                f"The statements and the ratings share no user: the statements have ids such as {one!r}, and the "
                f"ratings such as {other!r}. Spell the ids alike, and check which column holds the user."
            )

    def __repr__(self) -> str:
        cells = (f"{getattr(self, name).nnz:,} {name}" for name in _NAMES)
        return f"Matrices({len(self.users):,} users, {len(self.items):,} items, {', '.join(cells)})"


def _cells(frame: pd.DataFrame | None, rows: IdIndex, columns: IdIndex, sign: int = 0) -> tuple[csr_array, csr_array]:
    """A matrix and its times. With a `sign`, of just the statements that have it."""
    shape = (len(rows), len(columns))
    if frame is None:
        return empty_csr(shape), empty_csr(shape)
    values = frame.iloc[:, 2].to_numpy(np.float64) * (sign or 1)
    times = to_seconds(frame["time"]) if "time" in frame else np.full(len(frame), np.nan)
    kept = values > 0 if sign else slice(None)
    sources, targets = (frame.iloc[:, end].cat.codes.to_numpy()[kept] for end in (0, 1))
    return summed_cells(sources, targets, values[kept], times[kept], shape)
