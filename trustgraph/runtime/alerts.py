"""Noticing that the community has turned: waiting for the feed, a watcher's alerts, and anchors who are warned of."""

import logging
import time
from dataclasses import replace

import numpy as np
import pandas as pd

from trustgraph.core.checks import Seconds, checked, whole
from trustgraph.core.errors import FeedGapError
from trustgraph.reports.inference import Alert, InferenceReport
from trustgraph.runtime.runtime import Runtime
from trustgraph.store.feed import read_feed
from trustgraph.store.state import Store
from trustgraph.views.view import View

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.2


def follow_feed(store: Store, after: int, everyone: bool, wait: float) -> pd.DataFrame:
    after, deadline = checked("after", after, whole(ge=0, lt=2**63)), time.monotonic() + checked("wait", wait, Seconds)
    while True:
        page = read_feed(store, after, everyone=everyone)
        if len(page.turns) or everyone or (left := deadline - time.monotonic()) <= 0:
            return page.turns
        time.sleep(min(left, _LOOK_SECONDS))


class WarnedAnchors:
    """It logs a warning when an anchor comes to be warned of."""

    def __init__(self) -> None:
        self._known: list[str] = []

    def look_at(self, view: View) -> None:
        known, self._known = self._known, view.warned_anchors
        if set(self._known) - set(known):  # A log holds no id, as `forget` can't reach it.
            log.warning("The community warns of an anchor, which keeps its voice: `trustgraph status` names it.")


class Alerts:
    """A reader of the feed. Its first look only notes where that has come to."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._anchors = runtime, WarnedAnchors()
        self._after: int | None = None

    def added_to(self, report: InferenceReport) -> InferenceReport:
        store, after = self._runtime.store(), self._after
        if after == store.feed.number:
            return report
        follower, turned, last = self._runtime.follower, [], store.feed.number
        self._anchors.look_at(view := self._runtime.views.at(follower.latest or follower.current()))
        if after is not None:
            try:
                turns, last, has_everyone = read_feed(store, after)
                turned = [] if has_everyone else sorted(set(turns["user"][turns["after"] == "avoid"]))
            except FeedGapError:
                log.warning("The feed has started afresh, so some who turned to `avoid` may have had no alert.")
        self._after, found = last, zip(turned, view.answers([None] * len(turned), turned), strict=True)
        alerts = [Alert(user, a.verdict, None if np.isnan(a.chance) else a.chance, a.reason) for user, a in found]
        return replace(report, alerts=[alert for alert in alerts if alert.verdict == "avoid"])
