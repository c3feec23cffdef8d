import itertools
import random

import numpy as np
import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.database import frame
from trustgraph.inference import SignedGraph, infer_edges, method_for

USERS = [f"u{number:02}" for number in range(30)]


def graph_with_quotas(seed):
    """Larger than most, and with few weights, so that rooms fill and walks tie."""
    return plain.random_statements(seed, USERS) + plain.random_statements(seed + 1000, USERS)


def edges_of(statements, settings):
    users, graph = plain.signed_graph(statements)
    return plain.as_dict(users, infer_edges(graph, settings))


@pytest.mark.parametrize("seed", range(40))
def test_edges_pairs_and_evidence_match_the_oracle(seed):
    statements = graph_with_quotas(seed) if seed % 2 else plain.random_statements(seed)
    settings = plain.random_settings(seed, "flow")
    plain.assert_same_edges(edges_of(statements, settings), plain.oracle(statements, settings))

    users, graph = plain.signed_graph(statements)
    method, flows, everyone = method_for(graph, settings), plain.flows(statements, settings), np.arange(len(users))
    pairs = plain.as_dict(users, method.pairs(np.repeat(everyone, len(users)), np.tile(everyone, len(users))))
    plain.assert_same_edges(pairs, {(a, b): flows[a].values(b) for a in users for b in users})
    halted = {(users.ids[a], users.ids[b]) for a, b in zip(*method.halted(everyone), strict=True)}
    assert halted == {(source, user) for source, flow in flows.items() for user in flow.halted}
    for source, target in random.Random(seed).sample(sorted(pairs), min(10, len(pairs))):
        evidence = method.evidence(users.position(source), users.position(target), 3)
        sums = [sum(part for _, part in side) for side in (evidence.vouchers, evidence.objectors)]
        assert sums == pytest.approx(pairs[source, target][::2])


def test_the_random_graphs_meet_the_quota():
    kept_out = 0
    for seed in range(1, 40, 2):
        settings = plain.random_settings(seed, "flow")
        for flow in plain.flows(graph_with_quotas(seed), settings).values():
            admitted = flow.admitted(plain.rank)
            weakest = min((flow.weight[user] for user in admitted), default=np.inf)
            others = flow.weight.keys() - flow.known - set(admitted)
            kept_out += any(flow.weight[user] > weakest * 1.001 and not flow.is_opposed(user) for user in others)
    assert kept_out > 20


def wired(rng, fakes, honest):
    """Trust among fakes, with links back to anyone."""
    layers = [fakes[start::3] for start in range(3)]
    wirings = [
        list(itertools.pairwise(fakes)),
        list(itertools.pairwise([*fakes, fakes[0]])),
        list(itertools.permutations(fakes, 2)),
        [edge for pair in itertools.pairwise(layers) for edge in itertools.product(*pair)],
        [(fakes[0], fake) for fake in fakes],
    ]
    edges = [edge for wiring in rng.sample(wirings, rng.randint(1, 2)) for edge in wiring]
    edges += [(rng.choice(fakes), rng.choice(honest)) for _ in range(rng.choice([0, 3, 30]))]
    slander = [(rng.choice(fakes), rng.choice(honest), -9) for _ in range(rng.choice([0, 10]))]
    return [(a, b, rng.choice([1, 1, 1e6])) for a, b in edges] + slander


@pytest.mark.parametrize("seed", range(150))
def test_fakes_behind_one_user_hold_at_most_their_room_and_less_than_a_friends_weight(seed):
    rng, settings = random.Random(seed), plain.random_settings(seed, "flow", min_weight=0)
    honest, fakes = graph_with_quotas(seed), [f"fake{number}" for number in range(rng.choice([3, 12, 40]))]
    gate = rng.choice(USERS)
    entries = [(gate, fake, rng.choice([1, 1e9])) for fake in rng.sample(fakes, rng.choice([1, 3, len(fakes)]))]
    statements = [*honest, *entries, *wired(rng, fakes, [*USERS, *[gate] * 30])]
    users, graph = plain.signed_graph(statements)
    method, (trust, _) = method_for(graph, settings), plain.by_sign(statements)
    edges, at = plain.as_dict(users, infer_edges(graph, settings)), users.position(gate)
    for source in set(users) - {gate, *fakes}:
        taken = [edges[source, fake][0] for fake in fakes if (source, fake) in edges]
        expanded, masses, _ = method._expansions(users.position(source))
        if settings.top_k:
            assert len(taken) <= max(2, np.ceil(1.5 * settings.top_k * masses[expanded == at].max(initial=0) - 1e-7))
        if (source, gate) in trust:
            assert sum(taken) < trust[source, gate] * (1 + 1e-12)


