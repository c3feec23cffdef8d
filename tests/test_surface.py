"""What `import trustgraph` offers, and the one scheme behind its settings."""

import dataclasses
import inspect
import subprocess
import sys
import typing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import trustgraph as tg
from trustgraph.core import errors
from trustgraph.refresh.pipeline import Request
from trustgraph.schema.settings import SettingChanges

PUBLIC = [getattr(tg, name) for name in tg.__all__]


def our_types(hint):
    if typing.get_origin(hint) is typing.Annotated:  # What follows the type only describes it, as a table's columns.
        hint = typing.get_args(hint)[0]
    own = [hint] if inspect.isclass(hint) and hint.__module__.startswith("trustgraph") else []
    return own + [found for inner in typing.get_args(hint) for found in our_types(inner)]


def test_every_type_that_a_public_call_returns_or_raises_is_public():
    hints = [value for value in vars(errors).values() if inspect.isclass(value) and issubclass(value, Exception)]
    for public in PUBLIC:
        members = [getattr(public, name) for name in dir(public) if name[0] != "_"] if inspect.isclass(public) else []
        for call in (public, *(getattr(member, "fget", member) for member in members)):
            ours = inspect.isroutine(call) and (getattr(call, "__module__", "") or "").startswith("trustgraph")
            if ours and ":meta private:" not in (call.__doc__ or ""):
                hints.append(typing.get_type_hints(call).get("return"))
        if dataclasses.is_dataclass(public):
            hints += [field.type for field in dataclasses.fields(public) if field.name[0] != "_"]
    assert {found.__name__ for hint in hints for found in our_types(hint)} - set(tg.__all__) == set()


def test_an_editor_sees_the_settings():
    assert {"factors", "pull", "seed"} <= inspect.signature(tg.Recommender).parameters.keys()
    assert SettingChanges.__annotations__.keys() == {"paper", *vars(tg.InferenceSettings())}


@pytest.mark.parametrize(
    ("make", "name"), [(tg.InferenceSettings, "top_k"), (tg.Recommender, "factors"), (Request, "max_edges")]
)
def test_all_settings_take_the_same_values(make, name):
    value = getattr(make(**{name: np.int64(3)}), name)
    assert (value, type(value)) == (3, int)
    for wrong in (True, np.True_, "3", 2.5, -1, float("nan")):
        with pytest.raises(tg.InputError, match=f"^{name} must be"):
            make(**{name: wrong})
    with pytest.raises(tg.InputError, match="no setting 'colour'"):
        make(colour=1)


def test_an_unknown_method_is_refused():
    with pytest.raises(tg.InputError, match="method must be"):
        tg.InferenceSettings(method="stroll")


def test_matrices_check_their_shapes():
    data = tg.Matrices.from_frames(edges=pd.DataFrame({"source": ["a"], "target": ["b"]}))
    outside = csr_array(([1.0], [5], [0, 1, 1]), shape=(2, 2))
    for wrong in (csr_array((3, 3)), data.trust.tocsc(), data.trust.toarray(), outside):
        with pytest.raises(tg.InputError, match=r"^distrust "):
            replace(data, distrust=wrong)


def test_a_public_name_brings_only_what_it_needs():
    program = "import sys, trustgraph as tg; tg.files.read_rows; tg.Snapshot; "
    program += "print(*{'neo4j', 'numba', 'trustgraph.models'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout == "\n"
    assert {*tg._modules_by_name()} == {*tg.__all__, "__all__"}
