"""Times are kept, and the newer statement stands."""

import time
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.database import frame
from trustgraph.reports.loading import PairChanges

NEW, OLD = ("a", "b", -10, "2014-01-01"), ("a", "b", 5, "2011-01-01")
JANUARY_2014 = 1388534400


@pytest.mark.parametrize("older", [OLD, ("a", "b", 0, "2011-01-01"), ("a", "b", -1, "2011-01-01")])
def test_an_older_row_is_skipped_and_counted(graph, database, older):
    graph.load(frame([NEW]))
    for dry_run in (True, False):
        report = graph.load(frame([older]), dry_run=dry_run)
        assert report.statements == PairChanges(older=1) and "1 skipped as older" in report.lines()[0]
    assert graph.trust("a", "b", time="2013-12-31").statements.older == 1
    assert database.dated_statements() == [("a", "b", -10, JANUARY_2014)]


def test_a_sync_an_undated_row_and_an_edit_always_stand(graph, database):
    graph.load(frame([NEW]))
    assert graph.load(frame([NEW[:3]])).statements.unchanged == graph.load(frame([NEW])).statements.unchanged == 1
    graph.load(frame([OLD]), sync=True)
    assert database.dated_statements() == [("a", "b", 5, 1293840000)]
    graph.load(frame([("a", "b", 2)]))
    assert database.dated_statements() == [("a", "b", 2, None)]
    graph.trust("a", "b", time=time.time() + 3600)
    started = time.time()
    graph.distrust("a", "b")
    [(_, _, weight, stamp)] = database.dated_statements()
    assert weight == -1 and started - 1e-5 <= stamp <= time.time()


def test_an_edit_takes_any_form_of_time_and_stores_a_datetime_in_utc(graph, database, cli):
    forms = ["2014-01-01", "2014-01-01T01:00+01:00", JANUARY_2014, JANUARY_2014 * 1000, date(2014, 1, 1)]
    for number, form in enumerate([*forms, datetime(2014, 1, 1), np.datetime64("2014-01-01")]):
        graph.rate("a", number, 3, time=form)
    cli("rate", "a", "x", -2, "--time", "2014-01-01")
    stored = {time.to_native() for (time,) in database.run("MATCH ()-[r:RATED]->() RETURN r.time")}
    assert [(time, time.utcoffset().seconds) for time in stored] == [(datetime(2014, 1, 1, tzinfo=UTC), 0)]
    for wrong in ("soon", "01/02/2024", 7, True, time.time() + 2 * 86400, float("nan"), [1]):
        with pytest.raises(tg.InputError, match="The time must be"):
            graph.trust("a", "b", time=wrong)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_exports_carry_times_and_load_back_unchanged(graph, database, tmp_path, ending):
    rows = frame([("a", "b", 1, 1289241911.728361), ("a", "c", -2, None), ("b", "c", 1, -86400.5)])
    items = rows.set_axis(["user", "item", "rating", "time"], axis=1)
    graph.load(rows, items, events=items.drop(columns="rating"), time_format="seconds")
    files = {name: tmp_path / f"{name}.{ending}" for name in ("edges", "ratings", "events")}
    graph.export(**files, graphml=tmp_path / "all.graphml")
    assert '<data key="time">2010-11-08T18:45:11.728361+00:00</data>' in (tmp_path / "all.graphml").read_text()
    again = graph.load(**files, sync=True)
    assert again.statements == again.ratings == again.events == PairChanges(unchanged=3)
    database.empty()
    graph.load(**files)
    for name in ("ratings", "events"):
        np.testing.assert_array_equal(graph.matrices().times_of(name), rows["time"])
    np.testing.assert_array_equal(graph.matrices("a").times_of("trust"), [1289241911.728361])


@pytest.mark.parametrize("scan", [True, False])
def test_a_refresh_notices_a_changed_time(graph, database, scan):
    graph.load(frame([("a", "b", 1, 1e9), ("a", "c", 1, 1e9), ("b", "x", 1, 1e9), ("c", "y", 1, 1e9)]))
    graph.infer(half_life=10)
    if scan:
        database.run("MATCH ()-[r:TRUST]->({id: 'b'}) SET r.time = r.time + duration({days: 10})")
    else:
        graph.trust("a", "b", time=1e9 + 864000)
    assert not graph.status().fresh
    graph.refresh(scan)
    weights = graph.trusted("a").set_index("user")["weight"].to_dict()
    assert weights == pytest.approx({"b": 1, "c": 1, "x": 0.15, "y": 0.075})
    assert graph.explain("a", "y").weight == graph.score([("a", "y")])["weight"][0] == pytest.approx(0.075)


@pytest.mark.parametrize("engine", ["cypher", "sparse"])
def test_an_attached_graph_fades_by_its_own_property(graph, database, engine):
    times = "[datetime('2014-01-21T00:00Z'), date('2014-01-11'), localdatetime('2014-01-01T00:00'), $t, 1000 * $t, 'x']"
    database.run(
        f"CREATE (a:Account {{id: 'a'}}) WITH a UNWIND range(0, 5) AS n CREATE (a)-[:FOLLOWS {{since: {times}[n], "
        "note: 'old'}]->(:Account {id: 'f' + n})-[:FOLLOWS]->(:Account {id: 'x' + n})",
        t=JANUARY_2014 - 864000,
    )
    with pytest.raises(tg.InputError, match="Unix time in 'note'"):
        graph.attach(user_label="Account", trust="FOLLOWS", trust_time="note")
    graph.attach(user_label="Account", trust="FOLLOWS", trust_time="since")
    graph.infer(engine, half_life=10)
    expected = {("a", f"x{n}"): (0.15 / 2**halvings, 2, 0) for n, halvings in enumerate([0, 1, 2, 3, 3, 3])}
    plain.assert_same_edges(database.inferred(), expected)


def test_a_dry_run_shows_times_as_read(cli, tmp_path):
    pd.DataFrame({"source": ["a", "a"], "target": ["b", "c"], "date": ["31.01.2024", ""]}).to_csv("e.csv", index=False)
    assert "time 2024-01-31 00:00:00+00:00" in cli("load", "--edges", "e.csv", "--dry-run").out
    assert '"time": null' in cli("load", "--edges", "e.csv", "--dry-run", "--json").out
