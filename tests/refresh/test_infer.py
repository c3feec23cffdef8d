import pytest

import trustgraph as tg
from benchmarks import datasets
from tests import oracle as plain
from tests.cluster import local_cluster
from tests.conftest import USUAL_INTERPRETED_CELLS
from tests.database import frame
from tests.inference.test_flow import graph_with_quotas
from trustgraph.compute import kernels
from trustgraph.inference.walk import Walk
from trustgraph.refresh import engines

both_engines = pytest.mark.parametrize("engine", ["cypher", "sparse"])


def without_kernels(monkeypatch):
    monkeypatch.delattr(Walk, "edges")  # Flow inherits it.


@pytest.fixture
def no_kernel_for_cypher(engine, monkeypatch):
    """So that a Cypher query whose result is thrown away can't pass unseen."""
    if engine == "cypher":
        without_kernels(monkeypatch)


@both_engines
@pytest.mark.parametrize(("changes", "answers"), plain.WORKED_ANSWERS)
def test_worked_example(graph, database, engine, changes, answers, no_kernel_for_cypher):
    graph.load(frame(plain.WORKED_EXAMPLE))
    assert graph.infer(engine, **changes).engine == engine
    edges = {target: values for (source, target), values in database.inferred().items() if source == "ann"}
    assert edges.keys() == {"di", "eve"} | answers.keys()
    for target, answer in answers.items():
        assert edges[target][: len(answer)] == pytest.approx(answer, abs=1e-9)


@both_engines
@pytest.mark.parametrize("method", ["flow", "walk"])
def test_random_graphs_match_the_oracle(graph, database, engine, method, no_kernel_for_cypher):
    for seed in range(10):
        database.empty()
        statements = plain.dated(graph_with_quotas(seed) if seed % 2 else plain.random_statements(seed), seed)
        database.write(statements)
        for settings in (plain.random_settings(seed, method), plain.random_settings(seed + 100, method, half_life=20)):
            graph.infer(engine, **vars(settings))
            plain.assert_same_edges(database.inferred(), plain.oracle(statements, settings))


SLOW = pytest.mark.skipif("not config.getoption('--thorough')", reason="it is slow, so it needs --thorough")


@pytest.mark.parametrize(
    "settings", [{}, pytest.param({"half_life": 90}, marks=SLOW), pytest.param({"method": "walk"}, marks=SLOW)], ids=str
)
def test_the_engines_agree_on_bitcoin_otc(graph, database, data_folder, monkeypatch, settings, thorough):
    graph.load(**datasets.files("bitcoin-otc"))
    assert graph.infer(**settings).engine == "sparse"
    sparse = database.inferred()
    # Cypher takes minutes over all sources.
    database.run("MATCH (a)-[r:TRUST_INF]->() WHERE toInteger(a.id) % $n = 0 DELETE r", n=1 if thorough else 250)
    without_kernels(monkeypatch)
    assert graph.refresh(engine="cypher").added > 200
    plain.assert_same_edges(database.inferred(), sparse)


def test_the_printed_query_runs_by_hand(cli, database):
    database.write(plain.WORKED_EXAMPLE)
    database.run(cli("inference-query", "ann").out)
    expected = {
        pair: v for pair, v in plain.oracle(plain.WORKED_EXAMPLE, tg.InferenceSettings()).items() if pair[0] == "ann"
    }
    plain.assert_same_edges(database.inferred(), expected)


@both_engines
def test_only_differences_are_written(example, database, engine):
    before = database.everything()[1]
    database.run("MATCH (:User {id: 'ann'})-[r:TRUST_INF]->(:User {id: 'di'}) SET r.weight = 'oops'")
    database.run("MATCH (a:User {id: 'bo'})-[r:TRUST_INF]->(b:User {id: 'ann'}) CREATE (b)-[:TRUST_INF]->(a)")
    report = example.infer(engine)
    assert (report.added, report.changed, report.removed) == (0, 1, 1)
    assert [edge[:4] for edge in database.everything()[1]] == [edge[:4] for edge in before]
    database.assert_right(report.settings)


def test_a_dry_run_counts_and_writes_nothing(graph, database):
    database.write(plain.WORKED_EXAMPLE)
    for settings in ({}, {"top_k": 1, "stop_probability": 0.5}):
        before = database.everything()
        planned = graph.infer(dry_run=True, **settings)
        assert database.everything() == before
        done = graph.infer(**settings)
        assert planned.added + planned.removed > 0
        assert all(getattr(planned, name) == getattr(done, name) for name in ("added", "changed", "removed", "edges"))


