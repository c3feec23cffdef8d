"""`apply`, with no database."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import trustgraph as tg
from tests.database import frame
from trustgraph.changes.kinds import RoleChange, Statement
from trustgraph.snapshot.editing import applied

THEN = 1_750_000_000.0
START = tg.Snapshot(tg.Matrices.from_frames(edges=frame([("b", "c", 1, THEN + 1)])), anchors=["c"]).state
users = st.sampled_from("abc")
statements = st.builds(
    Statement, users, users, st.sampled_from([None, 1.0, -2.0]), st.sampled_from([None, THEN, THEN + 1, THEN + 2])
)
roles = st.builds(RoleChange, st.sampled_from(["ban", "unban"]), st.sampled_from("bc"))


def held(state):
    ids, cells = state.users.ids, (state.graph.trust - state.graph.distrust).tocoo()
    said = {(ids[a], ids[b]): weight for a, b, weight in zip(cells.row, cells.col, cells.data, strict=True)}
    return said, set(ids[state.graph.banned])


def by_the_manual(changes):
    """A snapshot keeps nothing of a retraction, so an older statement may follow one."""
    standing, stamped, banned = {("b", "c"): (1.0, THEN + 1)}, set(), set()
    for change in changes:
        if isinstance(change, RoleChange):
            banned = banned | {change.id} if change.holds else banned - {change.id}
            continue
        pair, time = (change.user, change.target), change.time or np.inf
        if change.time is None:
            stamped.add(pair)
        elif pair in stamped or time < standing.get(pair, (None, 0))[1]:
            continue
        standing.pop(pair, None)
        if change.value and change.user != change.target:
            standing[pair] = change.value, time
    return {pair: value for pair, (value, _) in standing.items()}, banned


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(statements | roles, max_size=8))
def test_a_batch_ends_as_the_manual_says_and_leaves_its_state_alone(changes):
    after = applied(START, changes)
    assert held(after) == by_the_manual(changes)
    assert list(after.users.ids[after.anchors]) == ["c"]
    assert held(START) == ({("b", "c"): 1.0}, set())
