"""The pairs and statements that a caller gives, in any of their forms."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, as_id
from trustgraph.files import read_pairs, read_rows
from trustgraph.reports.answers import Answer
from trustgraph.tables.kinds import ReadOptions
from trustgraph.tables.rows import Rows

Pairs: TypeAlias = str | Path | pd.DataFrame | Iterable[tuple[Id | None, Id]]
Edits: TypeAlias = str | Path | pd.DataFrame | Iterable[tuple[Id, Id, float]] | None


def pairs_of(pairs: Any, options: dict[str, Any], community: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Sources and targets as text. With `community`, a source may be missing."""
    if community and isinstance(pairs, pd.DataFrame) and pairs.isna().any(axis=None):
        # The reader of tables refuses a missing id, so it sees only which columns are meant.
        places = read_pairs(pd.DataFrame([list(map(str, range(pairs.shape[1])))], columns=pairs.columns), **options)
        pairs = pairs.iloc[:, places.iloc[0].astype(int).tolist()].convert_dtypes().astype(object).to_numpy()
    elif not isinstance(pairs, str | PathLike | pd.DataFrame):
        ReadOptions(**options).refuse_unused()
    if isinstance(pairs, str | PathLike | pd.DataFrame):
        rows = read_pairs(pairs, **options).to_numpy(object)
    else:
        listed = _tuples(pairs, "pair", "source", "target")
        rows = np.array(
            [(None if community and pd.isna(a) is True else as_id(a), as_id(b)) for a, b in listed], object
        ).reshape(-1, 2)
    return rows[:, 0], rows[:, 1]


def assessed(answers: Callable[[Any, Any], list[Answer]], pairs: Pairs, options: dict[str, Any]) -> pd.DataFrame:
    sources, targets = pairs_of(pairs, options, community=True)
    found, kinds = answers(sources, targets), {"verdict": object, "chance": float, "view": object, "reason": object}
    columns = {name: np.array([getattr(answer, name) for answer in found], kind) for name, kind in kinds.items()}
    return pd.DataFrame({"source": pd.Series(sources, dtype=object), "target": targets} | columns, copy=False)


def edits_of(statements: Any) -> Rows | None:
    if statements is None or isinstance(statements, str | PathLike | pd.DataFrame):
        return None if statements is None else read_rows(edges=statements)
    rows = [
        (as_id(a), as_id(b), weight) for a, b, weight in _tuples(statements, "statement", "source", "target", "weight")
    ]
    return read_rows(edges=pd.DataFrame(rows, columns=["source", "target", "weight"])) if rows else None


def _tuples(values: Any, noun: str, *parts: str) -> list[Any]:
    rows = list(values) if isinstance(values, Iterable) else [values]
    for row in rows:
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != len(parts):
            raise InputError(f"Each {noun} must be ({', '.join(parts)}), not {row!r:.80}.")
    return rows
