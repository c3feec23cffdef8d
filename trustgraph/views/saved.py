"""A full pass as an annex of the replica's file, so that a new process only has to follow the changes since."""

import time
from contextlib import suppress
from typing import BinaryIO

from trustgraph.compute.mapped import read_mapped, write_mapped
from trustgraph.compute.scratch import ScratchPool
from trustgraph.core.errors import TrustGraphError
from trustgraph.inference.amended_flow import AmendedFlow
from trustgraph.replica.follower import Followed, Follower
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.verdicts.admission import Admitted, Roles, Terms
from trustgraph.verdicts.evidence import Witnesses, flow_for_circles
from trustgraph.verdicts.following import Following
from trustgraph.verdicts.judge import PairJudge, warn_of_gaps
from trustgraph.verdicts.record import Record
from trustgraph.verdicts.rounds import Round
from trustgraph.verdicts.voices import SharedBudget, Voices
from trustgraph.views.states import state_of
from trustgraph.views.view import View

_CLASSES = Following, PairJudge, Witnesses, Record, Round, Admitted, Terms, Roles, Voices, SharedBudget, ScratchPool
# A process that goes on spends at most a hundredth of its time on saving.
_REST = 100


class SavedPasses:
    def __init__(self, follower: Follower) -> None:
        self._follower, self._rested_at = follower, 0.0

    def view_at(self, now: Followed) -> View | None:
        """One that can't follow to `now` is deleted, so that the pass which is then made takes its place."""
        if not (annexed := self._follower.take_annex()):
            return None
        then, annex, view = *annexed, None
        if annex.key == _key(then):
            state = state_of(then.replica, then.store)
            flow = AmendedFlow(flow_for_circles(state.graph.in_force))
            left_out = {"flow": flow, "calibration": state.calibration}
            if following := read_mapped(annex.path, annex.outline, _CLASSES, left_out):
                view = View.of(then, Snapshot.of(state), following).after(now)
        if view:
            warn_of_gaps(state.graph, state.anchors, state.calibration)
        else:
            with suppress(OSError):
                annex.path.unlink()
        return view

    def save(self, view: View) -> None:
        """The view is that of a pass, and has followed nothing."""

        def write(file: BinaryIO) -> bytes:
            following, judge = view.with_room, view.with_room.judge
            left_out = {"flow": judge.witnesses.flow, "calibration": judge.calibration}
            return write_mapped(file, following, left_out)

        if (key := _key(view.now)) and (started := time.monotonic()) >= self._rested_at:
            with suppress(TrustGraphError):  # The view needs no database, which may be down, or closed by now.
                if self._follower.save_with_annex(view.now, (key, write)):
                    self._rested_at = time.monotonic() + _REST * (time.monotonic() - started)


def _key(now: Followed) -> str | None:
    """Without a calibration and anchors, each pass chooses its own, and another process shouldn't be held to them."""
    return repr(now.store.calibration) if now.store.calibration and len(now.replica.roles.holders["anchors"]) else None
