"""Paths and DataFrames in, checked rows out."""

import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from gzip import BadGzipFile
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from trustgraph.core.errors import InputError, LimitError
from trustgraph.files import limits
from trustgraph.files.delimited import read_blocks, read_delimited
from trustgraph.files.formats import refuse_other_bytes, refuse_other_text
from trustgraph.files.tables import text_table
from trustgraph.files.workbooks import workbook_table
from trustgraph.tables.frames import frame_origin, frame_table
from trustgraph.tables.kinds import INPUT_KINDS, Kind, ReadOptions
from trustgraph.tables.meanings import chosen_rows
from trustgraph.tables.rows import Rows, checked_rows
from trustgraph.tables.table import Origin, Table

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def read_rows(
    edges: Source | None = None,
    trust: Source | None = None,
    distrust: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    **options: Any,
) -> Rows:
    """Read and check files or DataFrames, as a load would, with no database.

    Args:
        edges: Statements, with source, target, weight and time. A negative weight is distrust.
        trust: Statements that are all trust.
        distrust: Statements that are all distrust.
        ratings: Ratings, with user, item, rating and time.
        events: Clicks or purchases, with user and item.
        **options: How to read a file or a table, such as `edge_columns`, `time_format` or `distrust_values`. The
            manual's page on files lists them.

    Returns:
        The rows, and counts of those that were skipped.

    Raises:
        InputError: If the input can't be read, or can be read in two ways. The message says how to settle it.

    Example:
        >>> len(tg.read_rows(edges="examples/edges.csv").statements)
        34
    """
    given = {"edges": edges, "trust": trust, "distrust": distrust, "ratings": ratings, "events": events}
    return read_apart([given], **options)[0]


def read_apart(groups: list[dict[str, Source | None]], **options: Any) -> list[Rows]:
    """The rows of each group of inputs, such as those to train and to test on. An option must apply to some group."""
    chosen, rows = ReadOptions(**options), []
    for given in groups:
        tables = (_filled(source, INPUT_KINDS[name], chosen) for name, source in given.items() if source is not None)
        rows.append(checked_rows(tables))
    chosen.refuse_unused()
    return rows


def read_pairs(source: Source, roles: tuple[str, str] = ("source", "target"), **options: Any) -> pd.DataFrame:
    """Two columns of text ids, in input order and with repeats. `roles` may also be `("user", "item")`."""
    chosen = ReadOptions(**options)
    table = chosen_rows(_table(source, Kind("pairs", roles, None, "columns"), chosen))
    chosen.refuse_unused()
    columns = {role: table.ids(role) for role in roles}
    return pd.DataFrame({role: np.asarray(ids)[codes] for role, (ids, codes) in columns.items()})


def _filled(source: Source, kind: Kind, options: ReadOptions) -> Table:
    if not len(table := _table(source, kind, options)):
        raise InputError(f"{table.origin.name} has no rows.")
    return table


def _table(source: Source, kind: Kind, options: ReadOptions) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source, frame_origin(kind, options))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{kind.name} must be a path or a DataFrame, not {type(source).__name__}.")
    origin = Origin(os.fspath(source), kind, options)
    try:
        with Path(source).expanduser().open("rb") as file:
            return _file_table(file, origin)
    except FileNotFoundError:
        raise InputError(f"There is no file {origin.name}.") from None
    except (EOFError, zlib.error, BadGzipFile):
        raise InputError(f"{origin.name} is cut short or damaged: fetch or pack it again.") from None
    except OSError as error:
        raise InputError(f"{origin.name} can't be read: {error.strerror or error}.") from None


def _file_table(file: io.BufferedReader, origin: Origin) -> Table:
    """A file's first bytes tell its format, whatever its name."""
    start = file.peek(16)
    if start.startswith(b"PAR1\x15"):
        return frame_table(_parquet_frame(file, origin), origin)
    if start.startswith(b"PK\x03\x04"):
        return workbook_table(file, origin)
    refuse_other_bytes(origin.name, start)
    origin = replace(origin, unit="line")
    blocks = read_blocks(file, origin)
    head = next(blocks, "")
    refuse_other_text(origin.name, head)
    if re.match(r'\s*\{\s*"', head):
        return _json_table(chain([head], blocks), origin)
    separator, batches = read_delimited(head, blocks, origin)
    return text_table(batches, origin, separator)


def _json_table(blocks: Iterator[str], origin: Origin) -> Table:
    objects = {}
    for line, text in enumerate((text for block in blocks for text in io.StringIO(block, newline=None)), 1):
        if text.strip():
            try:
                objects[line] = {**json.loads(text)}
            except (ValueError, TypeError, RecursionError):
                raise origin.error(line, "it is no whole JSON object, as each line of JSON Lines must be") from None
    limits.check(origin.name, len(set().union(*objects.values())), limits.MAX_COLUMNS, "columns")
    # As objects, so that a gap doesn't round a column of long ids to floats.
    return frame_table(pd.DataFrame(list(objects.values()), dtype=object), origin, np.array(list(objects)))


def _parquet_frame(file: io.BufferedReader, origin: Origin) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(file)
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        limits.check_size(origin.name, about.num_rows, size)
        # Text stays packed as a dictionary, so that a long id in every row costs its length once.
        packed = pq.ParquetFile(file, read_dictionary=range(about.num_columns))
        table = packed.read(use_threads=False)
        table.validate(full=True)
        return table.to_pandas(date_as_object=False)
    except LimitError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{origin.name} is cut short or damaged: fetch or save it again.") from None
