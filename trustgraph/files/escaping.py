"""Text that a spreadsheet would run as a formula is exported behind an apostrophe.

Such a file has one more column, `MARK`. Only there is the apostrophe taken off again, so an id that starts with one
in a user's own file is read as typed.
"""

import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.tables.table import is_text

MARK = "trustgraph_escaped"
_RISKY = r"^([\s\pZ]*[-=+@＝＋－＠]|['\t\r\n])"


def escaped(table: pa.Table) -> pa.Table:
    """The table as it goes into a CSV file. It is unchanged if all of its text is harmless."""
    needs_mark = False
    for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if is_text(column):
            column = column.cast(pa.string())
            risky = pc.match_substring_regex(column, _RISKY)
            needs_mark = needs_mark or bool(pc.any(risky).as_py())
            table = table.set_column(at, name, pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column))
    return table.append_column(MARK, pa.repeat(pa.scalar(1, pa.int8()), len(table))) if needs_mark else table


def unescaped(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.starts_with(ids, "'"), pc.utf8_slice_codeunits(ids, 1), ids)
