"""What a replica needs to know of the past, and of the single statements behind a pair's sums. It keeps no text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from trustgraph.schema.links import BAN, NO_REF, STATEMENT, STRIKE, Spans, Terms, slots_of
from trustgraph.store.columns import links_of, numbers, read_node_columns
from trustgraph.store.editing.links import read_between
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import as_read

_WHAT = {"statements": STATEMENT, "ban": BAN, "strike": STRIKE}


def read_spans(tx: Transaction, sources: Sequence[int], standing: Terms, shelf: str | None) -> Spans:
    """What has ended, and those of these users' `standing` statements that a pair's sums don't tell."""
    columns = read_node_columns(tx, "history/past_spans", "user", sources, shelf=shelf)
    marks = np.array(columns["verified"], bool), slots_of(columns["slots"])
    what = np.array([_WHAT[name] for name in columns["what"]], np.int8)
    links, span = links_of(columns), (numbers(columns["since"]), numbers(columns["until"]))
    ended = Spans(links.source, links.target, links.value, links.time, *marks, what, *span)
    parts, corrected = [ended], ended[ended.slot != NO_REF]
    # Only where a dealing has a past must it be told from its pair's others, so only those refs are read.
    for sign, factor in (("trust", 1), ("distrust", -1)) if len(corrected.source) else ():
        found = as_read(read_between(tx, sign, corrected.source, corrected.target)[1], sign)
        parts.append(Spans.of(replace(found, value=factor * found.value, slot=slots_of(found.ref))))
    pairs = pd.Index(standing.pairs)
    return Spans.joined([*parts, Spans.of(standing[pairs.duplicated(keep=False) & ~pairs.isin(corrected.pairs)])])
