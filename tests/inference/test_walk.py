import random
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import oracle as plain
from trustgraph.core.errors import InputError, LimitError
from trustgraph.inference import infer_edges, method_for
from trustgraph.inference.graph import affected as reached
from trustgraph.inference.methods import batches, pair_values, refuse_too_many_edges
from trustgraph.inference.paths import Chains
from trustgraph.schema.settings import InferenceSettings

seeds = given(st.integers(0, 10**6))
quick = settings(max_examples=100, derandomize=True, deadline=None)


def inferred(statements, chosen):
    users, graph = plain.signed_graph(statements)
    return plain.as_dict(users, infer_edges(graph, chosen))


@pytest.mark.parametrize("compute", [inferred, plain.oracle])
@pytest.mark.parametrize(("changes", "answers"), plain.WORKED_ANSWERS)
def test_worked_example(compute, changes, answers):
    edges = compute(plain.WORKED_EXAMPLE, InferenceSettings("walk").updated(**changes))
    for target, answer in answers.items():
        assert edges["ann", target][: len(answer)] == pytest.approx(answer, abs=1e-9)


@quick
@seeds
def test_edges_match_the_oracle(seed):
    statements, chosen = plain.random_statements(seed), plain.random_settings(seed)
    plain.assert_same_edges(inferred(statements, chosen), plain.oracle(statements, chosen))


@pytest.mark.parametrize("top_k", [1, 2, 7])
def test_the_cut_among_many_tied_candidates_matches_the_oracle(top_k):
    statements = plain.random_statements(top_k, [f"u{n}" for n in range(90)])
    statements += [("u0", "hub", 1), *(("hub", f"u{n}", 1) for n in range(90))]
    chosen = InferenceSettings("walk", top_k=top_k)
    plain.assert_same_edges(inferred(statements, chosen), plain.oracle(statements, chosen))


def test_weights_that_round_to_a_power_of_ten_tie_with_it():
    statements = [("s", "m", 1), ("m", "a", 0.2 * (1 - 1e-10)), ("m", "b", 0.2)]
    edges = inferred(statements, InferenceSettings("walk", stop_probability=0.5, top_k=1))
    assert list(edges) == [("s", "a")]


@quick
@seeds
def test_any_pairs_match_the_oracle(seed):
    statements, chosen = plain.random_statements(seed), plain.random_settings(seed)
    users, graph = plain.signed_graph(statements)
    sources, targets = np.random.default_rng(seed).integers(len(users), size=(2, 60))
    found = plain.as_dict(users, pair_values(method_for(graph, chosen), sources, targets))
    values = plain.walk_values(statements, chosen)
    plain.assert_same_edges(
        found, {pair: values[pair] for pair in zip(users.ids[sources], users.ids[targets], strict=True)}
    )


@quick
@seeds
def test_evidence_adds_up_and_lists_the_strongest_paths(seed):
    statements, chosen = plain.random_statements(seed), plain.random_settings(seed, precision=0, capped=False)
    _, graph = plain.signed_graph(statements)
    trust, distrust, stop = graph.trust.toarray(), graph.distrust.toarray(), chosen.stop_probability
    edges, method = infer_edges(graph, chosen)[:3], method_for(graph, chosen)
    for source, target, weight, opposition in zip(
        edges.source, edges.target, edges.weight, edges.opposition, strict=True
    ):
        evidence = method.evidence(source, target, 3)
        assert sum(part for _, part in evidence.vouchers) == pytest.approx(weight)
        assert sum(part for _, part in evidence.objectors) == pytest.approx(opposition)
        strengths = {
            tuple(path): stop
            * (1 - stop) ** (len(path) - 3)
            * np.prod([trust[a, b] / trust[a].sum() for a, b in pairwise(path[:-1])])
            * trust[path[-2], target]
            for path in nx.all_simple_paths(nx.DiGraph(trust), source, target, chosen.max_hops)
            if chosen.through_distrusted or not distrust[source, path].any()
        }
        assert [part for _, part in evidence.paths] == pytest.approx(sorted(strengths.values(), reverse=True)[:3])
        assert all(strengths[tuple(path)] == pytest.approx(part) for path, part in evidence.paths)


@quick
@seeds
def test_affected_covers_every_source_whose_edges_change(seed):
    before, chosen = plain.random_statements(seed), plain.random_settings(seed)
    users, rng = plain.users_of(before), random.Random(seed)
    user = rng.choice(users)
    after = [row for row in before if row[0] != user or rng.random() < 0.5] + [(user, rng.choice(users), 2)]
    after += [(name, name, 1) for name in users]
    index, graph = plain.signed_graph(after)
    affected = set(index.ids[reached(method_for(graph, chosen), index.ids == user)])
    old, new = (
        {pair: value for pair, value in plain.oracle(rows, chosen).items() if pair[0] not in affected}
        for rows in (before, after)
    )
    plain.assert_same_edges(new, old)


@quick
@seeds
def test_chains_are_shortest_and_avoid_foes(seed):
    users, graph = plain.signed_graph(plain.random_statements(seed))
    trust, distrust, max_hops = graph.trust.toarray(), graph.distrust.toarray(), 2 + seed % 5
    sources, targets = np.nonzero((distrust == 0) & ~np.eye(len(users), dtype=bool))
    chains = Chains(graph.trust, max_hops).find(sources, targets, graph.distrust)
    for source, target, row in zip(sources, targets, chains, strict=True):
        allowed = nx.DiGraph(trust * (distrust[source] == 0))
        hops = nx.single_source_shortest_path_length(allowed, source, max_hops).get(target)
        chain = row[row >= 0].tolist()
        assert len(chain) == (hops + 1 if hops else 0)
        assert not chain or ((chain[0], chain[-1]) == (source, target) and nx.is_path(allowed, chain))


def test_batches_keep_order_and_stay_within_the_budget():
    costs = np.array([1, 50, 2, 3, 4, 0, 9, 9])
    parts = batches(np.arange(8), costs, budget=10)
    assert np.concatenate(parts).tolist() == list(range(8))
    assert all(costs[part[1:]].sum() <= 10 for part in parts)


def test_too_many_edges_are_refused_from_a_sample():
    _, ring = plain.signed_graph([(str(n), str((n + 1) % 1000), 1) for n in range(1000)])
    refuse_too_many_edges(method_for(ring, InferenceSettings(top_k=0)), ring.sources(), ring.size, 5000)
    with pytest.raises(LimitError, match="about 5,000 inferred edges"):
        refuse_too_many_edges(method_for(ring, InferenceSettings(top_k=0)), ring.sources(), ring.size, 4999)


@pytest.mark.parametrize(
    "change",
    [{"max_hops": 7}, {"top_k": -1}, {"top_k": 2.5}, {"stop_probability": 1}, {"precision": float("nan")}, {"topk": 1}],
)
def test_a_bad_setting_is_named(change):
    with pytest.raises(InputError, match=next(iter(change))):
        InferenceSettings().updated(**change)


@quick
@seeds
def test_affected_by_many_covers_those_affected_by_each(seed):
    users = [f"u{number}" for number in range(40)]
    graph = plain.signed_graph(plain.random_statements(seed, users))[1]
    method, changed = (
        method_for(graph, plain.random_settings(seed)),
        np.random.default_rng(seed).random(graph.size) < 0.7,
    )
    affected = reached(method, changed)
    assert all(affected[reached(method, np.arange(graph.size) == user)].all() for user in np.flatnonzero(changed))
