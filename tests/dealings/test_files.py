"""Dealings in files, frames, exports and attached graphs."""

import pandas as pd
import pytest

import trustgraph as tg
from tests.dealings.test_histories import COLUMNS, START, stored
from trustgraph.tables import dealings

ROWS = [
    ("ann", "bo", -10, START, "17", 'never arrived, "he" says\n=cmd()', True),
    ("ann", "bo", 1, START + 1, "-18", None, True),
    ("ann", "bo", 2, START + 2, None, "<b>nice</b>", False),
    ("cy", "bo", -1, START + 3, "17", None, False),
]


def read(tmp_path, text, **options):
    (path := tmp_path / "edges.csv").write_text(text)
    return tg.read_rows(edges=path, **options).statements.astype(object).to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("source,target,weight,ref,reason,verified\na,b,-1,007,late,true\na,b,2,,,\na,b,1,8,,no\na,b,3,8,,0\n", {}),
        ("Verified;Source;Target;Weight;REF;Reason\nYES;a;b;-1;007;late\n\nNA;a;b;2;NA;NA\nFALSE;a;b;3;8;\n", {}),
        (
            "a,b,-1,007,late,1\na,b,2,,,0\na,b,3,8,,0\n",
            {"edge_columns": "source=1,target=2,weight=3,ref=4,reason=5,verified=6"},
        ),
        (
            "from,to,score,order,note,paid\na,b,-1,007,late,y\na,b,2,,,n\na,b,3,8,,n\n",
            {"edge_columns": "ref=order,reason=note,verified=paid"},
        ),
    ],
)
def test_files_as_users_save_them_give_the_same_dealings(tmp_path, text, options):
    wanted = [["a", "b", -1, "007", "late", True], ["a", "b", 2, "", "", False], ["a", "b", 3, "8", "", False]]
    assert read(tmp_path, text, **options) == wanted


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        ("1,,maybe", "line 2: verified is 'maybe'"),
        ("x" * 201 + ",,", "limit of 200"),
        ("," + "x" * 1001 + ",", "1,000"),
    ],
)
def test_bad_evidence_is_refused_with_its_line(tmp_path, cells, problem):
    with pytest.raises(tg.InputError, match=problem):
        read(tmp_path, f"source,target,weight,ref,reason,verified\na,b,1,{cells}\n")


def test_columns_that_may_mean_something_else(tmp_path):
    with pytest.raises(tg.InputError, match="say which mean distrust"):
        read(tmp_path, "source,target,reason\na,b,scammer\na,c,friend\n")
    assert read(tmp_path, "source,target,reason\na,b,scammer\n", distrust_values="scammer") == [
        ["a", "b", -1, "scammer"]
    ]
    assert read(tmp_path, "source,target,weight,ref\na,b,1,7\na,b,2,8\n", edge_columns="ref=none") == [["a", "b", 2]]
    (tmp_path / "follows.csv").write_text("account,verified\nbo,true\ncy,true\n")
    assert "verified" not in tg.read_rows(trust=tmp_path / "follows.csv", owner="ann").statements
    gaps = pd.DataFrame({"source": "a", "target": "b", "weight": [1, 2], "ref": [17, None]})
    assert tg.read_rows(edges=gaps).statements["ref"].tolist() == ["17", ""]
    with pytest.raises(tg.InputError, match="give refs as text"):
        tg.read_rows(edges=gaps.assign(ref=[1.5, 2]))


def test_matrices_from_a_frame_equal_those_of_a_load(graph):
    graph.load(table := pd.DataFrame(ROWS, columns=COLUMNS))
    loaded, direct = graph.matrices(), tg.Matrices.from_frames(edges=table)
    assert (direct.trust[0, 1], direct.distrust[0, 1], direct.times_of("trust")[0]) == (3, 10, START + 2)
    for sign in ("trust", "distrust"):
        assert (getattr(loaded, sign) != getattr(direct, sign)).nnz == 0
        assert loaded.times_of(sign).tolist() == direct.times_of(sign).tolist()
    assert {name: cells.nnz for name, cells in loaded.marks.items()} == {"verified": 1, "dealt": 2}
    assert all((cells != direct.marks[name]).nnz == 0 for name, cells in loaded.marks.items())
    assert graph.status().parallel_edges == 0


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_export_loads_back_whole_and_asks_about_what_is_struck(graph, database, tmp_path, ending):
    graph.load(pd.DataFrame(ROWS, columns=COLUMNS))
    graph.strike("cy", "bo")
    path = tmp_path / f"edges.{ending}"
    assert graph.export(edges=path).files == {str(path): 4}
    database.empty()
    with pytest.raises(tg.InputError, match="as its 'struck'"):
        graph.load(path)
    graph.load(path, where="struck=*")
    assert stored(database) == sorted(ROWS, key=str)
    assert graph.load(path, where="struck=*").statements == tg.PairChanges(unchanged=4)


def test_a_sync_and_its_dry_run_go_by_dealing(graph, database):
    graph.load(pd.DataFrame(ROWS, columns=COLUMNS))
    rows = [(*ROWS[0][:6], False), ROWS[2], ROWS[3], ("cy", "bo", 1, START, "19", None, False)]
    wanted, table = tg.PairChanges(added=1, replaced=1, removed=1, unchanged=2), pd.DataFrame(rows, columns=COLUMNS)
    assert [graph.load(table, sync=True, dry_run=dry).statements for dry in (True, False)] == [wanted] * 2
    assert stored(database) == sorted(rows, key=str)
    assert graph.load(table[COLUMNS[:5]]).statements.unchanged == 4 and stored(database) == sorted(rows, key=str)


