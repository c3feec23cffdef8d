"""A real Dask cluster on loopback. Import the `cluster` fixture, and give `cluster.scheduler_address` to the code."""

import os
import subprocess
import sys
import time

import pytest
from distributed import LocalCluster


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


class Cluster:
    """Two worker processes of one thread each. The tests replace them, because Dask's nannies sometimes don't."""

    def __init__(self, local, folder):
        self.scheduler, self.scheduler_address, self.folder = local.scheduler, local.scheduler_address, folder
        self.workers = {}
        self._names = {}

    def fill(self):
        """Launch the workers that are missing, without waiting for them."""
        while len(self.workers) < 2:
            name = f"worker-{len(self._names)}"
            options = f"--name {name} --no-nanny --nthreads 1 --host 127.0.0.1 --no-dashboard"
            options += " --dashboard-address 127.0.0.1:0 --death-timeout 60"
            worker = subprocess.Popen(
                [sys.executable, "-m", "distributed.cli.dask_worker", self.scheduler_address, *options.split()],
                cwd=self.folder,
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join(sys.path), "DASK_TEMPORARY_DIRECTORY": str(self.folder)},
            )
            self.workers[worker.pid], self._names[worker.pid] = worker, name

    def pids(self):
        """The process ids of two workers, once the scheduler has these and no others."""
        self.fill()
        while {worker.name for worker in list(self.scheduler.running)} != {self._names[pid] for pid in self.workers}:
            assert all(worker.poll() is None for worker in self.workers.values())
            time.sleep(0.05)
        return list(self.workers)

    def kill(self, pids):
        for pid in pids:
            self.workers[pid].kill()
        for pid in pids:
            self.workers.pop(pid).wait()
        # Until the scheduler notices, it may spend half a minute calling the dead.
        while {worker.name for worker in list(self.scheduler.running)} & {self._names[pid] for pid in pids}:
            time.sleep(0.05)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(0) as local:
        started = Cluster(local, tmp_path_factory.mktemp("dask"))
        try:
            yield started
        finally:
            started.kill(list(started.workers))
