"""Where a table can't say what it means, the reader asks, and each answer gives the right graph."""

import io
import re

import pandas as pd
import pytest

from trustgraph.core.errors import InputError
from trustgraph.files import read_rows, write_table

SIGNED = [("ann", "bo", 1), ("ann", "cy", -1), ("bo", "cy", 1)]
TRUSTED = [(source, target, 1) for source, target, _ in SIGNED]


def ties(header, friend, foe):
    return f"{header}\nann,bo,{friend}\nann,cy,{foe}\nbo,cy,{friend}\n"


def listed(frame):
    return sorted(frame.itertuples(index=False, name=None))


@pytest.fixture(params=["text", "DataFrame", "Parquet", "xlsx"])
def given(request, save, tmp_path):
    """The same table in each format."""

    def given(text):
        if request.param == "text":
            return save(text)
        frame = pd.read_csv(io.StringIO(text))
        if request.param == "xlsx":
            frame.to_excel(tmp_path / "table.xlsx", index=False)
            return tmp_path / "table.xlsx"
        return save(frame.to_parquet()) if request.param == "Parquet" else frame.astype({frame.columns[0]: "category"})

    return given


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (ties("from,to,weight,lien", "1,ami", "1,Ennemi"), "ennemi"),
        (ties(":START_ID,:END_ID,:TYPE", "LIKES", "HATES"), "HATES"),
        (ties("from,to,sign", "+", "-"), "-"),
        (ties("from,to,weight,sign", "1,1", "1,-1"), "-1"),
        (ties("from,to,weight,hostile", "1,0", "1,1"), "1"),
        (ties("from,to,weight,flag", "1,", "1,banned"), "banned"),
        (ties("from,to,weight,muted,seen", "1,False,True", "1,True,False"), "muted=true"),
    ],
)
def test_labels_are_asked_about(given, text, answer):
    with pytest.raises(InputError, match=r"say which mean distrust with (--)?distrust.values"):
        read_rows(edges=given(text))
    assert listed(read_rows(edges=given(text), distrust_values=answer).statements) == SIGNED
    assert listed(read_rows(edges=given(text), distrust_values="none").statements) == TRUSTED


def test_labelled_rows_keep_their_strength(read):
    text = "from,to,kind,weight\na,b,pal,2\na,c,ban,3\na,d,hide,4\n"
    assert read(text, distrust_values="ban, Hide") == [("a", "b", 2), ("a", "c", -3), ("a", "d", -4)]


def test_a_label_far_down_is_seen(read):
    with pytest.raises(InputError, match="'pal', 'ban'"):
        read("from,to,kind,weight\n" + "a,b,pal,1\n" * 5000 + "a,c,ban,1\n")


def test_a_misspelled_label_is_refused(read):
    with pytest.raises(InputError, match="check the spelling"):
        read(ties("from,to,kind", "pal", "ban"), distrust_values="ban,hied")


def test_other_columns_raise_no_question(read):
    assert read(ties("from,to,weight,site", "1,web", "1,web")) == TRUSTED
    assert read(ties("from,to,weight,site", "1,web", "-1,app")) == SIGNED
    assert read(ties("from,to,site", "web", "app"), "trust") == TRUSTED


NONE = ("--edge-columns weight=none", {"edge_columns": "weight=none"})
NAMES = ("--edge-columns source=NAME,target=NAME", {"edge_columns": "source=p,target=q"})
HEADER = ("--header", {"header": True})


def values(words):
    return "--distrust-values", {"distrust_values": words}


@pytest.mark.parametrize(
    ("text", "kind", "steps", "expected"),
    [
        ("% asym signed\nann bo 1\nann cy 2\nbo cy 1\n", "edges", [values("2")], SIGNED),
        (ties("from,to,x", 1, -1), "edges", [("weight=N", {"edge_columns": "weight=x"})], SIGNED),
        (ties("from,to,x", 1, -1), "edges", [NONE, values("-1")], SIGNED),
        (ties("p,q,tie", "pal", "ban"), "edges", [NAMES, values("ban")], SIGNED),
        (ties("", "pal", "ban"), "edges", [values("ban")], SIGNED),
        (ties("0,1,2", 1, -1), "edges", [HEADER], SIGNED),
        (",0,1,2\n0,ann,bo,1\n1,ann,cy,-1\n2,bo,cy,1\n3,bo,cy,1\n", "edges", [HEADER], SIGNED),
        ("V1 V2\n1 ann bo\n2 ann cy\n3 bo cy\n", "trust", [HEADER], TRUSTED),
        (ties("from,to,type", "TRUST", "DISTRUST"), "trust", [values("none")], TRUSTED),
        (
            ties("from,to,a,b", "no,yes", "yes,no"),
            "edges",
            [values("yes"), ("--distrust-values COLUMN=yes", {"distrust_values": "a=yes"})],
            SIGNED,
        ),
        ("user,item,plays\na,x,70\n", "events", [("count=N", {"event_columns": "count=plays"})], [("a", "x", 70)]),
        ("a,x,70\n", "events", [("count=N", {"event_columns": "count=3"})], [("a", "x", 70)]),
        ("user,item,price\na,x,70\n", "events", [("count=none", {"event_columns": "count=none"})], [("a", "x", 1)]),
        ("login\nbo\ncy\n", "distrust", [("--owner", {"owner": "ann"})], [("ann", "bo", -1), ("ann", "cy", -1)]),
    ],
)
def test_following_the_hints_gives_the_right_graph(read, text, kind, steps, expected):
    options = {}
    for hint, answer in steps:
        with pytest.raises(InputError, match=re.escape(hint)):
            read(text, kind, **options)
        options |= answer
    assert read(text, kind, **options) == expected


