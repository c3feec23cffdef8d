"""`Views`: the latest view of one process, from which all its verdicts on the present come."""

import threading
from collections.abc import Callable

from trustgraph.replica.follower import Followed
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.views.view import View


class Views:
    """Any thread may call. Each call gives a view of `now` or of a later replica, and a pass holds no follower up.

    While `is_served`, a pass is prepared for readers before they get it.
    """

    def __init__(self, snapshot_of: Callable[[Followed], Snapshot]) -> None:
        self.snapshot_of, self.is_served = snapshot_of, False
        self.latest: View | None = None
        self._following, self._passing = threading.Lock(), threading.Lock()

    def at(self, now: Followed) -> View:
        view = None if self.latest and self.latest.is_worn else self.follow(now)
        return view or self.after_pass(now)

    def follow(self, now: Followed) -> View | None:
        """None if that takes a full pass."""
        with self._following:
            view = self.latest and self.latest.after(now)
            self.latest = view or self.latest
            return view

    def after_pass(self, now: Followed) -> View:
        """With a full pass over `now`, or over a later replica."""
        with self._passing:
            if not self.latest or self.latest.passed <= now.replica.serial:
                snapshot = self.snapshot_of(now)
                if not self.latest or self.latest.snapshot is not snapshot:
                    view = View.of(now, snapshot)
                    self._go_on_from(view.prepared() if self.is_served else view)
            assert self.latest is not None
            return self.follow(now) or self.latest

    def _go_on_from(self, view: View) -> None:
        """A view that can't catch up with the latest is dropped, so that no answer goes back in time."""
        view = self._caught_up(view) or view  # Edits wait for the lock, so most of the way is made up without it.
        with self._following:
            self.latest = self._caught_up(view) or self.latest

    def _caught_up(self, view: View) -> View | None:
        latest = self.latest
        return view.after(latest.now) if latest and latest.now.replica.serial > view.now.replica.serial else view
