"""Exports as CSV and Parquet. A file appears whole or not at all."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from trustgraph.core.errors import InputError
from trustgraph.core.table import value_type
from trustgraph.files.escaping import escaped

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


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A draft beside the path. It takes the path's place, and its permissions, only if the block ends well."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{os.fspath(path)} can't be written: it is not a plain file.")
    draft = target.with_name(f".trustgraph-{secrets.token_hex(8)}.part")
    try:
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{os.fspath(path)} can't be written: {error.strerror or error}.") from None
