import json
import random
from collections import Counter
from dataclasses import asdict, replace
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import typer

from tests import oracle as plain
from tests.database import frame
from trustgraph.cli.commands.inference_quality import evaluate_trust
from trustgraph.compute.sparse import pair_keys
from trustgraph.core.errors import InputError
from trustgraph.evaluation.inference_quality.measuring import evaluate_inference
from trustgraph.evaluation.inference_quality.rankers import Questions, by_pagerank
from trustgraph.inference.holdout import hide
from trustgraph.schema.matrices import Matrices
from trustgraph.schema.settings import InferenceSettings

unattacked = partial(evaluate_inference, attacked=0)


def camps(seed=0, size=12):
    """Five camps, whose members trust each other and distrust outsiders."""
    rng, users = random.Random(seed), range(5 * size)
    pairs = [(a, b) for a in users for b in users if a != b]
    return [
        (f"u{a}", f"u{b}", rng.choice([1, 2, 4]) * (1 if a // size == b // size else -1))
        for a, b in pairs
        if rng.random() < (0.6 if a // size == b // size else 0.1)
    ]


def strangers(seed):
    rng, users = random.Random(seed), [f"u{number}" for number in range(60)]
    pairs = sorted({tuple(rng.sample(users, 2)) for _ in range(400)})
    return [(*pair, rng.choice([1, 2, 3, -1])) for pair in pairs]


def matrices(statements):
    return Matrices.from_frames(edges=frame(statements))


def by_name(report):
    return {ranker.name: ranker for ranker in report.rankers}


def test_measures_match_a_plain_count():
    statements, chosen = strangers(1), InferenceSettings("walk", stop_probability=0.5)
    users, graph = plain.signed_graph(statements)
    held = hide(graph, 0.2, np.random.default_rng(3))[1]
    gone = set(zip(users.ids[held.sources], users.ids[held.targets], strict=True))
    assert len(gone) == round(0.2 * len(statements))
    rest = [statement for statement in statements if statement[:2] not in gone]
    stated, askers = {statement[:2] for statement in rest}, {a for a, _, weight in rest if weight > 0}
    hidden = {(a, b): weight > 0 for a, b, weight in statements if (a, b) in gone and a in askers}

    walks = plain.walk_values(rest, chosen)
    fans, critics = (Counter(b for _, b in side) for side in plain.by_sign(rest))
    # Each ranker's score, and who may be listed.
    rankers = {
        "walk": (lambda pair: walks[pair][0], lambda pair: walks[pair][0]),
        "walk - opposition": (lambda pair: walks[pair][0] - walks[pair][2], lambda pair: walks[pair][0]),
        "in-degree": (lambda pair: fans[pair[1]], lambda pair: fans[pair[1]]),
        "in-degree - distrust": (lambda pair: fans[pair[1]] - critics[pair[1]],) * 2,
    }
    report = unattacked(matrices(statements), chosen, hidden_share=0.2, seed=3)
    assert (report.hidden_trust, report.hidden_distrust) == tuple(Counter(hidden.values())[sign] for sign in (1, 0))
    for name, (score, listable) in rankers.items():
        recalls = []
        for source in {a for (a, _), trusted in hidden.items() if trusted}:
            pairs = [(source, b) for b in users if b != source and (source, b) not in stated]
            listed = sorted((pair for pair in pairs if listable(pair) > 0), key=lambda pair: -score(pair))[:20]
            recalls.append(np.mean([pair in listed for pair in pairs if hidden.get(pair)]))
        friends, foes = ([score(pair) for pair in hidden if hidden[pair] == sign] for sign in (True, False))
        auc = np.mean([(np.sign(friend - foe) + 1) / 2 for friend in friends for foe in foes])
        found = by_name(report)[name]
        expected = np.mean(recalls), auc, np.mean([score(pair) != 0 for pair in hidden])
        assert (found.recall, found.auc, found.coverage) == pytest.approx(expected), name


def test_pagerank_matches_networkx():
    statements = strangers(2)[:-30]
    users, graph = plain.signed_graph(statements)
    peer = nx.DiGraph()
    peer.add_nodes_from(users)
    peer.add_weighted_edges_from(statement for statement in statements if statement[2] > 0)
    askers = graph.sources()[:3]
    answers = by_pagerank(graph, Questions(askers, np.repeat(askers, len(users)), np.tile(np.arange(len(users)), 3)))
    for asker, scores in zip(askers, answers.scores.reshape(3, -1), strict=True):
        source = users.ids[asker]
        expected = nx.pagerank(peer, personalization={source: 1}, tol=1e-10)
        assert scores == pytest.approx([expected[user] for user in users], abs=2e-3)
        known = {source, *(b for a, b, _ in statements if a == source)}
        best = [at for at in np.argsort(-scores, kind="stable") if users.ids[at] not in known][:20]
        assert answers.listed[answers.listed >> 32 == asker].tolist() == pair_keys(asker, best).tolist()


def test_inference_finds_planted_camps_and_in_degree_does_not():
    rankers = by_name(unattacked(matrices(camps())))
    for name in ("flow", "walk", "walk - opposition", "influence", "personalized PageRank"):
        assert rankers[name].recall > 0.95 and rankers[name].auc > 0.95
    assert rankers["in-degree"].recall < 0.6 and rankers["in-degree"].auc < 0.6


def test_hidden_statements_do_not_leak_into_the_scores():
    for ranker in unattacked(matrices(strangers(0)), hidden_share=0.4).rankers:
        assert abs(ranker.auc - 0.5) < 1.5 * ranker.auc_margin < 0.25


def test_a_sample_is_seeded_and_stated():
    data = matrices(camps())
    report = unattacked(data, sample=10, seed=4)
    assert report == unattacked(data, sample=10, seed=4)
    assert report.rankers != unattacked(data, sample=10, seed=5).rankers
    assert f"a sample of 10 of the {report.eligible} users" in report.lines()[1]
    assert evaluate_inference(data, sample=0, seed=4).sources == report.eligible


def test_without_distrust_there_is_no_auc():
    report = unattacked(matrices([statement for statement in camps() if statement[2] > 0]))
    assert {ranker.auc for ranker in report.rankers} == {None}
    assert replace(by_name(report)["walk - opposition"], name="walk") == by_name(report)["walk"]
    assert report.lines()[3].split()[-2] == "-"


@pytest.mark.parametrize(
    "options", [{"hidden_share": 0}, {"hidden_share": 1}, {"sample": -1}, {"seed": -1}, {"split": "odd"}]
)
def test_bad_options_get_a_sentence(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        evaluate_inference(matrices(camps()), **options)


def test_too_few_statements_get_a_sentence():
    with pytest.raises(InputError, match="too few statements"):
        evaluate_inference(matrices([("a", "b", 1)]))


def test_the_command_passes_its_options_on(tmp_path, capsys):
    pd.DataFrame(camps(), columns=["source", "target", "weight"]).to_csv(tmp_path / "edges.csv", index=False)
    app = typer.Typer()
    app.command()(evaluate_trust)
    options = ["--max-hops", "2", "--hidden-share", "0.3", "--sample", "7", "--seed", "2", "--attacked", "0", "--json"]
    app(["--edges", str(tmp_path / "edges.csv"), *options], standalone_mode=False)
    expected = unattacked(matrices(camps()), InferenceSettings(max_hops=2), hidden_share=0.3, sample=7, seed=2)
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(asdict(expected)))


def moving_on(seed=0):
    """Each week, users come to trust two of the members of that month."""
    rng, rows = random.Random(seed), {}
    for week in range(60):
        members = [f"u{week // 4}-{number}" for number in range(25)]
        for user in [*members, *(f"old{number}" for number in range(10))]:
            rows |= {(user, other): 1e9 + week * 7 * 86400 for other in rng.sample(members, 2) if other != user}
    return [(*pair, 1, time) for pair, time in rows.items()]


def test_dated_data_is_split_by_time_and_fading_helps_where_people_move_on():
    data = matrices(moving_on())
    report, at_random = unattacked(data), unattacked(data, split="random")
    assert (report.split, at_random.split, unattacked(matrices(camps())).split) == ("time", "random", "random")
    assert by_name(report)["flow, half-life 30"].recall > by_name(report)["flow"].recall
    # Next month's members can't be foreseen, unless the future leaks.
    assert by_name(report)["flow"].coverage < 0.6 < by_name(at_random)["flow"].coverage
    with pytest.raises(InputError, match="no times"):
        unattacked(matrices(camps()), split="time")


def test_attacks_take_the_room_under_flow_and_the_whole_list_under_walk():
    friends = [("me", f"f{n}", 1) for n in range(5)]
    honest = [(f"f{n}", f"h{n}-{k}", 1) for n in range(5) for k in range(4)]
    report = evaluate_inference(matrices(friends + honest), hidden_share=0.3)
    places = {(row.ranker, row.friend, row.fakes, row.wiring): row.places for row in report.attacks}
    assert report.attacked == 1
    assert (places["flow", "taken over", 20, "clique"], places["walk", "taken over", 20, "clique"]) == (6, 20)
    assert max(taken for (ranker, *_), taken in places.items() if ranker == "flow") <= 6
    evicted = {(row.ranker, row.by): row.evicted for row in report.evictions}
    # One friend's whole distrust, shared by five, weighs less than what another's trust gives each of four.
    assert evicted["flow", "distrusting"] == evicted["walk", "distrusting"] == 0
    assert len(report.pushes) == 18 and max(row.pushed for row in report.pushes) == 0  # Nobody is that faint.
    assert "Honest users whom that friend can evict:" in report.lines()
