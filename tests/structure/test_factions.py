from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import trustgraph as tg
from tests.database import frame


def snapshot(edges):
    return tg.Snapshot(tg.Matrices.from_frames(edges=edges if isinstance(edges, pd.DataFrame) else frame(edges)))


def planted(camps, seed, users=400, each=15):
    """Random pairs, which trust inside a camp and distrust across, with a twentieth of the signs flipped."""
    rng = np.random.default_rng(seed)
    camp = rng.integers(camps, size=users)
    sources, targets = np.divmod(rng.choice(users**2, users * each, replace=False), users)
    friendly = (camp[sources] == camp[targets]) ^ (rng.random(len(sources)) < 0.05)
    return camp, pd.DataFrame({"source": sources, "target": targets, "weight": np.where(friendly, 1, -1)})


def clique(names):
    return [(a, b, 1) for a, b in permutations(names, 2)]


@pytest.mark.parametrize("camps", [2, 3, 4, 5])
def test_planted_camps_are_found_and_shuffled_ones_are_not(camps, caplog):
    camp, edges = planted(camps, seed=100 + camps)
    view = snapshot(edges)
    table = view.factions().dropna()
    counts = pd.crosstab(camp[table["user"].astype(int)], table["faction"].to_numpy()).to_numpy()
    assert counts[linear_sum_assignment(-counts)].sum() >= 0.95 * len(camp)
    assert view.balance().real_camps and view.balance().unexplained == pytest.approx(0.05, abs=0.015)
    assert not caplog.text
    noise = snapshot(edges.assign(weight=np.random.default_rng(0).permutation(edges["weight"])))
    assert noise.factions()["faction"].isna().all()
    assert (
        not noise.balance().real_camps and "no real camps" in noise.balance().lines()[-1] and "no real" in caplog.text
    )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(list(permutations("abcdefg", 2))), st.sampled_from([1, 9, -1]), min_size=1))
def test_triangles_and_what_is_unexplained_equal_a_plain_count(statements):
    ties = {}
    for pair, weight in statements.items():
        ties[frozenset(pair)] = ties.get(frozenset(pair), False) or weight < 0
    triangles = [0] * 4
    for trio in combinations("abcdefg", 3):
        sides = [frozenset(pair) for pair in combinations(trio, 2)]
        if all(side in ties for side in sides):
            triangles[sum(map(ties.get, sides))] += 1
    report = snapshot([(*pair, weight) for pair, weight in statements.items()]).balance()
    assert (list(report.triangles), report.ties, report.hostile_ties) == (triangles, len(ties), sum(ties.values()))
    assert sum(report.shuffled_triangles) == pytest.approx(sum(triangles))
    assert report.unexplained * len(ties) <= min(sum(ties.values()), len(ties) - sum(ties.values())) + 1 + 1e-9


def test_the_expected_triangles_are_the_mean_of_all_shuffles():
    pairs = [*combinations("abcd", 2), ("d", "e")]
    reports = [
        snapshot([(*pair, -1 if pair in hostile else 1) for pair in pairs]).balance()
        for hostile in combinations(pairs, 2)
    ]
    assert np.mean([report.triangles for report in reports], axis=0) == pytest.approx(reports[0].shuffled_triangles)


@pytest.fixture
def feud():
    hostile = [(a, b, -1) for a in "abcd" for b in "xyz"]
    return snapshot(
        [*clique("abcde"), *clique("wxyz"), *hostile, ("e", "w", 5), ("p", "q", 1), ("a", "o", -1), ("w", "o", -1)]
    )


def test_bridges_come_first_and_bystanders_have_no_faction(feud):
    table = feud.factions()
    assert "".join(table["user"]) == "eabcdwxyzopq"
    assert table["faction"].fillna(0).tolist() == [1] * 5 + [2] * 4 + [0] * 3
    assert table.iloc[0, 2:].tolist() == [0.2, 4, 1]
    assert feud.balance().unexplained == pytest.approx(1 / 32)


def test_the_unpopular_are_no_camp_and_are_put_in_none():
    loners = [(a, f"loner{number}", -1) for a in "abc" for number in range(20)]
    assert not snapshot([*clique("abcdefgh"), *loners]).balance().real_camps
    feud = [(a, b, -1) for a in "abcdefgh" for b in "xyz"]
    table = snapshot([*clique("abcdefgh"), *clique("xyz"), *feud, *loners]).factions()
    assert table.groupby("faction").size().tolist() == [8, 3]
    assert snapshot(clique("abcd")).factions()["faction"].isna().all()


