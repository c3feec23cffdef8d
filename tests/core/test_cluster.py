import itertools
import os
import socket
import sys
import time
from contextlib import closing, nullcontext

import numpy as np
import pytest

from tests.cluster import cluster, local_cluster  # noqa: F401
from tests.oracle import random_statements, signed_graph
from trustgraph.compute import cluster as spreading
from trustgraph.compute.cluster import spread
from trustgraph.core.errors import InputError, TrustGraphError
from trustgraph.core.progress import listening
from trustgraph.inference import infer_edges
from trustgraph.schema.settings import InferenceSettings


@pytest.fixture(params=["here", "dask"])
def scheduler(request):
    if request.param == "here":
        return None
    started = request.getfixturevalue("cluster")
    started.pids()
    return started.scheduler_address


def test_results_come_in_order(scheduler):
    assert list(spread(pow, 3, range(30), scheduler)) == [3**job for job in range(30)]
    assert list(spread(pow, 3, [], scheduler)) == []


def test_jobs_reach_the_work_unchanged(scheduler):
    jobs = [(len, "abc"), {"a": [1, (2, 3)]}, "same", "same", None]
    assert list(spread(lambda shared, job: job, None, jobs, scheduler)) == jobs


def test_only_a_few_jobs_run_ahead_of_the_reader(scheduler):
    jobs = itertools.count()
    with closing(spread(pow, 2, jobs, scheduler, threads=2)) as results:
        assert next(results) == 1
    assert next(jobs) <= 5


def test_an_error_in_a_job_reaches_the_caller(scheduler):
    def refuse(shared, job):
        raise InputError("No.")

    with pytest.raises(InputError, match=r"^No\.$"):
        list(spread(refuse, None, [1], scheduler))


def test_shared_goes_to_each_worker_once_and_is_dropped_after(cluster, tmp_path):  # noqa: F811
    def arrive():
        with (tmp_path / "arrivals").open("a") as log:
            print(os.getpid(), file=log)

    class Announced:
        def __reduce__(self):
            return arrive, ()

    pids = cluster.pids()
    assert set(spread(lambda shared, job: os.getpid(), Announced(), range(40), cluster.scheduler_address)) == set(pids)
    arrivals = [int(pid) for pid in (tmp_path / "arrivals").read_text().split()]
    assert sorted(pid for pid in arrivals if pid != os.getpid()) == sorted(pids)
    assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("trustgraph")]


def test_the_result_is_the_same_when_every_holder_of_shared_is_killed(cluster):  # noqa: F811
    pids = cluster.pids()
    results = spread(lambda shared, job: (shared + job, os.getpid()), 100, range(30), cluster.scheduler_address)
    first = list(itertools.islice(results, 5))
    cluster.kill(pids)
    cluster.fill()
    values, makers = zip(*first, *results, strict=True)
    assert values == tuple(range(100, 130))
    assert makers[-1] not in pids


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(spreading, "WORKERLESS_SECONDS", 0.3, raising=False)
    monkeypatch.setattr(spreading, "POLL_SECONDS", 0.05, raising=False)


@pytest.mark.timeout(60)
def test_a_cluster_that_never_has_workers_gets_a_sentence(impatient):
    with local_cluster(0) as empty, pytest.raises(TrustGraphError, match=r"no workers for 0\.3 seconds"):
        list(spread(pow, 2, range(30), empty.scheduler_address))


def test_a_slow_job_is_waited_for(cluster, impatient):  # noqa: F811
    cluster.pids()
    assert list(spread(lambda seconds, job: time.sleep(seconds) or job, 1, [7], cluster.scheduler_address)) == [7]


@pytest.mark.timeout(120)
def test_workers_that_are_not_replaced_get_a_sentence(cluster, impatient):  # noqa: F811
    pids = cluster.pids()
    results = spread(pow, 2, range(30), cluster.scheduler_address)
    assert next(results) == 1
    cluster.kill(pids)
    with pytest.raises(TrustGraphError, match="no workers for"):
        list(results)
    assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("trustgraph")]


def test_a_scheduler_that_stops_midway_gets_a_sentence(monkeypatch):
    monkeypatch.setattr(spreading, "CONNECT_SECONDS", 2)
    with local_cluster(1, processes=False) as doomed:
        results = spread(pow, 2, range(30), doomed.scheduler_address)
        assert next(results) == 1
    with pytest.raises(TrustGraphError, match="went away"):
        list(results)


def test_an_unreachable_scheduler_gets_a_sentence(monkeypatch):
    monkeypatch.setattr(spreading, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers at"):
            list(spread(pow, 2, [1], f"tcp://127.0.0.1:{deaf.getsockname()[1]}"))


@pytest.mark.parametrize("address", ["", " ", 8786, "nonsense://127.0.0.1:0", "tcp://127.0.0.1:port"])
def test_a_malformed_address_gets_a_sentence(address):
    with pytest.raises(InputError, match="address"):
        list(spread(pow, 2, [1], address))


def test_a_missing_extra_gets_a_sentence(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="`dask` extra"):
        list(spread(pow, 2, [1], "tcp://127.0.0.1:0"))
    assert list(spread(pow, 2, [1], None)) == [2]


@pytest.mark.parametrize(("method", "killed"), [("walk", 0), ("walk", 1), ("influence", 2)])
def test_inference_on_dask_gives_the_edges_of_one_process(cluster, method, killed):  # noqa: F811
    _, graph = signed_graph(random_statements(1, [f"u{number}" for number in range(700)]))
    # Keeping every edge makes a batch hold few sources, so that there are many batches.
    settings = InferenceSettings(method=method, top_k=0)
    expected = infer_edges(graph, settings)
    doomed, batches = cluster.pids()[:killed], []

    def advance(sources):
        batches.append(sources)
        if len(batches) == 3:
            cluster.kill(doomed)
            if killed == 2:  # One that is left must finish alone.
                cluster.fill()

    with listening(lambda name, total: nullcontext(advance)):
        found = infer_edges(graph, settings, scheduler=cluster.scheduler_address)
    assert len(batches) > 10 and len(expected) > 1000
    assert not set(doomed) & set(cluster.workers)
    for name, values in vars(expected).items():
        assert np.array_equal(getattr(found, name), values), name
