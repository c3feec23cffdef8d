"""Compare a query's table with plain rows."""

import pytest

from trustgraph.cli.output import plain


def rows_of(table):
    return [tuple(record.values()) for record in plain(table)]


def assert_rows(table, expected):
    close = [
        tuple(pytest.approx(cell, rel=1e-9, abs=0) if isinstance(cell, float) else cell for cell in row)
        for row in expected
    ]
    assert rows_of(table) == close, f"found {rows_of(table)}, expected {expected}"