def test_a_setting_left_out_keeps_its_stored_value(example):
    example.infer(top_k=2, paper=True)
    expected = tg.InferenceSettings("walk", top_k=2, max_hops=3, through_distrusted=True, capped=False)
    assert example.infer(max_hops=3).settings == example.status().settings == expected


@pytest.mark.parametrize("undo", [{"paper": False}, {"method": "flow"}])
def test_every_round_says_that_a_guard_is_off_until_it_is_restored(example, undo):
    assert "--no-paper" in example.infer(paper=True, top_k=7).lines()[-1]
    assert all("guard is off" in " ".join(report.lines()) for report in (example.refresh(), example.status()))
    report = example.infer(**undo)
    assert (report.settings, len(report.lines())) == (tg.InferenceSettings(top_k=7), 1)
    assert "sock" not in set(example.trusted("ann")["user"])


def test_status_counts_the_oddities(graph, database):
    database.write([("a", "a", 1), ("a", "b", 1), ("a", "b", 2), ("a", "b", -1), ("b", "c", 1)])
    status = graph.status()
    assert (status.self_loops, status.parallel_edges, status.pairs_with_both_signs) == (1, 1, 1)
    assert (status.users, status.trust, status.distrust, status.fresh) == (3, 2, 1, False)


def test_too_many_edges_are_refused_before_any_write(example, database):
    before = database.everything()
    with pytest.raises(tg.LimitError):
        example.infer(top_k=0, max_edges=10)
    assert database.everything() == before

    example.infer(top_k=0, max_edges=100)
    database.write([(f"fan{n}", "kit", 1) for n in range(50)])
    with pytest.raises(tg.LimitError):
        example.refresh()


@pytest.mark.parametrize("weight", [9, "nine"])
def test_an_edit_that_cypher_saw_and_that_was_undone_leaves_no_trace(graph, database, monkeypatch, weight):
    database.write(plain.WORKED_EXAMPLE)
    reweigh = "MATCH (:User {id: 'bo'})-[r:TRUST]->(:User {id: 'di'}) SET r.weight = $weight"
    make_engine = engines.CypherEngine.of

    def after_the_scan(*arguments):
        database.run(reweigh, weight=weight)
        return make_engine(*arguments)

    monkeypatch.setattr(engines.CypherEngine, "of", after_the_scan)
    graph.infer("cypher")
    database.run(reweigh, weight=1)
    database.assert_right(graph.refresh(engine="sparse").settings)


def test_a_newer_schema_is_refused(example, database):
    database.run("MATCH (s:TrustgraphState) SET s.schema_version = 99")
    for attempt in (example.refresh, lambda: example.trust("a", "b"), lambda: tg.connect(driver=database.driver)):
        with pytest.raises(tg.ServerError, match="upgrade trustgraph"):
            attempt()


def test_dask_workers_compute_and_this_process_writes(example, database):
    with local_cluster(2, processes=False) as cluster:
        report = example.infer(scheduler=cluster.scheduler_address, top_k=2)
    assert (report.engine, report.sources_redone) == ("sparse", 14)
    database.assert_right(report.settings)


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
def test_auto_takes_the_kernel_while_that_compiles_nothing(graph, database, monkeypatch, method):
    # The kernels' arrays grow most with the users.
    database.write([(f"u{n}", f"u{n + 1}", 1) for n in range(engines.AUTO_TINY // 2 - 1)])
    called, run = [], kernels.run
    monkeypatch.setattr(kernels, "run", lambda *call: called.append(kernels._cells(call[1:])) or run(*call))
    assert graph.infer(method=method).engine == "sparse"
    assert 0 < max(called) <= USUAL_INTERPRETED_CELLS
    graph.trust("u0", "newcomer")
    assert tg.connect(driver=database.driver).refresh().engine == "cypher"


@both_engines
@pytest.mark.parametrize("method", ["flow", "walk"])
def test_the_smallest_weights_do_not_overflow(graph, database, engine, method, no_kernel_for_cypher):
    database.write([("a", "b", 1), ("b", "c", 1e-309), ("c", "d", 1)])
    stop = graph.infer(engine, method=method).settings.stop_probability
    assert database.inferred()["a", "d"][0] == pytest.approx(0.1 * stop * (1 - stop))