def test_an_order_that_is_verified_later_stays_so_under_a_replay(graph, database):
    for verified in (False, True, False):
        report = graph.distrust("a", "b", time=START, ref=17, verified=verified)
    assert report.statements.older == 1 and stored(database) == [("a", "b", -1, START, "17", None, True)]


def test_a_pair_takes_only_so_many_dealings(graph, database, monkeypatch):
    monkeypatch.setattr(dealings, "MAX_DEALINGS", 3)
    table = pd.DataFrame({"source": "a", "target": "b", "weight": 1, "ref": list("1234")})
    with pytest.raises(tg.LimitError, match="'a' would have more than the limit of 3 dealings with 'b'"):
        graph.load(table)
    graph.load(table[:3])
    for past_it in (lambda: graph.distrust("a", "b", ref="4"), lambda: graph.load(table[3:], dry_run=True)):
        with pytest.raises(tg.LimitError):
            past_it()
    assert graph.distrust("a", "b", ref="3").statements.replaced == graph.distrust("a", "b").statements.added == 1
    for bad in ({"ref": "x" * 201}, {"ref": 1.5}, {"reason": "\0"}, {"verified": "yes"}):
        with pytest.raises(tg.InputError):
            graph.trust("a", "c", **bad)


SHOP = """
CREATE (a:Member {name: 'ann'}), (b:Member {name: 'bo'}),
  (a)-[:REVIEWED {stars: -2, order: 17, note: 'broken', verified: true}]->(b),
  (a)-[:REVIEWED {stars: 1, order: 18}]->(b)
"""
NAMES = {"user_label": "Member", "user_id": "name", "signed": "REVIEWED", "signed_weight": "stars"}


def test_an_owners_properties_are_evidence_only_if_they_are_named(graph, database, request):
    request.addfinalizer(graph.install_trigger)
    database.run(SHOP)
    before = database.everything()
    assert "the property verified of 1 statement" in graph.attach(**NAMES).left_out[0]
    assert graph.report("bo").complaints.iloc[0, 3:6].tolist() == [None, None, False]
    for wrong in ({"verified": "order"}, {"ref": "ordre"}):
        with pytest.raises(tg.InputError, match="No statement has"):
            graph.attach(**NAMES, **wrong)
    graph.attach(**NAMES, ref="order", reason="note", verified="verified")
    assert graph.report("bo").complaints.iloc[0, 3:6].tolist() == ["17", "broken", True]
    assert graph.clear("bo").objectors == ["ann"] and graph.infer() and graph.ban("bo", until="2100-01-01").users
    with pytest.raises(tg.UnknownIdError, match="only its owner makes"):
        graph.ban("nobody")
    graph.detach(purge=True)
    assert database.everything() == before


def test_an_edit_corrects_an_owners_dealing_in_place(graph, database):
    database.run(SHOP)
    graph.attach(**NAMES, ref="order", writable=True)
    assert graph.distrust("ann", "bo", 5, ref=17, reason="worse").statements.replaced == 1
    found = database.run(
        "MATCH ()-[r:REVIEWED]->() RETURN r.order, r.stars, r.note, r.trustgraph_reason ORDER BY r.order"
    )
    assert found == [(17, -5, "broken", "worse"), (18, 1, None, None)]


def test_a_table_says_nothing_against_the_columns_that_it_lacks(graph):
    graph.distrust("kim", "sam", 9, ref="17", reason="never arrived", time=START)
    row = {"source": ["kim"], "target": "sam", "weight": -9, "ref": "17"}
    for more, reason in (({"verified": True}, "never arrived"), ({"reason": "broken"}, "broken"), ({}, "broken")):
        graph.load(edges=pd.DataFrame(row | more))
        [said] = graph.report("sam").complaints.itertuples()
        assert (said.reason, said.verified, said.time.timestamp()) == (reason, True, START)
    assert graph.report("sam", as_of=START + 1).objectors["weight"].tolist() == [9]


@pytest.mark.parametrize("ref", ["NA", "NULL", "\\N"])
def test_a_ref_that_an_export_would_lose_is_refused(graph, ref):
    with pytest.raises(tg.InputError, match="means no ref"):
        graph.trust("a", "b", ref=ref)
    with pytest.raises(tg.InputError, match="means no ref"):
        graph.load(edges=pd.DataFrame({"source": ["a"], "target": "b", "ref": ref}))


@pytest.mark.parametrize("user", ["ann", "bo"])
def test_a_strike_stays_for_as_long_as_the_owners_complaint(graph, database, request, user):
    request.addfinalizer(graph.install_trigger)
    database.run(SHOP)
    graph.attach(**NAMES, ref="order")
    graph.strike("ann", "bo")
    graph.forget(user)
    assert graph.report("bo").complaints["struck"].tolist() == [True]
    graph.detach(purge=True)


def test_a_report_of_the_past_has_the_complaints_and_strikes_of_that_time(graph):
    for author in ("ann", "cy", "di"):
        graph.distrust(author, "sam", 5, ref="1", reason="late", time=START)
    graph.retract("ann", "sam", ref="1")
    graph.distrust("cy", "sam", 1, ref="1", reason="came at last")
    graph.strike("di", "sam")
    then, today = (
        graph.report("sam", as_of=time).complaints[["user", "reason", "struck"]] for time in (START + 9, None)
    )
    assert then.to_numpy().tolist() == [[author, "late", False] for author in ("ann", "cy", "di")]
    assert today.to_numpy().tolist() == [["cy", "came at last", False], ["di", "late", True]]
