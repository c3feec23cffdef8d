import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trustgraph as tg
from tests.database import frame
from tests.models.planted import planted
from trustgraph.compute.growing import RowStore
from trustgraph.compute.sparse import csr_from, values_at, with_cells, with_rows
from trustgraph.models.recommender.lists.signals import SIGNALS
from trustgraph.refresh.inference_state import InferenceState
from trustgraph.runtime.lists import Lists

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


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(cells, st.integers(1, 3)), st.dictionaries(cells, st.integers(4, 6)), st.sets(st.integers(0, 3)))
def test_replacing_rows_is_as_in_a_dict_and_leaves_earlier_versions_alone(old, new, emptied):
    rows, before, change = np.array(sorted({*emptied, *(row for row, _ in new)}), int), matrix_of(old), matrix_of(new)
    wanted = matrix_of({cell: value for cell, value in old.items() if cell[0] not in rows} | new).toarray()
    np.testing.assert_array_equal(with_rows(before, rows, change).toarray(), wanted)

    def dense(store):
        return csr_from(*store.take(np.arange(4)), (4, 5)).toarray()

    first, counts = RowStore.of(before.indptr, before.indices, before.data), np.diff(change.indptr)[rows]
    roomy = first.padded(4)
    one, other, *_ = (roomy.replaced(rows, counts, change.indices, factor * change.data) for factor in range(1, 9))
    assert set(np.flatnonzero((wanted != before.toarray()).any(axis=1))) <= set(one.unlike(roomy))
    np.testing.assert_array_equal(dense(one), wanted)
    np.testing.assert_array_equal(dense(other), wanted + change.toarray())
    np.testing.assert_array_equal(dense(roomy), before.toarray())


def random_edits(graph, rng, users, count):
    for _ in range(count):
        source, target = rng.sample(users, 2)
        rng.choice([graph.trust, graph.trust, graph.distrust])(source, target, rng.choice([0, 1, 1, 2]))


@pytest.mark.parametrize("half_life", [0, 30])
def test_an_amended_flow_gives_a_new_ones_edges_and_ties(graph, half_life):
    rng, chosen = random.Random(half_life), tg.InferenceSettings(top_k=3, half_life=half_life)
    users = [f"u{number:02}" for number in range(30)]
    graph.load(frame([(*rng.sample(users, 2), rng.choice([1, 1, 1, -1]), 1.7e9) for _ in range(300)]))
    graph.ban("u03")
    state = InferenceState.of(graph._runtime.follower.current().replica, chosen)
    for newcomers in ([], ["a", "u10 and a half"], [], ["z", "b"]):
        users += newcomers
        for newcomer in newcomers:
            graph.trust(rng.choice(users[:30]), newcomer)
            graph.trust(newcomer, rng.choice(users[:30]))
        graph.distrust(*rng.sample(users, 2))
        replica = graph._runtime.follower.current().replica
        state, anew = state.after(replica, may_amend=True), InferenceState.of(replica, chosen)
        assert state.graph is None
        places, everyone = state.users.find(anew.users.numbers), np.arange(len(users))
        found, wanted = state.method.edges(places), anew.method.edges(everyone)
        np.testing.assert_array_equal(found.target, places[wanted.target])
        np.testing.assert_allclose([found.weight, found.opposition], [wanted.weight, wanted.opposition], rtol=1e-12)
        for user in everyone[::5, None]:
            reach = state.method.reach(places[user], np.ones(1))[places]
            np.testing.assert_allclose(reach, anew.method.reach(user, np.ones(1)), rtol=1e-12)


@pytest.mark.parametrize(("seed", "events"), [(0, False), (2, True)])
def test_lists_that_follow_edit_by_edit_equal_the_librarys(graph, model_file, seed, events):
    rng, data = random.Random(seed), planted(users=40, items=30, ratings_per_user=5)

    def table(matrix, columns, *names):
        cells = matrix.tocoo()
        return pd.DataFrame(
            dict(zip(names, (data.users.ids[cells.row], columns.ids[cells.col], cells.data), strict=False))
        )

    of_items = {"events": table(data.ratings, data.items, "user", "item")}
    graph.load(
        table(data.trust, data.users, "source", "target"),
        **of_items if events else {"ratings": table(data.ratings, data.items, "user", "item", "rating")},
    )
    graph.save_model(tg.Recommender(factors=4, list_blend=dict.fromkeys(SIGNALS, 0.3)).fit(graph.matrices()))
    lists, users, items = (
        Lists(graph._runtime.follower, model_file),
        [*data.users.ids[:12], "0 new", "Zoe\u0308"],
        [*data.items.ids[:6], "new"],
    )
    lists.look_for_model()
    lists.rebuild(graph._runtime.follower.current(lists=True).replica)
    for step in range(20):
        lists.take_in(graph._runtime.follower.current(lists=True).replica)
        graph.rate(rng.choice(users), rng.choice(items), rng.choice([1.25, 4.25, 5]))
        lists.take_in(graph._runtime.follower.current().replica)  # This one knows of the rating, and hasn't read it.
        random_edits(graph, rng, users, 1)
        if step % 7 == 6:
            graph.ban(rng.choice(users[:12]))
            graph.withdraw(rng.choice(items[:3]))
    wanted = graph.recommend()
    for catch_up, tolerance in ((lists.take_in, 1e-5), (lists.rebuild, 0)):
        catch_up(graph._runtime.follower.current(lists=True).replica)
        pd.testing.assert_frame_equal(lists.now.model.recommend(), wanted, atol=tolerance)
