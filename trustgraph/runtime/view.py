"""What the service's verdicts come from: a whole snapshot, and on top the statements and bans since."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trustgraph.replica.follower import Followed
from trustgraph.replica.growing_users import GrowingUsers
from trustgraph.reports.answers import Answer
from trustgraph.runtime.derived import AMENDED_VIEW
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.snapshot.state import answers_for
from trustgraph.verdicts.amended import amended, with_room
from trustgraph.verdicts.judge import PairJudge

# Too many to interpret, so the kernel is compiled at the start, and not on the day that a small graph outgrows that.
_COMPILING_PAIRS = 1000


@dataclass(frozen=True, eq=False)
class View:
    """The `judge` has all of `now`, by each speaker's say in the `snapshot`.

    `named` are the positions of those who have spoken since, or were spoken of, and None stands for everyone.
    """

    now: Followed
    snapshot: Snapshot
    users: GrowingUsers
    judge: PairJudge
    named: frozenset[int] | None = frozenset()

    @classmethod
    def of(cls, now: Followed, snapshot: Snapshot) -> "View":
        """All that is worked out on first use is worked out here, so that no answer waits for it."""
        if len(snapshot.users):
            anyone = np.zeros(_COMPILING_PAIRS, np.int32)
            snapshot.state.judge.rule(anyone[:1], anyone[:1])
            snapshot.state.method.pairs(anyone, anyone)  # For explanations.
        return cls(now, snapshot, GrowingUsers.starting_with(now.replica.users), with_room(snapshot.state.judge))

    def after(self, now: Followed) -> "View | None":
        """None if only a new snapshot can have the changes."""
        replica, old = now.replica, self.now.replica
        if replica.serial < old.serial:
            return self
        if AMENDED_VIEW.inputs(now) == AMENDED_VIEW.inputs(self.now):
            return replace(self, now=now)
        if (touched := replica.since(old)) is None:
            return None
        users, change = self.users.amendment(replica, np.union1d(touched.statements, touched.nodes))
        targets = users.find(replica.targets_changed(old, touched.statements))
        banned = replica.roles.among("banned", users) if touched.roles else targets[:0]
        judge, named = amended(self.judge, change, targets[targets >= 0], banned), None
        if self.named is not None and not touched.roles:
            named = self.named.union(targets.tolist(), change.places[change.speakers].tolist())
        return View(now, self.snapshot, users, judge, named)

    def answers(self, sources: Any, targets: Any, for_members: bool) -> list[Answer]:
        return answers_for(self.judge, self.users.index, sources, targets, for_members)

    def lacks_news_of(self, ids: list[str]) -> bool:
        """Whether the whole snapshot lacks a ban, or a statement by or about one of these users."""
        return self.named is None or not self.named.isdisjoint(self.users.index.match(ids).tolist())