def test_minted_accounts_take_their_room_and_no_more():
    friends = [("me", f"f{n}", 1) for n in range(5)]
    honest = [(f"f{n}", f"real{n}-{k}", 1) for n in range(1, 5) for k in range(3)]
    edges = edges_of([*friends, *honest, *(("f0", f"fake{k:02}", 1) for k in range(20))], tg.InferenceSettings())
    fakes = {
        target: weight for (source, target), (weight, _, _) in edges.items() if "fake" in target and source == "me"
    }
    assert fakes == pytest.approx({f"fake{k:02}": 0.15 / 20 for k in range(6)})
    assert sum(source == "me" for source, _ in edges) == 18


def test_a_friend_evicts_nobody_by_trusting_them():
    friends = [("me", f"f{n}", 1) for n in range(5)]
    honest = [(f"f{n}", f"real{n}-{k}", 1) for n in range(1, 5) for k in range(5)]
    # He trusts each more than their own friend does, and so sponsors them all.
    meddling = [("me", "f0", 9), *(("f0", target, 1) for _, target, _ in honest)]
    for statements in ([*friends, *honest], [*friends[1:], *honest, *meddling]):
        listed = {target for source, target in edges_of(statements, tg.InferenceSettings(top_k=20)) if source == "me"}
        assert listed == {target for _, target, _ in honest}


def test_several_vouchers_beat_one_larger_gift():
    statements = [("me", "a", 3), ("me", "b", 1), ("me", "c", 1), ("a", "x", 1), ("b", "y", 1), ("c", "y", 1)]
    edges = edges_of(statements, tg.InferenceSettings(top_k=1))
    assert edges == {("me", "y"): (pytest.approx(0.3), 2, 0)}


def test_a_low_statement_of_ones_own_outranks_inference_for_those_behind_it_too():
    statements = [("me", "a", 5), ("a", "x", 5), ("x", "y", 5)]
    before, after = (
        edges_of(rows, tg.InferenceSettings())["me", "y"] for rows in (statements, [*statements, ("me", "x", 0.1)])
    )
    assert (before[0], after[0]) == pytest.approx((5 * 0.15 * 0.85, 0.1 * 0.15))


def test_weights_too_small_for_a_float_end_well():
    ring = [
        (f"u{n}", target, weight) for n in range(6) for target, weight in ((f"u{(n + 1) % 6}", 1e-200), ("z", 1e100))
    ]
    edges = edges_of([*ring, *((b, a, w) for a, b, w in ring[::2])], tg.InferenceSettings(precision=0))
    assert all(weight > 0 for weight, _, _ in edges.values())


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
def test_fading_matches_the_oracle(method):
    for seed in range(10):
        rows = {row[:2]: row for row in plain.dated(plain.random_statements(seed), seed)}
        statements, settings = list(rows.values()), plain.random_settings(seed, method, half_life=30)
        data = tg.Matrices.from_frames(edges=frame(statements))
        edges = infer_edges(SignedGraph.of(data), settings)
        plain.assert_same_edges(plain.as_dict(data.users, edges), plain.oracle(statements, settings))
        assert tg.with_inferred(data, settings).inferred.nnz == len(edges)


def test_fading_goes_by_each_speakers_own_newest_statement():
    day = 86400
    rows = [("a", "b", 8, 1e9), ("a", "c", -8, 1e9 + 20 * day), ("a", "d", 8, None), ("a", "e", 8, 1e9 + 10 * day)]
    graph = SignedGraph.of(tg.Matrices.from_frames(edges=frame([*rows, ("b", "c", 8, 5e8)]))).faded(10)
    assert (graph.trust.data.tolist(), graph.distrust.data.tolist()) == ([2, 2, 4, 8], [8])


def test_each_method_starts_from_its_own_defaults():
    flow, walk = tg.InferenceSettings(), tg.InferenceSettings("walk")
    assert [(s.method, s.stop_probability, s.precision) for s in (flow, walk)] == [
        ("flow", 0.15, 1e-3),
        ("walk", 0.85, 1e-4),
    ]
    assert flow.updated(stop_probability=0.5).updated(method="walk") == walk
    assert walk.updated(precision=0).updated(method="walk").precision == 0
    assert walk.updated(method="flow", precision=0.01) == tg.InferenceSettings(precision=0.01)
    paper = flow.updated(paper=True)
    assert paper == tg.InferenceSettings("walk", through_distrusted=True, capped=False)
    assert paper.updated(paper=False) == paper.updated(method="flow") == flow
    for lifted in ({"capped": False}, {"through_distrusted": True}):
        with pytest.raises(tg.InputError, match="--method walk"):
            flow.updated(**lifted)