BOTH_WAYS = [("a", "b", 2), ("b", "a", 2), ("b", "c", -1), ("c", "b", -1)]


@pytest.mark.parametrize("banner", ["% sym signed", "# Undirected graph: friends"])
def test_a_banner_says_undirected(read, banner):
    assert read(f"{banner}\na b 2\nb c -1\n") == BOTH_WAYS


@pytest.mark.parametrize("cells", [("Type", "Undirected", "Directed"), ("directed", "False", "True")])
def test_a_column_says_which_rows_are_undirected(given, cells):
    text = "from,to,weight,{}\na,b,2,{}\nb,c,1,{}\n".format(*cells)
    assert listed(read_rows(edges=given(text)).statements) == [("a", "b", 2), ("b", "a", 2), ("b", "c", 1)]


def test_the_later_undirected_row_stands_both_ways(given):
    rows = read_rows(edges=given("from,to,weight\na,b,2\nc,b,5\nb,c,-1\na,a,1\n"), undirected=True)
    assert listed(rows.statements) == BOTH_WAYS
    counts = rows.counts
    assert (counts.statement_rows, counts.mirrored_statements, counts.reversed_statements) == (4, 3, 2)


def test_one_persons_list(given):
    source = given("Handle,Alerts,Reposts\nbo@a.test,true,true\ncy@a.test,false,true\ndi@b.test,false,true\n")
    with pytest.raises(InputError, match="say whose list it is"):
        read_rows(trust=source)
    rows = read_rows(trust=source, ratings=pd.DataFrame([("bo", "x", 1)]), owner="ann")
    assert listed(rows.statements) == [("ann", id, 1) for id in ("bo@a.test", "cy@a.test", "di@b.test")]
    assert listed(rows.ratings) == [("bo", "x", 1)]


def test_a_list_may_hold_spaces_or_weights(read):
    assert read("Bo Li\nCy Young\n", "trust", owner="ann", header=False) == [
        ("ann", "Bo Li", 1),
        ("ann", "Cy Young", 1),
    ]
    assert read("bo 2\ncy -1\n", owner=7) == [("7", "bo", 2), ("7", "cy", -1)]


def test_an_owner_never_replaces_a_source(read):
    with pytest.raises(InputError, match="names a source and a target"):
        read("from,to\nbo,cy\n", owner="ann")
    with pytest.raises(InputError, match="3 columns and no names"):
        read("bo,cy,1\n", owner="ann")
    with pytest.raises(InputError, match="names a source and a target"):
        read("follower,handle\nbo,cy\n", "trust", owner="ann", header=True)


def test_blank_weights_are_counted(given):
    source = given("from,to,sign\nann,bo,1\nann,di,\nann,cy,-1\nann,bo,NA\nbo,cy,1\n")
    with pytest.raises(InputError, match=r"missing in 2 of the rows.*skip.blank.weights"):
        read_rows(edges=source)
    rows = read_rows(edges=source, skip_blank_weights=True)
    assert listed(rows.statements) == SIGNED
    assert (rows.counts.statement_rows, rows.counts.lines()) == (5, ["Skipped 2 rows with a blank weight."])


def test_accents_are_composed_in_every_format(given):
    rows = read_rows(edges=given("from,to,weight\nZoe\u0308,bo,1\nZo\xeb,bo,2\nZo\xeb,Zoe\u0308,1\n"))
    assert listed(rows.statements) == [("Zo\xeb", "bo", 2)]


def test_accents_are_composed_in_an_export_and_an_owner(read, tmp_path):
    write_table(pd.DataFrame({"source": ["Zoe\u0308"], "target": "=b"}), tmp_path / "out.csv")
    assert list(read_rows(trust=tmp_path / "out.csv").users) == ["=b", "Zo\xeb"]
    assert read("bo\n", owner="Zoe\u0308") == [("Zo\xeb", "bo", 1)]
