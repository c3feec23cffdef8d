"""What released versions stored. Never change a sample: add one for each new version, and migrate the old."""

import json
import shutil
from pathlib import Path

import pytest

import trustgraph as tg
from trustgraph.server.folder import Folder

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "models-1/answers.json").read_text())


def test_a_graph_of_version_1_opens_with_its_settings_fingerprints_and_marks(graph, database):
    graph.trust("a", "b")  # For the constraints, which a sample in Cypher lacks.
    database.empty()
    database.run((HERE / "graph-1.cypher").read_text())
    status = graph.status()
    assert (status.settings, status.users_changed, status.ratings) == (tg.InferenceSettings(top_k=2), 1, 1)
    database.assert_right(graph.refresh(scan=False, engine="sparse").settings)


def test_a_server_folder_of_version_1_keeps_its_login_and_memory(tmp_path):
    shutil.copy(HERE / "server-1.json", tmp_path / "server.json")
    state = Folder(tmp_path).read()
    assert (state.address.uri, state.password, state.chosen_memory_mb) == ("bolt://127.0.0.1:22412", "a sample", 2048)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_of_version_1_gives_the_same_answers(name):
    model = tg.load_model(HERE / f"models-1/{name}.npz")
    assert model.predict("ann", ["Dune", "Tootsie"]).tolist() == pytest.approx(ANSWERS[name]["ratings"], rel=1e-4)
    assert model.recommend("nia", n=3)["score"].tolist() == pytest.approx(ANSWERS[name]["scores"], rel=1e-4)
