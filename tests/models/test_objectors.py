"""A list that is shown to a member tells nothing of whom anyone else distrusts."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import trustgraph as tg
from tests.models.planted import planted
from trustgraph.compute.sparse import csr_from, keep_cells, row_of_cells
from trustgraph.models.catalog import MODELS
from trustgraph.recommending.serving import caught_up

ROOT = Path(__file__).parents[2]
DATA = planted(users=32, items=24, ratings_per_user=6)
MODELS_THAT_HIDE = {"recommender", "popularity", "biases", "nmf", "trustsvd", "trustwalker"}


def two_worlds(data, viewer):
    """In the first only the viewer distrusts. In the second many others do, some of them their own friends too."""
    own, size = data.users.position(viewer), len(data.users)
    quiet = keep_cells(data.distrust, row_of_cells(data.distrust) == own)
    objects = np.random.default_rng(0).random((size, size)) < 0.3
    objects[own], objects[np.diag_indices(size)] = False, False
    loud = quiet + csr_from(*objects.nonzero(), np.ones(objects.sum()), quiet.shape)
    return [tg.with_inferred(replace(data, distrust=distrust, times={})) for distrust in (quiet, loud)]


def listed(model, viewer):
    table = model.recommend(viewer, 100)
    return (
        table.assign(reason=model.reasons_for(table["user"], table["item"]))
        if isinstance(model, tg.Recommender)
        else table
    )


@pytest.mark.parametrize(
    ("name", "settings"), [*((name, {}) for name in MODELS), ("trustwalker", {"follow_back": True})]
)
def test_a_model_says_that_it_hides_objectors_only_if_their_distrust_moves_no_list(name, settings):
    model, viewer = tg.make_model(name, **settings), DATA.users.ids[np.diff(DATA.trust.indptr).argmax()]
    assert model.hides_objectors == (name in MODELS_THAT_HIDE and not settings)
    if model.hides_objectors:
        quiet, loud = (listed(model.fit(world), viewer) for world in two_worlds(DATA, viewer))
        pd.testing.assert_frame_equal(quiet, loud, check_exact=True)


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("viewer", ["ann", "nia", "lee"])
def test_a_saved_recommender_of_any_version_hides_them_as_it_catches_up(version, viewer):
    model = tg.load_model(ROOT / f"tests/formats/models-{version}/recommender.npz")
    data = tg.Matrices.from_frames(
        **{name: pd.read_csv(ROOT / f"examples/{name}.csv") for name in ("edges", "ratings")}
    )
    quiet, loud = (listed(caught_up(model, world).model, viewer) for world in two_worlds(data, viewer))
    pd.testing.assert_frame_equal(quiet, loud, check_exact=True)


def test_ones_own_foe_neither_votes_nor_brings_in_voters_even_if_also_trusted():
    edges = pd.DataFrame([("me", "pal"), ("me", "foe"), ("pal", "foe"), ("pal", "fan"), ("foe", "sock")])
    ratings = pd.DataFrame([("foe", "spam", 5), ("sock", "spam", 5), ("fan", "gem", 5)])
    data = tg.Matrices.from_frames(
        trust=edges.set_axis(["source", "target"], axis=1), ratings=ratings.set_axis(["user", "item", "rating"], axis=1)
    )
    data = replace(data, distrust=csr_from(*data.users.positions(["me", "foe"])[:, None], [1], data.trust.shape))
    model = tg.Recommender(list_blend=dict.fromkeys(("friends", "inferred", "friend_factors", "co_trust"), 1)).fit(data)
    assert model.explain("me", "spam").empty
    assert model.explain("me", "gem")[["signal", "id"]].to_numpy().tolist() == [["inferred", "fan"]]
