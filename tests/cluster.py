"""A real Dask cluster on loopback. Import the `cluster` fixture, and give `cluster.scheduler_address` to the code."""

import os
import signal

import pytest
from distributed import Client, LocalCluster


def local_cluster(workers, processes=True):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        # Without a dashboard the scheduler still serves its health checks, by default on every interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def cluster():
    """Two worker processes of one thread each. A worker that is killed gets replaced."""
    with local_cluster(2) as started:
        yield started


def worker_pids(cluster):
    """The workers' process ids, once they are all up."""
    with Client(cluster.scheduler_address, set_as_default=False) as client:
        client.wait_for_workers(len(cluster.workers), timeout=120)
    return [nanny.pid for nanny in cluster.workers.values()]


def kill(pids):
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
