"""An option that applies to no input is refused."""

import re
from dataclasses import fields

import pandas as pd
import pytest

from trustgraph.core.errors import InputError
from trustgraph.files import read_apart, read_pairs, read_rows
from trustgraph.schema.matrices import Matrices
from trustgraph.tables.kinds import ReadOptions

FRAME = pd.DataFrame({"source": ["ivy"], "target": ["jon"], "weight": [2]})
TIES = "from,to\nivy,jon\n"
RATED = "user,item,rating\nivy,pan,4\n"
TIMED = "from,to,time\nivy,jon,{}\n"
UNUSED = [
    (RATED, "ratings", {"edge_columns": "source=1"}),
    (TIES, "trust", {"rating_columns": "user=1"}),
    (RATED, "ratings", {"event_columns": "user=1"}),
    (TIES, "trust", {"columns": "source=2,target=1"}),
    (FRAME, "edges", {"encoding": "cp1252"}),
    ('{"from": "ivy", "to": "jon"}\n', "trust", {"separator": ";"}),
    (FRAME.to_parquet(), "edges", {"header": True}),
    (TIES, "trust", {"header": False}),
    (FRAME, "edges", {"comments": False}),
    (FRAME, "edges", {"decimal": ","}),
    (TIES, "trust", {"decimal": ","}),
    (TIES, "trust", {"sheet": "ties"}),
    (TIES, "trust", {"time_format": "seconds"}),
    (TIMED.format("2024-01-31"), "trust", {"time_format": "seconds"}),
    (TIMED.format(1700000000), "trust", {"day_first": False}),
    (TIMED.format("01/02/2024"), "trust", {"day_first": True, "time_format": "mdy"}),
    (RATED, "ratings", {"distrust_values": "none"}),
    ("from,to,site\nivy,jon,web\n", "trust", {"distrust_values": "foe"}),
    ("from,to,tie\nivy,jon,foe\nivy,kit,pal\n", "distrust", {"distrust_values": "foe"}),
    (RATED, "ratings", {"undirected": True}),
    (RATED, "ratings", {"owner": "me"}),
    (RATED, "events", {"owner": "me"}),
    ("ivy,jon,1\n", "edges", {"owner": "me", "edge_columns": "source=1,target=2"}),
    (RATED, "ratings", {"skip_blank_weights": True}),
    (TIES, "trust", {"skip_blank_weights": True}),
]


@pytest.mark.parametrize(("content", "kind", "options"), UNUSED, ids=map(str, range(len(UNUSED))))
def test_an_option_that_would_be_ignored_is_refused_and_leaving_it_out_works(save, content, kind, options):
    source = content if isinstance(content, pd.DataFrame) else save(content)
    unused, *others = options
    with pytest.raises(InputError, match=f"{unused.replace('_', '-')} .*{unused}=.* applies to none.*leave it out"):
        read_rows(**{kind: source}, **options)
    assert "ivy" in read_rows(**{kind: source}, **{name: options[name] for name in others}).users


def test_every_option_has_such_a_case():
    assert {next(iter(options)) for *_, options in UNUSED} | {"where"} == {field.name for field in fields(ReadOptions)}


def test_one_input_that_takes_an_option_is_enough(save):
    rows = read_rows(trust=save("jon;kit\nlea;max\n"), ratings=save(RATED.replace(",", ";"), "r.csv"), header=False)
    assert (len(rows.statements), len(rows.ratings)) == (2, 1)
    first, second = read_apart([{"edges": FRAME}, {"ratings": save(RATED)}], undirected=True, separator=",")
    assert (len(first.statements), len(second.ratings)) == (2, 1)


def test_a_switch_that_is_off_is_refused_only_where_the_file_says_otherwise(read):
    assert read(RATED, "ratings", undirected=False, skip_blank_weights=False) == [("ivy", "pan", 4)]
    with pytest.raises(InputError, match="says that it is undirected"):
        read("% sym\n1 2\n", undirected=False)


def test_frames_and_pairs_refuse_them_too():
    with pytest.raises(InputError, match=r"--sheet .* applies to none"):
        Matrices.from_frames(edges=FRAME, sheet="ties")
    with pytest.raises(InputError, match=r"--owner .* applies to none"):
        read_pairs(FRAME, owner="me")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("load --dry-run --ratings table.csv --owner me", "--owner .* applies to none"),
        ("load --dry-run --ratings table.csv --force", "--force .* only to a sync"),
        ("run --ratings table.csv --force", "--force .* only to a sync"),
        ("evaluate --separator ;", "--separator .* applies to none"),
        ("evaluate-trust --undirected", "--undirected .* applies to none"),
        ("score ivy jon --columns source=2", "--columns .* applies to none"),
        ("assess --community ivy --no-header", "no file or option"),
    ],
)
def test_commands_refuse_them(cli, save, arguments, message):
    save(RATED)
    assert re.search(message, cli(*arguments.split()).err)


def test_a_graph_refuses_them(graph):
    with pytest.raises(InputError, match="only to a sync"):
        graph.load_rows(read_rows(edges=FRAME), force=True)
    graph.load(FRAME)
    with pytest.raises(InputError, match=r"--columns .* applies to none"):
        graph.assess([("ivy", "jon")], columns="source=2,target=1")


def test_an_owner_narrows_a_sync_only_for_the_inputs_that_are_theirs(graph):
    everyones = pd.DataFrame({"user": ["me", "me", "ivy", "ivy"], "item": ["pan", "mop"] * 2, "rating": 3})
    graph.load(ratings=everyones)
    mine = {"ratings": everyones[["item", "rating"]][:1], "rating_columns": "user=none"}
    assert graph.load(**mine, owner="me", sync=True, dry_run=True).ratings.removed == 1
    beside_a_list = graph.load(trust=FRAME[["target"]], ratings=everyones[:3], owner="me", sync=True, dry_run=True)
    assert beside_a_list.ratings.removed == 1
