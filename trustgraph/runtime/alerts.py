"""Notice when the community turns against someone."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from trustgraph.reports.inference import Alert, InferenceReport
from trustgraph.runtime.derived import ALERTS, Rest
from trustgraph.runtime.runtime import Runtime
from trustgraph.snapshot.snapshot import Snapshot

log = logging.getLogger(__name__)


class AvoidedUsers:
    """Its first look only notes who is avoided already. It logs a warning when an anchor comes to be warned of."""

    def __init__(self) -> None:
        self._avoided: set[str] | None = None
        self._warned_anchors: list[str] = []

    def newly_avoided(self, snapshot: Snapshot) -> list[str]:
        known, self._warned_anchors = self._warned_anchors, snapshot.state.warned_anchors
        if set(self._warned_anchors) - set(known):  # A log holds no id, as `forget` can't reach it.
            log.warning("The community warns of an anchor, which keeps its voice: `trustgraph status` names it.")
        earlier, self._avoided = self._avoided, set(snapshot.users.ids[snapshot.state.judge.avoided()])
        return [] if earlier is None else sorted(self._avoided - earlier)


def with_alerts(rounds: Iterator[InferenceReport], runtime: Runtime) -> Iterator[InferenceReport]:
    avoided, rest = AvoidedUsers(), Rest(ALERTS)
    for report in rounds:
        if report.sources_left and not rest.is_over:
            yield report
            continue
        with rest.earned_by():
            snapshot = runtime.latest_snapshot()
            turned = avoided.newly_avoided(snapshot)
            found = zip(turned, snapshot.state.answers([None] * len(turned), turned), strict=True)
            alerts = [Alert(user, a.verdict, None if np.isnan(a.chance) else a.chance, a.reason) for user, a in found]
        yield replace(report, alerts=alerts)
