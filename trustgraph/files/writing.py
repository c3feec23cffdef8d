"""Exports as CSV and Parquet. A file appears whole or not at all."""

import gzip
import os

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from trustgraph.core.drafts import replacing
from trustgraph.core.errors import InputError
from trustgraph.files.escaping import escaped
from trustgraph.tables.table import value_type

TABLE_ENDINGS = (".csv", ".csv.gz", ".parquet")


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a DataFrame, without its index, in the format that the path's ending names."""
    name = os.fspath(path).lower()
    if not name.endswith(TABLE_ENDINGS):
        raise InputError(f"{os.fspath(path)} must end in one of {', '.join(TABLE_ENDINGS)}.")
    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = pa.table([column.cast(value_type(column)) for column in table.columns], table.column_names)
    with replacing(path) as file:
        if name.endswith(".parquet"):
            import pyarrow.parquet as pq

            pq.write_table(table, file)
        elif name.endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                pyarrow.csv.write_csv(escaped(table), packed)
        else:
            pyarrow.csv.write_csv(escaped(table), file)
