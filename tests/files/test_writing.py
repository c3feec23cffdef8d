import csv
from functools import partial
from unicodedata import normalize

import networkx as nx
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from trustgraph.core.drafts import replacing
from trustgraph.core.errors import InputError
from trustgraph.files import read_rows, write_graphml, write_table

AWKWARD = [
    *('a"b', "a,b", "a;b", "a\nb", "a\r\nb", " a ", " ", "#a", "%a", "# a", "=1+1", "+a", "-5", "@a", "'a", "'=a", "'"),
    *("\t=a", " =a", "007", "NA", "Zoë", "</script>&", "\x1b[31m", "\\u001b[31m", "source", "\ufeffa"),
]
TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)
IDS = st.sampled_from(AWKWARD) | TEXTS.map(partial(normalize, "NFC"))


def listed(frame):
    return sorted(frame.itertuples(index=False, name=None))


@pytest.mark.parametrize("ending", [".csv", ".CSV.gz", ".parquet"])
def test_exports_load_back(tmp_path, ending):
    ends, sizes = (AWKWARD, AWKWARD[::-1]), range(1, len(AWKWARD) + 1)
    frames = {
        "edges": pd.DataFrame({"source": ends[0], "target": "hub", "weight": [(-1) ** n / n for n in sizes]}),
        "ratings": pd.DataFrame({"user": ends[0], "item": ends[1], "rating": [n / 7 - 1 for n in sizes]}),
        "events": pd.DataFrame({"user": pd.Categorical(ends[0]), "item": ends[1], "count": sizes}),
    }
    for name, frame in frames.items():
        write_table(frame, tmp_path / f"{name}{ending}")
    rows = read_rows(**{name: tmp_path / f"{name}{ending}" for name in frames})
    assert list(map(listed, (rows.statements, rows.ratings, rows.events))) == list(map(listed, frames.values()))


@settings(derandomize=True, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.tuples(IDS, IDS), st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4))
@example({("ann", "[,]"): 0.0})
def test_any_ratings_load_back(tmp_path, ratings):
    frame = pd.DataFrame([(*pair, rating) for pair, rating in ratings.items()], columns=["user", "item", "rating"])
    write_table(frame, tmp_path / "ratings.csv")
    # The reader asks about ids that look like lists, also in an export.
    answer = {"where": "item=*"} if frame["item"].str.contains(r"""[,;|'"]""").any() else {}
    assert listed(read_rows(ratings=tmp_path / "ratings.csv", **answer).ratings) == listed(frame)


def test_no_id_starts_a_formula(tmp_path):
    write_table(pd.DataFrame({"source": AWKWARD, "target": "b", "weight": -1.0}), tmp_path / "edges.csv")
    with (tmp_path / "edges.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["source"] for row in rows if row["source"].lstrip().startswith(tuple("=+-@"))] == []
    assert {row["weight"] for row in rows} == {"-1"}


@pytest.mark.parametrize("rows", [[], [("a", "b", 1.5)]])
def test_a_plain_export_has_only_its_own_columns(tmp_path, rows):
    write_table(pd.DataFrame(rows, columns=["source", "target", "weight"]), tmp_path / "edges.csv")
    back = pd.read_csv(tmp_path / "edges.csv")
    assert (list(back.columns), listed(back)) == (["source", "target", "weight"], rows)


def test_a_failed_write_leaves_the_old_file(save, tmp_path):
    path = save("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [other.read_text() for other in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private(save):
    (path := save("old")).chmod(0o600)
    write_table(pd.DataFrame({"a": [1]}), path)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "message"), [("a.xls", "must end in"), ("absent/a.csv", "can't be written")])
def test_bad_paths(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / name)


def test_networkx_reads_the_graphml(tmp_path):
    write_graphml(
        tmp_path / "graph.graphml",
        ["a", "b", *AWKWARD],
        ["a"],
        pd.DataFrame({"source": ["a", "a\nb"], "target": ['a"b', "b"], "weight": [1 / 3, -2]}),
        pd.DataFrame({"source": ["a"], "target": ["b"], "weight": [0.5], "hops": [2], "opposition": [0.25]}),
        pd.DataFrame({"user": ["a"], "item": ["a"], "rating": [0.0]}),
        pd.DataFrame({"user": ["b"], "item": ["a"], "count": [3]}),
    )
    graph = nx.read_graphml(tmp_path / "graph.graphml")
    assert len(graph) == len(AWKWARD) + 3
    assert graph.nodes["user:a\r\nb"] == {"label": "a\r\nb", "kind": "user"}
    assert dict(graph.edges.items()) == {
        ("user:a", 'user:a"b'): {"type": "TRUST", "weight": 1 / 3},
        ("user:a\nb", "user:b"): {"type": "DISTRUST", "weight": -2},
        ("user:a", "user:b"): {"type": "TRUST_INF", "weight": 0.5, "hops": 2, "opposition": 0.25},
        ("user:a", "item:a"): {"type": "RATED", "rating": 0},
        ("user:b", "item:a"): {"type": "INTERACTED", "count": 3},
    }
