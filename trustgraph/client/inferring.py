"""Inferring trust, and keeping it fresh."""

import threading
from collections.abc import Iterator
from typing import Unpack

from trustgraph.client.base import Client
from trustgraph.core.ids import Ids
from trustgraph.refresh import watch
from trustgraph.refresh.pipeline import WAIT_SECONDS, Request
from trustgraph.reports.inference import InferenceReport, VerifyReport
from trustgraph.reports.status import Status
from trustgraph.runtime import queries, status, verify
from trustgraph.runtime.alerts import Alerts
from trustgraph.schema.settings import InferenceSettings, SettingChanges


class Inferring(Client):
    def infer(
        self,
        engine: str = "auto",
        *,
        dry_run: bool = False,
        scheduler: str | None = None,
        max_edges: int | None = None,
        verdicts: bool = True,
        wait: float = WAIT_SECONDS,
        **settings: Unpack[SettingChanges],
    ) -> InferenceReport:
        """Infer trust for every user, and store it as TRUST_INF edges.

        Args:
            engine: "auto", "sparse" to compute in Python, or "cypher" to compute in Neo4j. All give the same edges.
            dry_run: Only report what would happen, and write nothing.
            scheduler: The address of a Dask scheduler to compute on.
            max_edges: Refuse a larger result, from now on. At first the limit is 100 million.
            verdicts: Also bring the verdicts that are stored on the users up to date. That takes a pass over the
                graph.
            wait: How many seconds to wait for another writer of inferred trust.
            **settings: Fields of `InferenceSettings`, or `paper`. They are stored, and those left out keep their
                values.

        Returns:
            How many edges were added, changed and removed.

        Raises:
            InputError: If an argument can't be used.
            LimitError: If it would give more edges than the limit.
            LeaseError: If another writer holds on for longer than `wait`.

        Example:
            >>> graph.infer(top_k=5).settings.top_k
            5
        """
        request = Request(True, settings, engine=engine, scheduler=scheduler, wait=wait, max_edges=max_edges)
        return verify.dry_run(self._runtime.pipeline, request) if dry_run else self._run(request, verdicts)

    def refresh(
        self, scan: bool = True, *, engine: str = "auto", verdicts: bool = True, wait: float = WAIT_SECONDS
    ) -> InferenceReport:
        """Bring TRUST_INF up to date, for just the users whom a change can reach.

        Args:
            scan: With False, a server that has no trigger isn't read again, so changes made in Cypher are missed
                for now.
            engine: "auto", "sparse" to compute in Python, or "cypher" to compute in Neo4j. All give the same edges.
            verdicts: Also bring the verdicts that are stored on the users up to date. That takes a pass over the
                graph.
            wait: How many seconds to wait for another writer of inferred trust.

        Returns:
            How many edges were added, changed and removed.

        Raises:
            LimitError: If it would give more edges than the limit.
            LeaseError: If another writer holds on for longer than `wait`.

        Example:
            >>> _ = graph.retract("ann", "cy")
            >>> graph.refresh().users_changed
            1
        """
        return self._run(Request(scan=scan, engine=engine, wait=wait), verdicts)

    def _run(self, request: Request, verdicts: bool) -> InferenceReport:
        report = self._runtime.pipeline.run(request)
        return self._runtime.publisher.after(report, request.wait) if verdicts else report

    def watch(
        self, stop: threading.Event | None = None, *, interval: float = watch.INTERVAL_SECONDS, engine: str = "auto"
    ) -> Iterator[InferenceReport]:
        """Keep refreshing for as long as you iterate, the largest changes first. It waits while Neo4j is down.

        Args:
            stop: Set this to end it.
            interval: The seconds between looks.
            engine: "auto", "sparse" to compute in Python, or "cypher" to compute in Neo4j. All give the same edges.

        Returns:
            A report for each refresh that had work, with alerts on those who have turned to `avoid`.

        Raises:
            InputError: If an argument can't be used.
        """
        return self._runtime.watch(stop or threading.Event(), interval, engine, Alerts(self._runtime).added_to)

    def verify(
        self, sample: int | None = None, *, repair: bool = False, seed: int | None = None, wait: float = WAIT_SECONDS
    ) -> VerifyReport:
        """Compare the stored TRUST_INF and verdicts with a fresh computation.

        Args:
            sample: Check the edges of only so many users, drawn at random.
            repair: Redo the users whose edges or verdicts differ.
            seed: The seed of every random choice.
            wait: How many seconds to wait for another writer of inferred trust.

        Returns:
            Whether they agree, with examples if not.

        Raises:
            InputError: If an argument can't be used.
            LeaseError: If another writer holds on for longer than `wait`.
        """
        return verify.verify(self._runtime.pipeline, self._runtime.publisher, sample, repair, seed, wait)

    def settings(self, **changes: Unpack[SettingChanges]) -> InferenceSettings:
        """See what `infer` would go by with some changes. It stores nothing.

        Args:
            **changes: The settings to change, by name.

        Returns:
            The settings.

        Raises:
            InputError: If an argument can't be used.
        """
        return self._store().next_settings.updated(**changes)

    def status(self) -> Status:
        """Count what the graph holds, and check whether TRUST_INF and the stored verdicts are fresh. It reads it all.

        Returns:
            The counts, the freshness and any edges that can't be read.
        """
        return status.status(self._runtime, self._connection.name)

    def inference_query(self, users: Ids, **settings: Unpack[SettingChanges]) -> str:
        """Give the Cypher that infers and stores some users' trust.

        Args:
            users: One user's id, or many.
            **settings: Fields of `InferenceSettings`. Those left out are the stored ones.

        Returns:
            One statement with its values written in, to paste into the Browser.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.
        """
        return queries.inference_query(self._runtime.follower, users, settings)
