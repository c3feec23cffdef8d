"""What is derived from what. Each derived value knows what it was made from, so "is it fresh?" has one answer."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from trustgraph.replica.follower import Followed

Value = TypeVar("Value")
Version = tuple[object, ...]


@dataclass(frozen=True, kw_only=True)
class Pace:
    """Work in the background is followed by a rest of `rest` times its length, within these seconds."""

    rest: float = 0
    least_rest: float = 0
    longest_rest: float = math.inf

    def rest_after(self, seconds: float) -> float:
        return max(self.least_rest, min(self.rest * seconds, self.longest_rest))


@dataclass(frozen=True)
class Recipe(Pace):
    """A value changes only when its `inputs` do."""

    inputs: Callable[[Followed], Version]


def _everything(now: Followed) -> Version:
    return (now.replica.serial,)


def _statements_and_roles(now: Followed) -> Version:
    return (now.replica.judged,)


def _verdicts(now: Followed) -> Version:
    return now.replica.judged, now.store.settings, now.store.calibration


def _verdicts_and_ratings(now: Followed) -> Version:
    return *_verdicts(now), now.replica.rated


SNAPSHOT = Recipe(_verdicts)
FINDINGS = Recipe(_verdicts_and_ratings, rest=20, least_rest=60)
# These have more inputs, which no replica holds: the findings and the audit log; the model.
QUEUE = Recipe(_statements_and_roles)
LISTS = Recipe(_everything)
# The service's view: a look at the log for changes to follow, and the full pass.
FOLLOWING = Pace(least_rest=0.05)
FULL_PASS = Pace(rest=3, least_rest=0.25, longest_rest=20)
PASS_UNDER_EDITS = Pace(rest=100, longest_rest=120)
STORED_VERDICTS = Pace(rest=8)
# TRUST_INF outlives the process, so what it was made from is stored too, as fingerprints on the users.
INFERRED_TRUST = Pace(rest=3, longest_rest=20)
INFERENCE_LAG = Pace(rest=4, least_rest=0.25, longest_rest=20)


class Rest:
    """Keeps work that costs the whole graph to its share of the time."""

    def __init__(self, pace: Pace) -> None:
        self._pace, self._until = pace, 0.0

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._until

    @contextmanager
    def earned_by(self) -> Iterator[None]:
        """Work that fails earns none."""
        started = time.monotonic()
        yield
        self.earn(time.monotonic() - started)

    def earn(self, seconds: float) -> None:
        self._until = time.monotonic() + self._pace.rest_after(seconds)


class Lull:
    """Work that slows answers waits until changes pause for as long as it takes, or until its rest is over."""

    def __init__(self, pace: Pace) -> None:
        self._rest, self._done, self._seen = Rest(pace), -1, -1
        self._seconds = self._changed_at = 0.0

    def note_work(self, version: int, seconds: float) -> None:
        if version != self._done or seconds > self._seconds:
            self._done, self._seconds = version, seconds
            self._rest.earn(seconds)

    def has_come(self, version: int) -> bool:
        if version != self._seen:
            self._seen, self._changed_at = version, time.monotonic()
        return version == self._done or self._rest.is_over or time.monotonic() >= self._changed_at + self._seconds


class Derived(Generic[Value]):
    """One value, which is made again when it is asked for and its inputs have changed. Any thread may call."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._lock = recipe, threading.Lock()
        self._kept: tuple[Version, Value] | None = None

    @property
    def latest(self) -> Value | None:
        """Fresh or not. It never waits."""
        kept = self._kept
        return kept[1] if kept else None

    def is_fresh(self, now: Followed, *more_inputs: object) -> bool:
        kept = self._kept
        return kept is not None and kept[0] == (*self._recipe.inputs(now), *more_inputs)

    def of(self, now: Followed, make: Callable[[], Value], *more_inputs: object) -> Value:
        """Callers who gather while it is made share it."""
        with self._lock:
            if self._kept is None or not self.is_fresh(now, *more_inputs):
                self._kept = (*self._recipe.inputs(now), *more_inputs), make()
            return self._kept[1]

    def drop(self) -> None:
        """Let go of a value that may name somebody who has been forgotten."""
        with self._lock:
            self._kept = None
