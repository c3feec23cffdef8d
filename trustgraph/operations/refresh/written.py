"""What a watcher's rounds have left in TRUST_INF, so that the next needn't ask Neo4j about sources that stay."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from trustgraph.core.edges import InferredEdges
from trustgraph.inference.differences import Differences, differences
from trustgraph.inference.methods import batches, edges_by_batch, most_edges
from trustgraph.operations.refresh.plan import Plan
from trustgraph.store.lease import Lease
from trustgraph.store.ledger import NO_FINGERPRINT
from trustgraph.store.nodes import Nodes

_EDGE = np.dtype([("target", np.int64), ("weight", np.float64), ("hops", np.int8), ("opposition", np.float64)])


class Written:
    """With no room, it holds nothing. Users are node numbers here, which outlast their positions."""

    def __init__(self, most_bytes: int = 0) -> None:
        self._rows: dict[int, bytes] = {}
        self._most_bytes, self._room, self._lock = most_bytes, most_bytes, threading.Lock()
        # The token and the fingerprints that the last round left, if it ended well.
        self._left: tuple[str | None, bytes] | None = None

    @contextmanager
    def during(self, lease: Lease, plan: Plan) -> Iterator[None]:
        """What it holds stands only if the database is as its last round left it.

        A restored backup may have that round's token and lack its writes, which the fingerprints then show.
        """
        if self._left != (lease.previous_token, _noted(plan.survey.ledger.fingerprints)):
            self._rows, self._room = {}, self._most_bytes
        self._left = None
        yield
        self._left = lease.token, _noted(plan.fingerprints)

    def note(self, users: Nodes, sources: np.ndarray, stored: InferredEdges, needed: Differences) -> None:
        """These ascending sources had the `stored` edges, and what they `needed` has just been committed."""
        if self._room <= 0:
            return
        edges = needed.applied(stored)
        edges = edges[np.argsort(edges.source, kind="stable")]
        table = np.rec.fromarrays([users.numbers[edges.target], edges.weight, edges.hops, edges.opposition], _EDGE)
        packed, ends = table.tobytes(), (np.searchsorted(edges.source, sources, "right") * _EDGE.itemsize).tolist()
        with self._lock:
            self._room -= len(packed)
            for node, start, end in zip(users.numbers[sources].tolist(), [0, *ends], ends, strict=False):
                self._rows[node] = packed[start:end]

    def narrowed(self, plan: Plan, tolerance: float, check_stop: Callable[[], None]) -> tuple[Plan, InferredEdges]:
        """The plan without the bystanders whose edges come out as they stand, and the new edges of some who differ.

        It forgets the sources that stay in the plan, until they are noted again.
        """
        users, standing = plan.survey.users, [plan.sources[:0]]
        ready, ready_bytes = [], 0
        known = plan.bystanders[[node in self._rows for node in users.numbers[plan.bystanders].tolist()]]
        jobs = batches(known, most_edges(plan.survey.graph, plan.settings))
        with closing(edges_by_batch(plan.method, jobs)) as computed:
            for sources, edges in zip(jobs, computed, strict=True):
                stored = self._edges(users, sources)
                differing = differences(stored, edges, tolerance).sources(stored)
                standing.append(np.setdiff1d(sources, differing))
                if ready_bytes < self._most_bytes / 2:
                    ready.append(edges[np.isin(edges.source, differing)])
                    ready_bytes += len(ready[-1]) * _EDGE.itemsize
                check_stop()
        left = np.setdiff1d(plan.sources, np.concatenate(standing))
        self._room += sum(len(self._rows.pop(node, b"")) for node in users.numbers[left].tolist())
        return replace(plan, sources=left), InferredEdges.joined(ready)

    def _edges(self, users: Nodes, sources: np.ndarray) -> InferredEdges:
        rows = [self._rows[node] for node in users.numbers[sources].tolist()]
        table, owners = (
            np.frombuffer(b"".join(rows), _EDGE),
            np.repeat(sources, [len(r) // _EDGE.itemsize for r in rows]),
        )
        return InferredEdges(owners, users.find(table["target"]), table["weight"], table["hops"], table["opposition"])


def _noted(fingerprints: np.ndarray) -> bytes:
    return fingerprints[fingerprints != NO_FINGERPRINT].tobytes()
