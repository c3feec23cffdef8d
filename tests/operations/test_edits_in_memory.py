import queue
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.planted import dated, planted
from tests.running_service import until
from trustgraph import Recommender, with_inferred
from trustgraph.core.sparse import csr_from, values_at, with_cells
from trustgraph.models.recommender.list_signals import SIGNALS
from trustgraph.operations.live.mirror import Edit, Mirror
from trustgraph.operations.live.views import Lists, edited_lists

cells = st.tuples(st.integers(0, 3), st.integers(0, 4))


def matrix_of(values):
    return csr_from(*np.reshape(list(values), (-1, 2)).T, list(values.values()), (4, 5))


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(cells, st.integers(0, 3)), st.dictionaries(cells, st.sampled_from([0, 7, np.nan])))
def test_setting_and_finding_cells_is_as_in_a_dict(old, new):
    found = with_cells(
        matrix_of(old), *np.reshape(list(new), (-1, 2)).astype(int).T, np.array(list(new.values()), float)
    )
    wanted = matrix_of({cell: value for cell, value in (old | new).items() if not np.isnan(value)})
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(found, part), getattr(wanted, part))
    np.testing.assert_array_equal(values_at(matrix_of(new), matrix_of(old)), [new.get(c, np.nan) for c in sorted(old)])


def test_a_reading_keeps_the_edits_that_it_may_have_missed_and_no_others():
    mirror = Mirror(lambda value, edits: value + "".join(edits))
    mirror.rebased("", time.monotonic()).result()
    mirror.add("a")
    time.sleep(0.01)
    started = time.monotonic()
    mirror.add("b")
    mirror.caught_up().result()
    assert mirror.value == "ab"
    mirror.add("c")
    mirror.rebased("READ", started).result()
    mirror.add("d")
    assert (mirror.value, mirror.lacking()) == ("READbc", ["d"])
    mirror.caught_up().result()
    assert mirror.value == "READbcd"
    mirror.close()


def test_edits_that_gather_during_a_build_share_the_next_and_wait_for_no_later_one():
    builds, turns = [], queue.Queue()
    mirror = Mirror(lambda value, edits: builds.append(edits) or turns.get(timeout=60))
    mirror.value, waits = "", []
    for edit in "abc":
        mirror.add(edit)
        waits.append(mirror.caught_up())
        until(lambda: builds)
    turns.put("")
    until(lambda: len(builds) == 2)
    mirror.add("d")
    turns.put("")
    waits[-1].result(timeout=60)
    assert builds == [["a"], ["b", "c"]]
    mirror.close()


@pytest.mark.parametrize(("seed", "events"), [(0, False), (1, False), (2, True)])
def test_lists_that_follow_edit_by_edit_equal_those_caught_up_at_once(seed, events):
    rng, data = np.random.default_rng(seed), dated(with_inferred(planted(users=40, items=30, ratings_per_user=5)))
    if events:
        data = replace(data, ratings=data.events, events=data.ratings, times={})
    blend = dict.fromkeys(SIGNALS, 0.3)
    lists = edited_lists(Lists(Recommender(factors=4, half_life=100, list_blend=blend).fit(data), data), [])
    users, items = [*data.users.ids[:12], "0 new", "Zoe\u0308"], [*data.items.ids[:6], "new"]

    def edit():
        user, when = rng.choice(users), 1.7e9 + rng.integers(10**7)
        if rng.random() < 0.15:
            kind = rng.choice(["bans", "withdrawals"])
            return Edit(kind, user if kind == "bans" else rng.choice(items[:3]), "", rng.random() < 0.7, np.nan)
        if rng.random() < 0.5:
            return Edit("ratings", user, rng.choice(items), rng.choice([1.25, 4.25, 5, np.nan]), when)
        return Edit("statements", user, rng.choice(users), rng.choice([2, -1, np.nan]), when)

    for edits in ([], [Edit("statements", "nobody", users[0], np.nan, np.nan)], *([edit(), edit()] for _ in range(15))):
        lists = edited_lists(lists, edits)
    lists = edited_lists(lists, [Edit("statements", users[0], "brief", value, np.nan) for value in (1, np.nan)])
    at_once = edited_lists(Lists(lists.saved, lists.data), [])
    assert "brief" in lists.now.model.users and lists.now.model.withdrawn == at_once.now.model.withdrawn
    pd.testing.assert_frame_equal(lists.now.model.recommend(), at_once.now.model.recommend(), atol=1e-5)
