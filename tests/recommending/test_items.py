"""Withdrawals, events, `unrate` and neighbourhoods, on a real database."""

import pytest

import trustgraph as tg
from tests.database import frame


def test_a_withdrawn_item_leaves_every_list_until_it_is_reinstated(example, cli):
    example.save_model(tg.Recommender().fit(example.matrices()))
    item = example.recommend("ann", write=True)["item"][0]
    assert cli("withdraw", item).out == f"Withdrew {item}.\n"
    stored = (example.query(name, {"user": "ann"})["item"] for name in ("recommended", "circle_likes"))
    assert not any(item in set(items) for items in (*stored, example.recommend()["item"]))
    example.save_model(tg.Recommender().fit(example.matrices()))
    assert item not in cli("recommend", "ann", "--offline", "--reasons").out
    assert example.reinstate(item).items == [item] and example.recommend("ann")["item"][0] == item
    with pytest.raises(tg.UnknownIdError):
        example.withdraw("nothing")


def test_an_event_never_lowers_a_count_and_unrate_leaves_it(graph, database):
    graph.load(events=frame([("a", "x", 7)]).set_axis(["user", "item", "count"], axis=1))
    assert (graph.interact("a", "x").events.unchanged, graph.interact("a", "y").events.added) == (1, 1)
    graph.rate("a", "x", 4)
    assert [graph.unrate(user, "x").ratings.removed for user in ("a", "a", "nobody")] == [1, 0, 0]
    data = graph.matrices()
    assert (list(data.users), data.events.data.tolist(), data.ratings.nnz) == (["a"], [7, 1], 0)


def test_a_neighbourhood_follows_trust_for_so_many_hops(graph):
    graph.load(frame([*((str(n), str(n + 1), 1) for n in range(8)), ("1", "foe", -1), ("foe", "beyond", 1)]))
    graph.rate("3", "x", 5)
    graph.ban(["2", "8"])
    near = {hops: graph.matrices("0", hops=hops) for hops in (1, 3, 6)}
    assert ["".join(data.users) for data in near.values()] == ["01", "0123foe", "0123456foe"]
    assert (near[3].trust.nnz, near[3].ratings.nnz, near[3].banned, near[3].focus) == (3, 1, ("2",), ("0",))
    for bad in ({"users": "0", "hops": 7}, {"hops": 2}):
        with pytest.raises(tg.InputError, match="hops"):
            graph.matrices(**bad)
