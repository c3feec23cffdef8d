import json
import random
from collections import Counter
from dataclasses import asdict, replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import typer

from tests import oracle as plain
from trustgraph.cli.inference_quality import evaluate_trust
from trustgraph.core.errors import InputError
from trustgraph.core.matrices import Matrices
from trustgraph.core.settings import InferenceSettings
from trustgraph.core.sparse import pair_keys
from trustgraph.evaluation.inference_quality.hiding import evaluate_inference, hide
from trustgraph.evaluation.inference_quality.rankers import Questions, by_pagerank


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
    return Matrices.from_frames(edges=pd.DataFrame(statements, columns=["source", "target", "weight"]))


def by_name(report):
    return {ranker.name: ranker for ranker in report.rankers}


def test_measures_match_a_plain_count():
    statements, chosen = strangers(1), InferenceSettings(stop_probability=0.5)
    users, graph = plain.signed_graph(statements)
    keys = hide(graph, 0.2, np.random.default_rng(3))[1]
    gone = set(zip(*(users.ids[ends] for ends in np.divmod(keys, 2**32)), strict=True))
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
    report = evaluate_inference(matrices(statements), chosen, hidden_share=0.2, seed=3)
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
    rankers = by_name(evaluate_inference(matrices(camps())))
    for name in ("walk", "walk - opposition", "influence", "personalized PageRank"):
        assert rankers[name].recall > 0.95 and rankers[name].auc > 0.95
    assert rankers["in-degree"].recall < 0.6 and rankers["in-degree"].auc < 0.6


def test_hidden_statements_do_not_leak_into_the_scores():
    for ranker in evaluate_inference(matrices(strangers(0)), hidden_share=0.4).rankers:
        assert abs(ranker.auc - 0.5) < 1.5 * ranker.auc_margin < 0.25


def test_a_sample_is_seeded_and_stated():
    data = matrices(camps())
    report = evaluate_inference(data, sample=10, seed=4)
    assert report == evaluate_inference(data, sample=10, seed=4)
    assert report.rankers != evaluate_inference(data, sample=10, seed=5).rankers
    assert f"a sample of 10 of the {report.eligible} users" in report.lines()[1]
    assert evaluate_inference(data, sample=0, seed=4).sources == report.eligible


def test_without_distrust_there_is_no_auc():
    report = evaluate_inference(matrices([statement for statement in camps() if statement[2] > 0]))
    assert {ranker.auc for ranker in report.rankers} == {None}
    assert replace(by_name(report)["walk - opposition"], name="walk") == by_name(report)["walk"]
    assert report.lines()[3].split()[-2] == "-"


@pytest.mark.parametrize("options", [{"hidden_share": 0}, {"hidden_share": 1}, {"sample": -1}, {"seed": -1}])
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
    options = ["--max-hops", "2", "--hidden-share", "0.3", "--sample", "7", "--seed", "2", "--json"]
    app(["--edges", str(tmp_path / "edges.csv"), *options], standalone_mode=False)
    expected = evaluate_inference(matrices(camps()), InferenceSettings(max_hops=2), hidden_share=0.3, sample=7, seed=2)
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(asdict(expected)))
