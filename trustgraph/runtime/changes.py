"""Whose reputation has moved: by the graph's own history, and by the feed where an edit left none."""

import numpy as np
import pandas as pd

from trustgraph.core.dates import When
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.snapshot.state import GraphState
from trustgraph.store.feed import turns_by_edits
from trustgraph.store.state import Store
from trustgraph.tables.times import one_time
from trustgraph.verdicts.moves import moves


def changes(snapshot: Snapshot, store: Store, since: When) -> pd.DataFrame:
    if since is None:
        return snapshot.changes(since)
    state, start = snapshot.state, one_time(since)
    if (told := turns_by_edits(store, start, state.as_of)).empty:
        return snapshot.changes(since)
    told, ids = told.set_axis(state.users.find(told.index)), state.users.ids
    told = told[told.index >= 0]
    told = told[_verdicts(state, told) == told["after"]]
    # The first refresh of the span may have told of earlier edits, whose history then shows the word before.
    if (may_be_earlier := told["edited_since"] < start).any():
        is_in_history = _verdicts(state.at(told["edited_since"].min()), told) == told["before"]
        told = told[~(may_be_earlier & is_in_history)]
    return moves(state.at(start).judge, state.judge, ids, told)


def _verdicts(state: GraphState, told: pd.DataFrame) -> np.ndarray:
    return state.judge.rule(told.index.to_numpy(np.int64)).verdict
