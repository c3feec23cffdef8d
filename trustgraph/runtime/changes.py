"""Whose reputation has moved: by the graph's own history, and by the feed where an edit left none."""

import pandas as pd

from trustgraph.core.dates import When
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store.feed import turns_by_edits
from trustgraph.store.state import Store
from trustgraph.tables.times import one_time
from trustgraph.verdicts.moves import moves


def changes(snapshot: Snapshot, store: Store, since: When) -> pd.DataFrame:
    if since is None or store.verdicts_at is None:
        return snapshot.changes(since)
    state, start = snapshot.state, one_time(since)
    told = turns_by_edits(store, start, state.as_of)
    told = told.set_axis(state.users.find(told.index))
    if state.as_of is not None:  # The past lacks the edits that left no history, or has those that came later.
        told = told[told["after"].to_numpy() == state.judge.everyone["verdict"].to_numpy()[told.index]]
    return moves(state.at(start).judge, state.judge, state.users.ids, told[told.index >= 0])
