"""What the service's lists come from: the saved model, caught up with a replica."""

import logging
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from trustgraph.core.errors import ModelError
from trustgraph.core.ids import composed
from trustgraph.core.logs import without_ids
from trustgraph.models.base import Model
from trustgraph.models.catalog import load_model
from trustgraph.models.recommender.model import Recommender
from trustgraph.recommending.model_file import model_stamp
from trustgraph.recommending.serving import Current, caught_up
from trustgraph.replica.follower import Follower
from trustgraph.replica.replica import Replica

log = logging.getLogger(__name__)


class Lists:
    """Readers take `now`, and never wait. News is folded in at once, and a pass redoes that as the library would."""

    def __init__(self, follower: Follower, model_file: Path) -> None:
        self.now: Current | None = None
        self.saved: Model | None = None
        self._follower, self._file = follower, model_file
        self._folding, self._rebuilding, self._noting = threading.Lock(), threading.Lock(), threading.Lock()
        self._waiting: dict[str, int] = {}
        self._stamp: Any = None
        # What `now` has, and what the last pass went by.
        self._replica: Replica | None = None
        self._rebuilt: tuple[int, Any] | None = None

    def look_for_model(self) -> None:
        if (stamp := model_stamp(self._file)) != self._stamp:
            try:
                saved = load_model(self._file) if stamp else None
            except ModelError as error:
                saved = None
                log.warning("%s No lists are served meanwhile.", error)
            with self._rebuilding, self._folding:
                self._stamp, self.saved = stamp, saved
                if saved is None:
                    self.now, self._replica, self._waiting = None, None, {}

    def expect(self, users: Iterable[str], replica: Replica) -> None:
        """Folding in is slow, so these users' news waits until one of them asks for a list, or for the next pass."""
        with self._noting:
            if self.saved:
                self._waiting |= dict.fromkeys(map(composed, users), replica.serial)

    def lack_news_of(self, user: str) -> bool:
        replica = self._replica
        return replica is not None and self._waiting.get(composed(user), -1) > replica.serial

    def take_in(self, replica: Replica) -> None:
        """Fold in the users who have news in it. Calls that gather meanwhile share the next turn."""
        with self._folding:
            if self._replica and self._replica.serial < replica.serial and (latest := self._follower.latest):
                self._take(self.now, self._replica, latest.replica)

    def rebuild(self, replica: Replica) -> None:
        """Fold in all who have had news since the fit, at one go. That is slow, so it holds no news up."""
        with self._rebuilding:
            if not (self.saved and replica.has_lists) or self._rebuilt == (replica.serial, self._stamp):
                return
            now = self._caught_up(None, None, replica)
            with self._folding:
                latest = self._replica if self._replica and self._replica.serial > replica.serial else replica
                self._take(now, replica, latest)
            self._rebuilt = replica.serial, self._stamp
            with self._noting:
                self._waiting = {user: serial for user, serial in self._waiting.items() if serial > replica.serial}

    def _take(self, now: Current | None, old: Replica | None, replica: Replica) -> None:
        self.now, self._replica = now if replica is old else self._caught_up(now, old, replica), replica

    def _caught_up(self, now: Current | None, old: Replica | None, replica: Replica) -> Current | None:
        """From `now`, which has the `old` replica, where that can be done, and else from the saved model."""
        if self.saved is None:
            return None
        data, touched = replica.matrices(), replica.since(old) if old else None
        try:
            # A model that was fitted on events takes its idea of a good rating from everyone's.
            if not (old and now and isinstance(now.model, Recommender) and self.saved.predicts) or touched is None:
                return _ready(caught_up(self.saved, data, logging.DEBUG))
            roles = (np.setxor1d(old.roles.holders[role], replica.roles.holders[role]) for role in ("banned", "vetted"))
            rows = replica.users.find(np.concatenate([touched.statements, touched.ratings, touched.nodes, *roles]))
            model = now.model.fold_in(data.own_rows(rows[rows >= 0]), inplace=False)
            lost = [item for item in now.model.withdrawn if item not in data.items]
            return _ready(Current(model.withdrawing([*data.withdrawn, *lost]), data, []))
        except Exception as error:  # The edits are stored all the same, and verdicts don't need the model.
            log.warning("%s No lists are served meanwhile.", without_ids(error))
            return None


def _ready(now: Current) -> Current:
    """So that no answer waits for an index's table, or for a kernel to be compiled."""
    data = now.data
    for index in (data.users, data.items, now.model.users, now.model.items):
        index.prepare_for_threads()
    busiest = data.users.ids[np.argsort(np.diff(data.ratings.indptr + data.events.indptr))[-1:]]
    now.model.listed([*busiest, None], 1, None, None, "popular")
    return now
