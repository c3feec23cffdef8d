import csv
import gzip
import io
import random
from contextlib import suppress
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trustgraph.core.errors import InputError
from trustgraph.files import delimited, read_rows
from trustgraph.tables.kinds import INPUT_KINDS, ReadOptions
from trustgraph.tables.table import Origin

QUICK = settings(derandomize=True, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck))
PIECES = [
    *'\n\n\n\r,,,;;\t "#%.-ab1',
    "source",
    "target",
    "weight",
    "user",
    "item",
    "time",
    "1/2/24",
    "2024-01-01",
    "é",
]


@QUICK
@given(
    st.lists(st.lists(st.text('a#, ;\t"\r\né', min_size=1), min_size=1, max_size=4), min_size=1, max_size=8),
    st.sampled_from(",;\t "),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 40),
)
def test_cells_and_lines_match_the_csv_module_wherever_blocks_end(rows, separator, end, block):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=csv.QUOTE_ALL).writerows(rows)
    text.seek(0)
    oracle = csv.reader(text, delimiter=separator)
    lines = [1, *(oracle.line_num + 1 for _ in oracle)][:-1]
    origin = Origin("file", INPUT_KINDS["edges"], ReadOptions(separator=separator))
    with mock.patch.object(delimited, "_BLOCK", block):
        blocks = delimited.read_blocks(io.BufferedReader(io.BytesIO(text.getvalue().encode())), origin)
        _, batches = delimited.read_delimited(next(blocks), blocks, origin)
        found = [(row.line, row.cells) for batch in batches for row in batch.rows()]
    assert found == list(zip(lines, rows, strict=True))


def assert_read_or_refused(path, kind, **options):
    with suppress(InputError):
        rows = read_rows(**{kind: path}, **options)
        frame = next(frame for frame in (rows.statements, rows.ratings, rows.events) if frame is not None)
        assert np.isfinite(frame.iloc[:, 2]).all()
        assert not frame.duplicated(list(frame.columns[:2])).any()
        assert all(rows.users)


@QUICK
@given(
    st.lists(st.sampled_from(PIECES), max_size=40),
    st.sampled_from(list(INPUT_KINDS)),
    st.sampled_from(
        [{}, {"header": False}, {"header": True}, {"comments": False}, {"edge_columns": "source=3,time=1"}]
    ),
)
def test_any_text_is_read_or_refused(save, pieces, kind, options):
    assert_read_or_refused(save("".join(pieces)), kind, **options)


def test_damaged_files_are_read_or_refused(save):
    frame = pd.DataFrame({"user": list("aabc"), "item": list("xxyz"), "rating": [1, 2.5, 3, 4], "time": "1/2/2024"})
    book, sheet = openpyxl.Workbook(), io.BytesIO()
    for row in frame.to_numpy().tolist():
        book.active.append(row)
    book.save(sheet)
    text = frame.to_csv(index=False).encode()
    chance = random.Random(0)
    for whole in (text, gzip.compress(text, mtime=0), frame.to_parquet(), sheet.getvalue()):
        for _ in range(150):
            damaged = bytearray(whole)
            damaged[chance.randrange(len(whole))] = chance.randrange(128)
            assert_read_or_refused(save(bytes(damaged)), "ratings")
