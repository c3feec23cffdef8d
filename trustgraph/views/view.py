"""`View`: the verdicts on one replica. They come from a snapshot's full pass, and have followed each change since."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from trustgraph.changes.kinds import RoleChange
from trustgraph.compute.growing import NONE, union
from trustgraph.core.ids import IdIndex
from trustgraph.inference.graph import ROLES, Amendment
from trustgraph.replica.follower import Followed
from trustgraph.replica.growing_users import GrowingUsers
from trustgraph.replica.replica import Replica
from trustgraph.reports.answers import Answer
from trustgraph.snapshot.editing import applied
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.snapshot.state import GraphState, answers_for
from trustgraph.store.log import Touched
from trustgraph.verdicts.admission import VOUCHERS
from trustgraph.verdicts.following import Following
from trustgraph.verdicts.judge import PairJudge
from trustgraph.views.states import state_of

# Under so many statements, a full pass takes no longer than following, and one edit may well change the anchors.
LEAST_FOLLOWED = 10_000
# Shares of the graph's statements: those of one change's speakers, and those of all changes since the pass.
MOST_AT_ONCE, MOST_IN_ALL = 1 / 20, 1
# Too many to interpret, so the kernel is compiled at the start, and not on the day that a small graph outgrows that.
_COMPILING_PAIRS = 1000


def is_followed(statements: int) -> bool:
    return statements >= LEAST_FOLLOWED


class Supposed(NamedTuple):
    """The judges `before` and `after` an edit. Both go by the positions of these `users`."""

    users: IdIndex
    before: PairJudge
    after: PairJudge


@dataclass(frozen=True, eq=False)
class View:
    """The `judge` has all of `now`. The pass went over the `snapshot`, of the replica with the serial number `passed`.

    Since then, so many statements have been `restated`. `named` are the positions of their speakers and of those whom
    they are news about, and None stands for everyone. One that `holds_forgotten` users shows nothing of them.
    """

    now: Followed
    snapshot: Snapshot
    passed: int
    users: GrowingUsers
    following: Following
    statements: int
    named: frozenset[int] | None = frozenset()
    restated: int = 0
    holds_forgotten: bool = False

    @classmethod
    def of(cls, now: Followed, snapshot: Snapshot, passed: Following | None = None) -> "View":
        """It makes the pass, unless that is given."""
        users, state = GrowingUsers.starting_with(now.replica.users), snapshot.state
        return cls(
            now, snapshot, now.replica.serial, users, passed or Following.of(state.judge), state.graph.statements
        )

    @property
    def judge(self) -> PairJudge:
        return self.following.judge

    @property
    def is_worn(self) -> bool:
        return self.holds_forgotten or self.restated > MOST_IN_ALL * self.statements

    def prepared(self) -> "View":
        """With all that is worked out on first use, so that no answer or edit waits for it."""
        if len(self.users):
            anyone = np.zeros(_COMPILING_PAIRS, np.int32)
            self.judge.rule(anyone[:1], anyone[:1])
            self.snapshot.state.method.pairs(anyone, anyone)  # For explanations.
        if not is_followed(self.statements):
            return self
        view, known = replace(self, following=self.with_room), self.judge.witnesses.by_user
        # The ban of a little-known member runs every kernel that an edit can need.
        members = np.flatnonzero(known["established"] & ~known["is_anchor"] & (known["mentions"] == VOUCHERS))[:1]
        if len(members):
            ban = RoleChange("ban", self.users.index.ids[members[0]])
            view.supposing(members, members, lambda state: applied(state, [ban]))
        return view

    def after(self, now: Followed) -> "View | None":
        """None if that takes a full pass."""
        replica, old = now.replica, self.now.replica
        if replica.serial < old.serial:
            return self
        if now.store.calibration != self.now.store.calibration:
            return None
        if replica.judged == old.judged:
            same = copy(self)  # With all that it has cached.
            vars(same)["now"] = now
            return same
        if not is_followed(self.statements) or (touched := replica.since(old, despite_departures=True)) is None:
            return None
        if not (reached := self._reached(replica, touched)):
            return None
        speakers, vacated = reached
        users, change = self.users.without(vacated).amendment(replica, speakers)
        before = self.users.amendment(old, speakers)[1]
        statements = self.statements + change.graph.statements - before.graph.statements
        if not is_followed(statements) or not (following := self._following(before, change.emptying(vacated), users)):
            return None
        named = None
        if self.named is not None and not touched.roles:
            targets = users.find(replica.targets_changed(old, touched.statements))
            named = self.named.union(targets[targets >= 0].tolist(), change.places[change.speakers].tolist())
        restated = self.restated + len(speakers) + change.graph.statements
        holds_forgotten = self.holds_forgotten or touched.forgot
        return View(now, self.snapshot, self.passed, users, following, statements, named, restated, holds_forgotten)

    def supposing(
        self, speakers: np.ndarray, targets: np.ndarray, edit: Callable[[GraphState], GraphState]
    ) -> Supposed:
        """What an `edit` would do. It changes only the `speakers`' statements and roles, and those about `targets`.

        It may get just that part of the graph, and must keep its users.
        """
        speakers = union(self.users.numbers[speakers], self._speakers_about(targets))
        has_struck = self.judge.witnesses.facts["struck_objectors"][targets].any()
        if is_followed(self.statements) and not (has_struck or self._say_too_much(speakers)):
            part = self.users.amendment(self.now.replica, speakers)[1]
            anchors = np.flatnonzero(self.following.roles.is_anchor[part.places])
            ids = IdIndex(self.users.index.ids[part.places])
            state = edit(GraphState(ids, part.graph, self.snapshot.state.settings, anchors, None))
            can_follow = len(state.anchors) == len(anchors) and np.isin(part.graph.banned, state.graph.banned).all()
            if can_follow and (after := self._following(part, replace(part, graph=state.graph), self.users)):
                return Supposed(self.users.index, self.with_room.judge, after.judge)
        state = state_of(self.now.replica, self.now.store) if self.restated else self.snapshot.state
        # Anchors that nobody has stored are held still, as choosing them again would double the cost.
        held = replace(state, anchors=np.union1d(state.anchors, state.judge.community.anchors))
        return Supposed(state.users, state.judge, edit(held).judge)

    def answers(self, sources: Any, targets: Any, for_members: bool = False) -> list[Answer]:
        return answers_for(self.judge, self.users.index, sources, targets, for_members)

    @cached_property
    def warned_anchors(self) -> list[str]:
        """Only named or stored ones can be: others are chosen afresh."""
        return self.users.index.ids[self.judge.warned_anchors()].tolist() if len(self.snapshot.state.anchors) else []

    def lacks_news_of(self, ids: list[str]) -> bool:
        """Whether the snapshot lacks a change of roles, or a statement by or about one of these users."""
        return self.named is None or not self.named.isdisjoint(self.users.index.match(ids).tolist())

    @cached_property
    def with_room(self) -> Following:
        return self.following.with_room(len(self.users))

    def _reached(self, replica: Replica, touched: Touched) -> tuple[np.ndarray, np.ndarray] | None:
        """The node numbers of those to restate, and the positions of those who left. None if that takes a full pass."""
        old, witnesses = self.now.replica, self.judge.witnesses
        holders, held, present = replica.roles.holders, old.roles.holders, replica.nodes("user", touched.nodes)
        turned = {role: np.setxor1d(holders[role], held[role]) if touched.roles else NONE for role in holders}
        departed = old.nodes("user", touched.nodes).unlike(present)
        vacated = self.users.find(departed := departed[self.users.find(departed) >= 0])
        renamed = vacated[present.find(departed) >= 0]
        # Statements that are out of force can't be found by their target. Each anchor is in everyone's standing.
        if (
            np.isin(union(turned["banned"], departed), held["banned"]).any()
            or (witnesses.facts["mentions"][renamed] != witnesses.record.about.counts(renamed)).any()
            or len(turned["anchors"])
            or self.following.roles.is_anchor[vacated].any()
        ):
            return None
        told = self._speakers_about(np.append(self.users.find(turned["banned"]), vacated))
        speakers = union(touched.statements, touched.nodes, told, *(turned[role] for role in ROLES))
        return None if self._say_too_much(speakers) else (speakers, vacated)

    def _speakers_about(self, targets: np.ndarray) -> np.ndarray:
        return self.users.numbers[self.judge.witnesses.record.about.take(targets[targets >= 0], 1)[1]]

    def _say_too_much(self, speakers: np.ndarray) -> bool:
        """Whether a full pass is quicker than to restate them, which can be told before anything is read."""
        record, known = self.judge.witnesses.record, self.users.find(speakers)
        said = sum(side.counts(known[known >= 0]).sum() for side in (record.trust, record.distrust))
        return bool(said > MOST_AT_ONCE * self.statements)

    def _following(self, before: Amendment, change: Amendment, users: GrowingUsers) -> Following | None:
        if change.graph.statements > MOST_AT_ONCE * self.statements:
            return None
        by_rank = None if len(users) == len(self.users) else users.by_rank()
        return self.with_room.with_room(len(users)).after(before, change, by_rank)
