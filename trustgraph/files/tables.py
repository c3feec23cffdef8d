"""Records of text become a table: the header and the columns are settled on the first rows, and held for the rest."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trustgraph.core.errors import InputError
from trustgraph.files import escaping, limits
from trustgraph.files.delimited import SPACES
from trustgraph.files.header import Header, find_header
from trustgraph.files.records import Records, Row
from trustgraph.tables.columns import Layout
from trustgraph.tables.frames import SAMPLE_ROWS
from trustgraph.tables.numbers import looks_like_number
from trustgraph.tables.table import Origin, Table, first, shown

log = logging.getLogger(__name__)


def text_table(batches: Iterator[Records], origin: Origin, separator: str | None = None) -> Table:
    spaced = separator == SPACES
    if origin.options.use("comments") is False:
        batches = (replace(batch, marked=_may_be_comments(batch, spaced)[0]) for batch in batches)
    seen, head = _head(batches, origin)
    if origin.options.header:  # It is also true of a header that needs no option.
        origin.options.use("header")
    header = find_header(head, origin, spaced)
    body = [row.cells for row in head if row.line > header.last_line and not row.marked]
    sample = [[cells[at] if at < len(cells) else "" for cells in body] for at in range(header.width)]
    names = header.names
    is_export = names is not None and names[-1] == escaping.MARK
    layout = Layout(origin, *((names[:-1], sample[:-1]) if names and is_export else (names, sample)))

    chunks: dict[int, list[pa.Array]] = {
        at: []
        for at in (*layout.roles.values(), *layout.times, *layout.spare.values(), *(at for _, at in layout.tested))
    }
    lines = []
    for batch in chain(seen, batches):
        batch = _data_rows(batch.where(batch.lines > header.last_line), header, layout, origin, spaced)
        lines.append(batch.lines)
        for at, column in chunks.items():
            column.append(batch.column(at))
    as_read = escaping.unescaped if is_export else lambda column: column
    table = layout.table(lambda at, _: as_read(pa.chunked_array(chunks[at])), np.concatenate(lines))
    banner = "\n".join(" ".join(row.cells).lower() for row in head if row.marked)
    return replace(table, semicolons=separator == ";", banner=banner)


def _head(batches: Iterator[Records], origin: Origin) -> tuple[list[Records], list[Row]]:
    """The first rows, the comments above them, and the batches that were read to find them."""
    seen: list[Records] = []
    comments: list[Row] = []
    rows: list[Row] = []
    for batch in batches:
        seen.append(batch)
        wanted = batch.where(~batch.marked).where(slice(SAMPLE_ROWS - len(rows)))
        if not rows:
            above = batch.marked & (batch.lines < (wanted.lines[0] if len(wanted) else np.inf))
            comments = batch.where(above).where(slice(-SAMPLE_ROWS, None)).rows() or comments
        limits.check(origin.name, int(wanted.widths.max(initial=0)), limits.MAX_COLUMNS, "columns")
        rows += wanted.rows()
        if len(rows) == SAMPLE_ROWS or len(seen) == 20:
            break
    if not rows:
        rest = f", only comments; if they are rows, use {origin.option('comments', False)}" if comments else ""
        raise InputError(f"{origin.name} has no rows{rest}.")
    return seen, comments + rows


def _may_be_comments(batch: Records, spaced: bool) -> tuple[np.ndarray, np.ndarray]:
    """The marked rows that are plainly comments, as `# note` is, and the others, such as `#ann,bo,1`."""
    plain = batch.marked.copy()
    pattern = r"^[#%]+$" if spaced else r"^[#%]+\s"
    plain[batch.marked] = pc.match_substring_regex(batch.where(batch.marked).column(0), pattern)
    return plain, batch.marked & ~plain


def _data_rows(batch: Records, header: Header, layout: Layout, origin: Origin, spaced: bool) -> Records:
    if batch.marked.any() and origin.options.comments is None:
        _check_comments(batch.where(_may_be_comments(batch, spaced)[1]), header, layout, origin)
    batch = batch.where(~batch.marked)
    if (batch.widths > header.width).any() and (wide := batch.filled_from(header.width)).any():
        row = batch.where(slice(first(wide), None)).where(slice(1)).rows()[0]
        problem = f"it has {len(row.cells)} cells, and the table has {header.width} columns ({shown(row.cells)})"
        raise origin.error(row.line, f"{problem}; put quotes around a cell that holds the separator")
    return _without_header(batch, header.names, layout, origin) if header.names else batch


def _check_comments(batch: Records, header: Header, layout: Layout, origin: Origin) -> None:
    """A marked row with the shape of data may be a row commented out, or one about a user such as #tag."""
    batch = batch.where((batch.widths > max(layout.roles.values())) & ~batch.filled_from(header.width))
    if len(batch := batch.where(batch.filled_from(1))):
        row = batch.where(slice(1)).rows()[0]
        either = f"{origin.option('comments', True)} or {origin.option('comments', False)}"
        raise origin.error(row.line, f"{shown(row.cells[0])} may start a comment or be an id: choose with {either}")


def _without_header(batch: Records, names: list[str], layout: Layout, origin: Origin) -> Records:
    """Files that were joined end to end repeat their header."""
    again = np.arange(len(batch))
    for at in layout.roles.values():
        cells = pc.utf8_ltrim(batch.where(again).column(at), '\ufeff"')
        again = again[np.asarray(pc.equal(pc.utf8_rtrim(cells, '"'), names[at]))]
    if not len(again) or any(map(looks_like_number, names)):
        return batch
    log.info("%s: skipped the repeated header at %s %d.", origin.name, origin.unit, batch.lines[again[0]])
    return batch.where(np.delete(np.arange(len(batch)), again))
