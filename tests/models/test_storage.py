import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.models.planted import planted
from trustgraph import Matrices, ModelError, Recommender, load_model
from trustgraph.models import storage
from trustgraph.models.baselines import Biases


@pytest.fixture(scope="module")
def model():
    return Recommender().fit(planted(users=16, items=12, ratings_per_user=3))


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def rewrite(path, header=(), **arrays):
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive) | arrays
    text = json.dumps(json.loads(bytes(arrays["header"])) | dict(header))
    np.savez(path, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)})


def test_ids_come_back_as_they_were(tmp_path):
    ids = ["007", "7", 'a "b"', "é\U0001f600", "=1+1"]
    data = Matrices.from_frames(ratings=pd.DataFrame({"user": ids, "item": ids, "rating": range(5)}))
    Biases().fit(data).save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert list(loaded.users) == list(loaded.items) == sorted(ids)
    assert loaded.predict(7, "007") == loaded.predict("7", "007")


def test_a_cut_file_is_refused(path):
    whole = path.read_bytes()
    for size in range(0, len(whole), len(whole) // 40):
        path.write_bytes(whole[:size])
        with pytest.raises(ModelError, match="damaged"):
            load_model(path)


def test_a_changed_byte_is_refused(model, path):
    content = bytearray(path.read_bytes())
    content[content.index(model.state["lists.head_factors"].tobytes())] ^= 1
    path.write_bytes(content)
    with pytest.raises(ModelError, match="damaged"):
        load_model(path)


def test_foreign_files_are_refused(path):
    for write in (
        lambda: rewrite(path, {"format": "other"}),
        lambda: np.savez(path, weights=np.ones(3)),
        lambda: np.savez(path, header=np.array([{"format": storage.FORMAT}], dtype=object)),
        lambda: path.write_bytes(pickle.dumps({"format": storage.FORMAT})),
        lambda: path.write_text("user,item,rating\n"),
    ):
        write()
        with pytest.raises(ModelError, match="not a trustgraph model"):
            load_model(path)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"version": Recommender.format_version + 1}, "upgrade"),
        ({"name": "future"}, "'future'"),
        ({"users": ["only"]}, "damaged"),
        ({"settings": {"factors": -1}}, "damaged"),
    ],
)
def test_a_header_that_does_not_fit_is_refused(path, header, message):
    rewrite(path, header)
    with pytest.raises(ModelError, match=message):
        load_model(path)


def test_arrays_that_disagree_are_refused(model, path):
    for arrays in (
        {"indices/edges.trust": model.state["edges.trust"].indices + 1000},
        {"array/lists.user_factors": np.ones((2, 2))},
    ):
        model.save(path)
        rewrite(path, **arrays)
        with pytest.raises(ModelError, match="damaged"):
            load_model(path)


def test_paths_that_cannot_be_used_get_a_sentence(model, tmp_path):
    with pytest.raises(ModelError, match="no model at"):
        load_model(tmp_path / "absent")
    with pytest.raises(ModelError, match="can't be read"):
        load_model(tmp_path)
    for target in (tmp_path, tmp_path / "absent" / "model"):
        with pytest.raises(ModelError, match="can't be written"):
            model.save(target)


def test_a_failed_save_keeps_the_old_file(path, monkeypatch):
    def full_disk(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    old, stored = path.read_bytes(), storage.read_model(path)
    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(ModelError, match="No space left"):
        storage.write_model(path, replace(stored, seed=1))
    assert path.read_bytes() == old
    assert list(path.parent.iterdir()) == [path]


def test_saving_again_keeps_a_private_file_private(model, path):
    path.chmod(0o600)
    model.save(path)
    assert path.stat().st_mode & 0o777 == 0o600
