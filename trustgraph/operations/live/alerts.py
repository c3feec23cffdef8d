"""The service's alerts. They are held in memory, where `forget` reaches them."""

from datetime import UTC, datetime

from trustgraph.operations.community.snapshot import Snapshot
from trustgraph.operations.refresh.alerts import Lookout

MOST_KEPT = 1000


class Alerts:
    """`latest` has when whose community verdict turned to `avoid`, newest first. `total` counts all there have been."""

    def __init__(self) -> None:
        self._lookout = Lookout()
        self.latest: list[tuple[datetime, str]] = []
        self.total = 0

    def note(self, snapshot: Snapshot) -> None:
        now = datetime.now(UTC)
        new = [(now, user) for user in self._lookout.newly_avoided(snapshot._judge, snapshot.users.ids)]
        there = snapshot.users.find([user for _, user in self.latest]) >= 0
        self.latest = [*new, *(alert for alert, kept in zip(self.latest, there, strict=True) if kept)][:MOST_KEPT]
        self.total += len(new)
