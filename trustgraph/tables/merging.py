"""Joining our results, whose ids are text, to users' own tables, whose ids may be whole numbers."""

from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype, is_integer_dtype, is_list_like


def merge(left: pd.DataFrame, right: pd.DataFrame, on: Any = None, **options: Any) -> pd.DataFrame:
    """`pandas.merge`, where the id 7 on one side matches "7" on the other.

    Args:
        left: A table. An index with a name counts as a column.
        right: Another.
        on: The column or columns to join on.
        **options: Other arguments of `pandas.merge`.

    Returns:
        The joined table, with such keys as text.
    """
    left, right = (side.reset_index() if any(side.index.names) else side.copy(deep=False) for side in (left, right))
    shared = left.columns.intersection(right.columns) if on is None else on
    named = (options.get(side, shared) for side in ("left_on", "right_on"))
    for keys in zip(*(names if is_list_like(names) else [names] for names in named), strict=False):
        sides = list(zip((left, right), keys, strict=True))
        kinds = [infer_dtype(side[key].astype(object)) for side, key in sides]
        if kinds.count("string") == 1:
            side, key = sides[1 - kinds.index("string")]
            # One gap makes floats of a column of whole numbers.
            numbers = side[key].astype(object).convert_dtypes()
            side[key] = numbers.astype("string") if is_integer_dtype(numbers) else side[key]
    return left.merge(right, on=on, **options)
