"""`Views`: the latest view of one process, from which all its verdicts on the present come."""

import threading
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from trustgraph.replica.follower import Followed
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.views.saved import SavedPasses
from trustgraph.views.view import View

MaybeView = TypeVar("MaybeView", View, View | None)


class Views:
    """Any thread may call. Each call gives a view of `now` or of a later replica, and a pass holds no follower up.

    While `is_served`, a pass is prepared for readers before they get it.
    """

    def __init__(self, snapshot_of: Callable[[Followed], Snapshot], saved: SavedPasses) -> None:
        self.snapshot_of, self._saved, self.is_served = snapshot_of, saved, False
        self.latest: View | None = None
        self._asked: deque[Followed] = deque()
        self._following, self._passing = threading.Lock(), threading.RLock()

    def at(self, now: Followed, even_if_worn: bool = False) -> View:
        """With a full pass only where one is needed. Calls that gather during one follow on from it."""

        def followed() -> View | None:
            view = self.follow(now)
            return view if view and (even_if_worn or not view.is_worn) else None

        if view := followed():
            return view
        with self._passing:
            return followed() or self.after_pass(now)

    def follow(self, now: Followed) -> View | None:
        """None if that takes a full pass. Calls that gather during one turn share the next."""
        self._asked.append(now)
        with self._following:
            while self._asked:
                now = max(now, self._asked.popleft(), key=lambda some: some.replica.serial)
            view = self.latest.after(now) if self.latest else self._prepared(self._saved.view_at(now))
            self.latest = view or self.latest
            return view

    def after_pass(self, now: Followed) -> View:
        """With a full pass over `now`, or over a later replica."""
        made = None
        with self._passing:
            if not self.latest or self.latest.passed <= now.replica.serial:
                snapshot = self.snapshot_of(now)
                if not self.latest or self.latest.snapshot is not snapshot:
                    self._go_on_from(made := self._prepared(View.of(now, snapshot)))
            assert self.latest is not None
            view = self.follow(now) or self.latest
        if made:
            self._saved.save(made)
        return view

    def _prepared(self, view: MaybeView) -> MaybeView:
        return view.prepared() if view and self.is_served else view

    def _go_on_from(self, view: View) -> None:
        """A view that can't catch up with the latest is dropped, so that no answer goes back in time."""
        view = self._caught_up(view) or view  # Edits wait for the lock, so most of the way is made up without it.
        with self._following:
            self.latest = self._caught_up(view) or self.latest

    def _caught_up(self, view: View) -> View | None:
        latest = self.latest
        return view.after(latest.now) if latest and latest.now.replica.serial > view.now.replica.serial else view
