import itertools
import math
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import oracle as plain
from tests.inference.influence_oracle import DETOURS, best_paths, d_max, random_case
from trustgraph.inference import infer_edges
from trustgraph.inference.graph import affected as reached
from trustgraph.inference.influence import Influence, length_limit
from trustgraph.schema.settings import InferenceSettings

seeds = given(st.integers(0, 10**6))
quick = settings(max_examples=100, derandomize=True, deadline=None)
DEFAULTS = InferenceSettings(method="influence")


def inferred(statements, chosen=DEFAULTS):
    users, graph = plain.signed_graph(statements)
    return plain.as_dict(users, infer_edges(graph, chosen))


@pytest.mark.parametrize("compute", [inferred, plain.oracle])
def test_worked_example(compute):
    # Seven users give d_max 3. The largest in-degree is di's 2, so passing bo or cy costs 2/9, and passing di 1/9.
    edges = compute(plain.WORKED_EXAMPLE, DEFAULTS)
    expected = {("ann", "di"): (3 * 7 / 9, 2, 0), ("ann", "eve"): (3 * 6 / 9, 3, 3 * 7 / 9)}
    plain.assert_same_edges({pair: values for pair, values in edges.items() if pair[0] == "ann"}, expected)


@quick
@seeds
def test_edges_and_their_order_match_the_oracle(seed):
    statements, chosen = random_case(seed)
    found, expected = inferred(statements, chosen), plain.oracle(statements, chosen)
    plain.assert_same_edges(found, expected)
    assert list(found) == list(expected)


@pytest.mark.parametrize("limit", [None, 6])
@quick
@seeds
def test_any_pairs_and_their_evidence_match_the_oracle(limit, seed):
    with pytest.MonkeyPatch.context() as patch:
        if limit:
            # The size rule gives six hops only to graphs of a million users.
            patch.setattr("trustgraph.inference.influence.length_limit", lambda users: limit)
            patch.setattr("tests.inference.influence_oracle.d_max", lambda trust, chosen: chosen.max_hops)
        check_pairs(seed)


def check_pairs(seed):
    statements, chosen = random_case(seed)
    users, graph = plain.signed_graph(statements)
    backing, blame = best_paths(*plain.by_sign(statements), chosen)
    method, rng = Influence(graph, chosen), random.Random(seed)
    among = [user for user in users if " " not in user]
    pairs = [(source, target) for source in among for target in rng.sample(among, len(among))]
    found = plain.as_dict(users, method.pairs(*(users.find(ends) for ends in zip(*pairs, strict=True))))
    for pair in pairs:
        (weight, path), (opposition, _) = (best.get(pair, (0, [None])) for best in (backing, blame))
        assert found[pair][1] == len(path) - 1
        assert math.isclose(found[pair][0], weight) and math.isclose(found[pair][2], opposition), pair

    for pair in [rng.choice(list(some)) for some in (pairs, backing, backing, blame) if some]:
        evidence, (weight, _, opposition) = method.evidence(*users.find(pair), paths=3), found[pair]
        path, objection = (users.find(best[pair][1]).tolist() if pair in best else [] for best in (backing, blame))
        assert evidence.paths == ([(path, weight)] if path else [])
        assert evidence.vouchers == ([(path[-2], weight)] if path else [])
        assert evidence.objectors == ([(objection[-2], opposition)] if objection else [])


@quick
@seeds
def test_lemma_2_bounds_every_score_and_scores_rise_with_the_gain(seed):
    statements, chosen = random_case(seed)
    binary = [(*pair, 1) for pair in plain.by_sign(statements)[0]]
    limit, earlier = d_max(plain.by_sign(binary)[0], chosen), {}
    for gain in (0, 0.01, 0.5, 1):
        edges = inferred(binary, replace(chosen, hub_gain=gain, top_k=0, min_weight=0))
        for pair, (score, hops, _) in edges.items():
            linear = (limit - hops + 1) / limit
            assert linear < score < 1 if gain else score == pytest.approx(linear)
            assert score >= earlier.get(pair, (0,))[0]
        earlier = edges


def test_a_longer_path_through_hubs_wins_and_a_tie_goes_to_the_shorter():
    def hops(fans):
        statements = [(*pair, 1) for pair in ("sa", "at", "sh", "hi", "it")]
        statements += [(f"fan {number}", hub, 1) for number in range(fans) for hub in "hi"]
        statements += [(f"fan {number}", "top", 1) for number in range(8)]
        return inferred(statements)["s", "t"][1]

    # With a largest in-degree of 8, passing a takes 9 − 1, and passing both hubs 2 × (9 − 1 − fans).
    assert [hops(fans) for fans in (3, 4, 5)] == [2, 2, 3]


def test_an_objection_does_not_pass_through_its_own_target():
    edges = inferred(DETOURS, replace(DEFAULTS, hub_gain=0))
    assert edges["s", "t"] == pytest.approx((3 / 4, 2, 0))
    assert edges["s", "u"] == pytest.approx((3 / 4, 2, 1 / 4))


def test_the_length_limit_follows_the_size():
    sizes = {0: 2, 2: 2, 3: 6, 7: 3, 874: 4, 49_288: 5, 10**7: 6, 10**9: 6}
    assert {users: length_limit(users) for users in sizes} == sizes


def test_users_without_trust_do_not_count_toward_the_size():
    foes = [("ann", f"foe {number}", -1) for number in range(500)]
    assert Influence(plain.signed_graph(plain.WORKED_EXAMPLE + foes)[1], DEFAULTS).max_hops == 3


@quick
@seeds
def test_affected_covers_every_source_whose_edges_change(seed):
    before, chosen = random_case(seed)
    editor = before[0][0]
    after = [(editor, editor, 1), (before[0][1], before[0][1], 1), *before[1:]]
    users, graph = plain.signed_graph(after)
    method = Influence(graph, chosen)
    moved = {pair[0] for pair, _ in inferred(before, chosen).items() ^ inferred(after, chosen).items()}
    assert moved <= set(users.ids[reached(method, users.ids == editor)])
    assert not reached(method, np.zeros(len(users), bool)).any()


def test_a_graph_without_trust_has_no_edges():
    assert inferred([("a", "b", -1)]) == {}


def test_the_cut_among_a_hubs_many_friends_goes_by_id():
    statements = [("s", hub, 1) for hub in "gh"] + [("s", "u01", -1)]
    statements += [(hub, f"u{number:02}", 1) for hub, number in zip(itertools.cycle("hg"), range(40))]
    edges = inferred(statements, replace(DEFAULTS, top_k=3))
    assert [target for source, target in edges if source == "s"] == ["u00", "u02", "u03"]


def test_the_cypher_engine_needs_no_numba():
    check = "import sys, trustgraph.inference.influence; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
