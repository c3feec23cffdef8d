"""Rows and cells that mean something else are asked about, and `where` gives the right graph."""

import gzip
import json
import re
import shlex

import networkx as nx
import pandas as pd
import pytest

from trustgraph.core.errors import InputError
from trustgraph.files import read_pairs, read_rows
from trustgraph.schema.matrices import Matrices

FEEDBACK = "user,item,action\nann,pan,buy\nann,mop,Dislike\nbo,mop,view\n"
LIKED = [("ann", "pan", 1), ("bo", "mop", 1)]
FOLLOWS = "from,to,created_at,{}\nann,bo,2024-01-01,{}\nann,cy,2024-01-02,{}\n"
KINDS = "from,to,kind,created_at\nann,bo,3,1700000000\nann,cy,10000,1700000001\nbo,ann,3,1700000002\n"
BLOCKS = "domain,severity,comment\n1a.test,suspend,spam\nb.test,noop,appeal\nc.test,silence,bots\n"
BLOCKED = [("me", "1a.test", -1), ("me", "c.test", -1)]


@pytest.mark.parametrize(
    ("text", "kind", "where", "expected"),
    [
        (FEEDBACK, "events", "action=buy,VIEW", LIKED),
        (FEEDBACK, "events", "Action!=dislike", LIKED),
        (FEEDBACK, "events", "action=*", sorted([*LIKED, ("ann", "mop", 1)])),
        (FEEDBACK.partition("\n")[2] + "ann,pan,buy\n", "events", "3=view", LIKED[1:]),
        ("user,item,value\nann,pan,1\nann,mop,-1\n", "events", "value=1", LIKED[:1]),
        ("user,item,rating\nann,pan,True\nann,mop,False\n", "events", "rating=true", LIKED[:1]),
        ("user,item,rating\nann,pan,1\nann,mop,0\n", "events", "rating=1", LIKED[:1]),
        ("user,item,liked\nann,pan,Yes\nann,mop,no\n", "events", "liked=yes", LIKED[:1]),
        ("ann,pan,up\nann,mop,down\n", "events", "3=up", LIKED[:1]),
        (FOLLOWS.format("accepted", "t", "f"), "trust", "accepted=t", [("ann", "bo", 1)]),
        ("user,item,rating,state\nann,pan,4,ok\nbo,pan,1,removed\n", "ratings", "state=ok", [("ann", "pan", 4)]),
        (FOLLOWS.format("deleted_at", "NULL", "2024-02-01"), "edges", "deleted_at=", [("ann", "bo", 1)]),
        (FOLLOWS.format("fin", "", "2024-02-01"), "trust", "fin=", [("ann", "bo", 1)]),
        (FOLLOWS.format("is_deleted", "false", "true"), "trust", "is_deleted=false", [("ann", "bo", 1)]),
        (FOLLOWS.format("op", "follow", "unfollow"), "trust", "op=follow", [("ann", "bo", 1)]),
        ("from,to,ended\n" + "ann,bo,\n" * 3000 + "ann,cy,1700000000\n", "trust", "ended=", [("ann", "bo", 1)]),
        (KINDS, "trust", "kind=3", [("ann", "bo", 1), ("bo", "ann", 1)]),
        (KINDS, "distrust", "kind=10000", [("ann", "cy", -1)]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_column_that_changes_a_rows_meaning_is_asked_about(read, text, kind, where, expected):
    with pytest.raises(InputError, match=f"(?i)--where '?{re.split('!?=', where)[0]}="):
        read(text, kind)
    assert read(text, kind, where=where) == expected


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("marked", [False, True])
def test_a_blocklist_keeps_its_first_row_and_asks_about_severities(read, header, marked):
    text = BLOCKS.replace("domain,severity,comment", "#domain,#severity,#comment") if marked else BLOCKS
    with pytest.raises(InputError, match="'suspend', 'noop', 'silence' as its 'severity'"):
        read(text, "distrust", owner="me", header=header)
    assert read(text, "distrust", owner="me", header=header, where="severity!=noop") == BLOCKED


@pytest.mark.parametrize("columns", [None, "weight=kind", "weight=none"])
def test_a_kind_is_no_weight(read, columns):
    with pytest.raises(InputError, match="say which mean distrust"):
        read(KINDS, edge_columns=columns)
    signed = [("ann", "bo", 1), ("ann", "cy", -1), ("bo", "ann", 1)]
    assert read(KINDS, edge_columns=columns, distrust_values="10000") == signed


def test_saying_that_no_label_is_distrust_does_not_make_trust_of_an_unfollow(read):
    with pytest.raises(InputError, match="needs the weight 0"):
        read("from,to,op\nann,bo,follow\nann,bo,unfollow\n", distrust_values="none")


def test_harmless_columns_raise_no_question(read):
    assert read("user,item,action\nann,pan,buy\nbo,mop,view\n", "events") == LIKED
    assert len(read(FOLLOWS.format("deleted_at", "", "NULL"))) == 2
    assert len(read("user,item,rating,title\nann,1,4,Return of the Jedi\n", "ratings")) == 1


def test_where_serves_frames_and_pairs_and_counts_what_it_leaves_out(save):
    frame = pd.read_csv(save(FEEDBACK)).assign(paid=[1.0, 1.0, None])
    rows = read_rows(events=frame, where=["action!=dislike", "paid=1"])
    assert rows.counts.lines() == ["Skipped 2 rows that --where leaves out."] and list(rows.users) == ["ann"]
    assert Matrices.from_frames(events=frame, where=["action=view", "paid="]).events.nnz == 1
    assert read_pairs(frame, ("user", "item"), where="action=buy").to_numpy().tolist() == [["ann", "pan"]]
    ended = pd.DataFrame({"from": "a", "to": ["b", "c"], "deleted_at": pd.to_datetime([None, "2024-01-01"])})
    assert list(read_rows(edges=ended, where="deleted_at=").users) == ["a", "b"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("action!=dislik", "no 'dislik' in 'action'.*check the spelling"),
        ("act=buy", "no column 'act'"),
        ("trust:action=buy", "no column 'action'"),
        (["action=buy", "user=bo"], "no row that meets"),
        ("action>=2", "Give where as in"),
    ],
)
def test_a_slip_in_where_is_refused(read, where, message):
    with pytest.raises(InputError, match=message):
        read("user,item,action\nann,pan,buy\nbo,mop,view\n", "events", where=where)


def test_a_change_of_sign_is_counted_apart_and_distrust_can_be_made_to_win(save):
    path = save("from,to,kind,time\nann,bo,mute,1700000000\nann,bo,follow,1710000000\n")
    counts = read_rows(edges=path, distrust_values="mute").counts
    assert (counts.reversed_statements, counts.repeated_statements) == (1, 0)
    assert "To let distrust win" in counts.lines()[0]
    rows = read_rows(trust=path, distrust=path, where=["trust:kind=follow", "distrust:kind=mute"])
    assert rows.statements["weight"].tolist() == [-1]


@pytest.mark.parametrize(
    ("text", "kind", "options"),
    [
        ('user,friends\nann,"x, y"\nbo,ann\n', "trust", {"edge_columns": "target=friends"}),
        ("from,to\nann,bo|cy\nbo,ann|cy\ncy,ann\n", "trust", {}),
        ("from,to\nann,bo cy\nbo,ann cy\ncy,ann\n", "trust", {}),
        ('from,to\nann,"bo, x, y"\nbo,"ann, z"\n', "trust", {}),
        ('from,to\nann,"bo;cy"\nbo,cy\n', "trust", {}),
        ('from,to\n"ann, bo",cy\ncy,ann\ncy,bo\n', "trust", {}),
        ("alder:5\nbirch:-1\n", "trust", {"owner": "me"}),
        ("k17:full:\nk18:never:\n", "trust", {"owner": "me"}),
        ("user\titem\nann\t['pan', 'mop']\n", "events", {}),
        ("login\nalder\n-birch\ncedar\n", "trust", {"owner": "me"}),
        ("login\nalder\nelm helped with the docs\ncedar\n", "trust", {"owner": "me"}),
    ],
)
def test_a_cell_with_more_than_an_id_is_refused_unless_the_user_vouches_for_it(read, text, kind, options):
    with pytest.raises(InputError, match=r"is a list in a cell|is no bare id") as refusal:
        read(text, kind, **options)
    [where] = shlex.split(str(refusal.value).rpartition("--where")[2].rstrip("."))
    assert read(text, kind, where=where, **options)


def test_ids_with_colons_are_bare_but_gnupgs_codes_are_refused_by_name(read):
    ids = ["2001:db8::1", "@bo:chat.test", "did:plc:a7", "host.test:8080"]
    assert read("\n".join(ids), "trust", owner="me") == [("me", id, 1) for id in ids]
    with pytest.raises(InputError, match=r"GnuPG's owner trust.*3 \(never\)"):
        read(f"# List of assigned trustvalues\n{'0F' * 20}:3:\n{'E1' * 20}:5:\n", "trust", owner="me")


def test_names_with_commas_are_no_lists(read):
    assert len(read('from,to\n"Li, Bo","Li, Cy"\n"Li, Cy","Ng, Di"\n', "trust")) == 2
    assert len(read('user,item\nann,"Matrix, The"\nann,"Fly, The"\n', "events")) == 2


def test_ids_that_differ_only_in_case_get_a_note(save, caplog):
    rows = read_rows(trust=save("from,to\nann,0xab\n"), distrust=save("from,to\nbo,0xAB\n", "other.csv"))
    assert len(rows.users) == 4 and "differ only in letter case, such as '0xAB', '0xab'" in caplog.text


REVIEWS = [
    {"reviewerID": 2**60 + 1, "asin": "2024-01-01", "overall": 4, "unixReviewTime": 1706695200, "tags": ["a"]},
    {"overall": 2.5, "asin": "007", "reviewerID": "bo", "text": "one\u2028two", "style": {"size": 1}},
]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_json_lines_load_like_any_table(save, pack):
    text = "\ufeff" + "\r\n\n".join(json.dumps(row, ensure_ascii=False) for row in REVIEWS)
    ratings = read_rows(ratings=save(pack(text.encode()))).ratings
    assert ratings.iloc[:, :3].to_numpy().tolist() == [[str(2**60 + 1), "2024-01-01", 4], ["bo", "007", 2.5]]
    assert ratings["time"][0] == pd.Timestamp("2024-01-31T10:00Z") and pd.isna(ratings["time"][1])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"from": "a"', "line 3: it is no whole JSON object"),
        ("[1]", "line 3: it is no whole JSON object"),
        ('{"from": "a"}', "line 3: the target is missing"),
        ('{"from": "a", "to": ["b"]}', "line 3: .*one id in each cell"),
    ],
)
def test_a_bad_line_of_json_is_named(read, line, message):
    with pytest.raises(InputError, match=message):
        read(f'{{"from": "a", "to": "b"}}\n\n{line}\n', "trust")


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (nx.write_gml, "GML"),
        (nx.write_gexf, "GEXF"),
        (nx.write_graphml, "GraphML"),
        (nx.write_pajek, "Pajek"),
        (nx.write_edgelist, "list of dicts"),
        (nx.write_adjlist, "adjacency list"),
    ],
)
def test_a_graph_format_is_refused_by_name_and_its_hint_converts_it(tmp_path, monkeypatch, write, name):
    monkeypatch.chdir(tmp_path)
    graph = nx.DiGraph([("0", "1"), ("0", "2"), ("0", "3"), ("1", "2"), ("3", "0"), ("3", "1")])
    write(graph, "graph")
    with pytest.raises(InputError, match=f"{name}.*no table of pairs") as refusal:
        read_rows(edges="graph")
    eval(re.search(r"nx\.to_pandas.*index=False\)", str(refusal.value))[0], {"nx": nx, "FILE": "graph"})
    statements = read_rows(trust="edges.csv", edge_columns="weight=none").statements
    assert sorted(zip(statements["source"], statements["target"], strict=True)) == sorted(graph.edges)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("% made by hand\n*Vertices 3\n*Edges\n1 2 1\n", "Pajek"),
        (gzip.compress(b"<gexf>\n<graph/>\n</gexf>\n"), "GEXF"),
        ("digraph trust {\n a -> b\n}\n", "Graphviz"),
        ('{"directed": true, "nodes": [{"id": 1}], "edges": []}\n', "graph in JSON"),
        ("3 2 0\n2\n1 3\n2\n", "METIS"),
        ("_id,_labels,name,_start,_end,_type\n0,:User,ann,,,\n", "APOC"),
        ("c a comment\np edge 2 1\ne 1 2\n", "DIMACS"),
    ],
)
def test_other_graph_formats_are_named(read, text, name):
    with pytest.raises(InputError, match=f"(?=.*{name}).*no table of pairs"):
        read(text)
