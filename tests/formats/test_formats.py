"""What released versions stored. Never change a sample: add one for each new version, and migrate the old."""

import json
import shutil
from pathlib import Path

import pytest

import trustgraph as tg
from trustgraph.server.folder import Folder

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "models-1/answers.json").read_text())


def restore(graph, database, name, edit=str):
    graph.trust("a", "b")  # For the constraints, which a sample in Cypher lacks.
    database.empty()
    database.run(edit((HERE / name).read_text()))


def on_default_settings(text):
    return text.replace('top_k\\": 2,', 'top_k\\": 20,')


def test_a_graph_of_version_1_opens_with_its_settings_fingerprints_and_marks(graph, database):
    restore(graph, database, "graph-1.cypher")
    status = graph.status()
    assert (status.settings, status.users_changed, status.ratings) == (tg.InferenceSettings("walk", top_k=2), 1, 1)
    report = graph.refresh(scan=False, engine="sparse")
    assert (report.settings, report.upgraded) == (status.settings, False)
    database.assert_right(report.settings)
    assert graph.infer(top_k=20).settings == graph.refresh().settings == tg.InferenceSettings("walk")


def test_a_graph_of_version_1_on_default_settings_moves_to_flow_once_and_says_so(graph, database):
    restore(graph, database, "graph-1.cypher", on_default_settings)
    statements = database.statements()
    assert graph.status().settings.method == "walk" and not graph.status().fresh
    report = graph.refresh(engine="sparse")
    assert report.settings == tg.InferenceSettings() and "`infer --method walk` goes back" in report.lines()[1]
    database.assert_right(report.settings)
    assert database.statements() == statements and not graph.refresh().upgraded
    graph.infer("sparse", method="walk")
    assert graph.refresh().settings.method == "walk"


def test_choosing_walk_before_the_first_refresh_keeps_it(graph, database):
    restore(graph, database, "graph-1.cypher", on_default_settings)
    assert not graph.infer("sparse", method="walk").upgraded
    assert graph.refresh().settings == tg.InferenceSettings("walk")


def test_a_graph_of_version_2_opens_with_its_times_and_fading(graph, database):
    restore(graph, database, "graph-2.cypher")
    status = graph.status()
    assert (status.settings, status.fresh) == (tg.InferenceSettings(half_life=90), True)
    assert graph.verify().ok and graph.matrices().times_of("ratings").tolist() == [1_500_000_000]


def test_a_graph_of_version_2_opens_with_its_calibration_anchors_and_bans(graph, database):
    restore(graph, database, "graph-2-community.cypher")
    view = graph.snapshot()
    assert (view.anchors, view.banned, view.as_of("2020-01-01").banned) == (("ann",), ("mal",), ())
    stored = (
        graph.cypher("MATCH (u:User {id: 'eve'}) RETURN u.trustgraph_verdict, u.trustgraph_chance").iloc[0].tolist()
    )
    assert graph.assess([(None, "eve")])[["verdict", "chance"]].iloc[0].tolist() == pytest.approx(stored)
    assert graph.verify().ok


def test_a_server_folder_of_version_1_keeps_its_login_and_memory(tmp_path):
    shutil.copy(HERE / "server-1.json", tmp_path / "server.json")
    state = Folder(tmp_path).read()
    assert (state.address.uri, state.password, state.chosen_memory_mb) == ("bolt://127.0.0.1:22412", "a sample", 2048)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_of_version_1_gives_the_same_answers(name):
    model = tg.load_model(HERE / f"models-1/{name}.npz")
    assert model.predict("ann", ["Dune", "Tootsie"]).tolist() == pytest.approx(ANSWERS[name]["ratings"], rel=1e-4)
    assert model.recommend("nia", n=3)["score"].tolist() == pytest.approx(ANSWERS[name]["scores"], rel=1e-4)
