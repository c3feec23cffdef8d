"""Notice when the community turns against someone."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from trustgraph.reports.inference import Alert, InferenceReport
from trustgraph.runtime.memory import Memory
from trustgraph.snapshot.snapshot import Snapshot

# Verdicts cost the whole graph, so a busy watcher rests from them for so many times their length.
_REST = 4


class AvoidedUsers:
    """Its first look only notes who is avoided already."""

    def __init__(self) -> None:
        self._avoided: set[str] | None = None

    def newly_avoided(self, snapshot: Snapshot) -> list[str]:
        earlier, self._avoided = self._avoided, set(snapshot.users.ids[snapshot._judge.avoided()])
        return [] if earlier is None else sorted(self._avoided - earlier)


def with_alerts(rounds: Iterator[InferenceReport], memory: Memory) -> Iterator[InferenceReport]:
    avoided, rested_at = AvoidedUsers(), 0.0
    for report in rounds:
        if report.sources_left and time.monotonic() < rested_at:
            yield report
            continue
        started, snapshot = time.monotonic(), memory.latest()
        turned = avoided.newly_avoided(snapshot)
        found = zip(turned, snapshot._answers([None] * len(turned), turned), strict=True)
        alerts = [Alert(user, a.verdict, None if np.isnan(a.chance) else a.chance, a.reason) for user, a in found]
        rested_at = time.monotonic() + _REST * (time.monotonic() - started)
        yield replace(report, alerts=alerts)
