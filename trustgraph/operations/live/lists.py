"""What the service's lists come from: the saved model, caught up with a replica."""

import logging
import threading
from pathlib import Path
from typing import Any

import numpy as np

from trustgraph.core.errors import ModelError
from trustgraph.core.logs import without_ids
from trustgraph.core.matrices import Matrices
from trustgraph.models.base import Model
from trustgraph.models.catalog import load_model
from trustgraph.models.recommender.model import Recommender
from trustgraph.operations.model_file import model_stamp
from trustgraph.operations.serving import Current, caught_up
from trustgraph.replica.replica import Replica

log = logging.getLogger(__name__)


class Lists:
    """Readers take `now`, and never wait."""

    def __init__(self, model_file: Path) -> None:
        self.now: Current | None = None
        self.saved: Model | None = None
        self._file, self._lock = model_file, threading.Lock()
        self._stamp: Any = None
        # What `now` has, and whether that was folded in at one go, as the library does it.
        self._replica: Replica | None = None
        self._settled = False

    def look_for_model(self) -> None:
        if (stamp := model_stamp(self._file)) != self._stamp:
            try:
                saved = load_model(self._file) if stamp else None
            except ModelError as error:
                saved = None
                log.warning("%s No lists are served meanwhile.", error)
            with self._lock:
                self._stamp, self.saved, self._settled = stamp, saved, False
                if saved is None:
                    self.now = self._replica = None

    def lack_news_of(self, user: int, replica: Replica) -> bool:
        """Whether a user, by node number, has come or has made a statement since."""
        touched = self._replica and replica.since(self._replica)
        return touched is not None and (user in touched.statements or len(self._replica.unknown(np.array([user]))) > 0)  # type: ignore[union-attr]

    def take_in(self, replica: Replica, settling: bool) -> None:
        """Fold in just the users who have news. Or, when `settling`, all who have had any since the fit."""
        with self._lock:
            if not (self.saved and replica.has_lists):
                return
            if self._replica and replica.serial <= self._replica.serial:
                if self._settled or not settling:
                    return
                replica = self._replica
            data = replica.matrices()
            try:
                quick = None if settling else self._with_news(replica, data)
                self.now, self._settled = _ready(quick or caught_up(self.saved, data, logging.DEBUG)), not quick
            except Exception as error:  # The edits are stored all the same, and verdicts don't need the model.
                log.warning("%s No lists are served meanwhile.", without_ids(error))
                self.now, self._settled = None, True
            self._replica = replica

    def _with_news(self, replica: Replica, data: Matrices) -> Current | None:
        old, now = self._replica, self.now
        # A model that was fitted on events takes its idea of a good rating from everyone's.
        if not (old and now and isinstance(now.model, Recommender) and self.saved and self.saved.predicts):
            return None
        if (touched := replica.since(old)) is None:
            return None
        roles = (np.setxor1d(old.roles.holders[role], replica.roles.holders[role]) for role in ("banned", "vetted"))
        rows = replica.users.find(np.concatenate([touched.statements, touched.ratings, touched.nodes, *roles]))
        model = now.model.fold_in(data._own_rows(rows[rows >= 0]), inplace=False)._withdrawing(data.withdrawn)
        lost = np.array(now.lost_items, object)
        return Current(model, data, [], list(lost[data.items.match(lost) < 0]))


def _ready(now: Current) -> Current:
    """pandas builds an index's table on first use, which threads can't share. And the kernels get compiled."""
    data = now.data
    for index in (data.users, data.items, now.model.users, now.model.items):
        index.find(index.ids[:1])
    busiest = data.users.ids[np.argsort(np.diff(data.ratings.indptr + data.events.indptr))[-1:]]
    now.model.listed([*busiest, None], 1, None, None, "popular")
    return now