def test_a_part_opens_with_its_attributes(feud, tmp_path):
    feud.export_gephi(tmp_path / "near.graphml", "w")
    feud.export_gephi(tmp_path / "camp.graphml", faction=2)
    near, camp = (nx.read_graphml(tmp_path / f"{name}.graphml") for name in ("near", "camp"))
    assert sorted(label for _, label in near.nodes("label")) == list("eowxyz") and len(camp.edges) == 12
    assert near.edges["user:w", "user:o"] == {"type": "DISTRUST", "weight": 1, "sign": -1}
    report, node = feud.report("e"), near.nodes["user:e"]
    assert node == {"label": "e", "kind": "user", "faction": 1} | {
        name: getattr(report, name) for name in ("standing", "verdict", "credibility", "established", "banned")
    }
    for name, mistake, hint in [
        ("near.graphml", {"users": "w"}, "exists"),
        ("new.gexf", {"users": "w"}, "graphml"),
        ("new.graphml", {"users": "w", "faction": 1}, "either"),
        ("new.graphml", {"faction": 3}, "the graph has 2"),
    ]:
        with pytest.raises(tg.InputError, match=hint):
            feud.export_gephi(tmp_path / name, **mistake)


def communities(seed, groups=6, size=40):
    """No distrust at all: a fifth of the trust leaves its community."""
    rng = np.random.default_rng(seed)
    sources = rng.integers(groups * size, size=groups * size * 8)
    near = sources // size * size + rng.integers(size, size=len(sources))
    targets = np.where(rng.random(len(sources)) < 0.8, near, rng.integers(groups * size, size=len(sources)))
    return pd.DataFrame({"source": sources, "target": targets, "weight": 1})


def test_a_resolution_splits_a_friendly_camp_but_not_a_random_one():
    edges = communities(1)
    view, noise = snapshot(edges), snapshot(edges.assign(target=np.random.default_rng(0).permutation(edges["target"])))
    table = view.factions(1)
    assert table.groupby("faction")["user"].agg(lambda ids: (ids.astype(int) // 40).nunique()).tolist() == [1] * 6
    assert view.factions()["faction"].isna().all() and noise.factions(1)["faction"].isna().all()
    plain = nx.Graph(edges[edges["source"] != edges["target"]][["source", "target"]].astype(str).to_numpy().tolist())
    assert view.balance(1).modularity == pytest.approx(
        nx.community.modularity(plain, table.groupby("faction")["user"].agg(set))
    )
    with pytest.raises(tg.InputError, match="resolution must be"):
        view.factions(-1)


def assert_connected(table, edges):
    camp = table.set_index("user")["faction"].fillna(0)
    trust = edges[(edges["weight"] > 0) & (camp[edges["source"]].to_numpy() == camp[edges["target"]].to_numpy())]
    friends = nx.Graph(trust[["source", "target"]].to_numpy().tolist())
    for _, members in table.groupby("faction")["user"]:
        assert nx.node_connected_component(friends, members.iloc[0]) == set(members)


@pytest.mark.parametrize("name", ["bitcoin-otc/soc-sign-bitcoinotc.csv.gz", "nostr/edges.csv.gz"])
@pytest.mark.parametrize("resolution", [0, 1])
def test_on_real_data_every_camp_is_connected_and_keeps_its_number(data_folder, name, resolution):
    edges = (
        tg.read_rows(edges=data_folder / name)
        .statements[["source", "target", "weight"]]
        .astype({"source": str, "target": str})
    )
    view = snapshot(edges)
    table = view.factions(resolution)
    assert_connected(table, edges)
    assert table["faction"].notna().any() == (resolution > 0 or "otc" in name)
    later = view.edited(statements=[(edges["source"][0], "a newcomer", 1)]).factions(resolution, earlier=table)
    before, after = (some.set_index("user")["faction"].fillna(0) for some in (table, later))
    assert (after[before.index] == before).mean() >= 0.99


def test_stored_camps_keep_their_numbers_and_their_resolution_and_unreal_ones_are_taken_off(graph, database):
    def stored():
        return dict(database.run("MATCH (u:User) WHERE u.trustgraph_faction > 0 RETURN u.id, u.trustgraph_faction"))

    graph.load(edges=frame([*clique("abcde"), *clique("wxyz"), *[(a, b, -1) for a in "abcd" for b in "xyz"]]))
    graph.factions(write=True)
    assert (stored()["a"], stored()["w"]) == (1, 2)
    graph.load(
        edges=frame(
            [*clique("stuvw"), *clique("stuvxyz"), *clique("klm"), *[(a, b, -1) for a in "klm" for b in "abxy"]]
        )
    )
    graph.factions(write=True)
    assert [stored()[user] for user in "awsk"] == [1, 2, 2, 3]
    graph.load(edges=communities(2), sync=True, force=True)
    graph.factions(1, write=True)
    assert graph.balance().resolution == 1 and graph.factions()["faction"].nunique() == len(set(stored().values())) == 6
    graph.factions(0, write=True)
    assert stored() == {} and graph.query("freshness")["current"][3]
