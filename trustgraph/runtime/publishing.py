"""Keep the community's verdicts on the users, and store factions and rings there, for Cypher."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trustgraph.core.dates import When
from trustgraph.core.dates import now as unix_now
from trustgraph.core.errors import InputError, LeaseError
from trustgraph.core.progress import task
from trustgraph.refresh.pipeline import Pipeline
from trustgraph.replica.follower import Followed
from trustgraph.reports.inference import InferenceReport
from trustgraph.runtime.derived import STORED_VERDICTS, Rest
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store import bans, feed
from trustgraph.store.findings import read_groups, read_verdicts, write_properties
from trustgraph.store.lease import Lease
from trustgraph.store.nodes import Nodes
from trustgraph.store.roles import Roles
from trustgraph.store.stamps import voiding
from trustgraph.store.state import Store, set_state
from trustgraph.verdicts.judge import Judge

# Two processes may add up the same numbers in another order.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class _Stored:
    """What the users held, by node number, while the bookkeeping node said `at`. A change of `roles` can alter that."""

    values: pd.DataFrame
    at: float | None
    roles: Roles
    made_from: object = None


class Publisher:
    """It writes only what has moved by more than the settings' tolerance."""

    def __init__(self, pipeline: Pipeline, snapshot_of: Callable[[Followed], Snapshot]) -> None:
        self._pipeline, self._snapshot_of, self._lock = pipeline, snapshot_of, threading.Lock()
        self._stored: _Stored | None = None
        self._rest = Rest(STORED_VERDICTS)

    def after(self, report: InferenceReport, wait: float) -> InferenceReport:
        """Bring the verdicts up to the graph that a round has just gone by."""
        started, now = time.perf_counter(), self._latest()
        stored = self._update(now, report.settings.tolerance, wait)
        return replace(report, verdicts_stored=stored, seconds=report.seconds + time.perf_counter() - started)

    def keep_up(self, report: InferenceReport) -> InferenceReport:
        """The same, for a watcher's every turn."""
        if self._rest.is_over:
            with suppress(LeaseError), self._rest.earned_by():
                self.after(report, 0)
        return report

    def write_exactly(self, wait: float) -> None:
        self._stored = None
        bans.end_expired(self._pipeline.store())
        self._update(self._pipeline.follower.current(), 0, wait)

    def update_if_stored(self, wait: float) -> None:
        """A graph that holds no verdicts is left without."""
        now, self._stored = self._pipeline.follower.current(), None
        if _held(now) is not None:
            self._update(now, _tolerance(now), wait)

    def count_stale(self, now: Followed) -> int | None:
        """The users whose stored values a refresh would rewrite, or None if the graph holds none. It only reads."""
        had = _held(now)
        if had is None:
            return None
        return int(_moved(had, self._wanted(now), _tolerance(now) + _ROUNDING).sum())

    def write_groups(self, key: str, now: Followed, table: pd.DataFrame, wait: float, **noted: object) -> None:
        """Store a table's column "faction" or "ring" on its users, and take it off all others.

        It was made from the graph of `now`. The bookkeeping node gets what is `noted` with it.
        """
        users, members = now.replica.users, table.dropna(subset=key)
        wanted = np.zeros(len(users), np.int64)
        wanted[users.index.find(members["user"])] = members[key].to_numpy(np.int64)
        with self._pipeline.lease(wait) as lease, task(f"Storing {key}s"):
            lease.write(lambda tx: set_state(tx, **voiding(key)))
            differs = wanted != lease.store.read(lambda tx: read_groups(tx, key, users))
            write_properties(lease, users, pd.DataFrame({key: np.where(wanted > 0, wanted, None)})[differs])  # type: ignore[call-overload]
            lease.write(lambda tx: set_state(tx, **{f"{key}_at": unix_now()}, **now.stamps.on(key), **noted))

    def _latest(self) -> Followed:
        return self._pipeline.follower.follow() or self._pipeline.follower.current()

    def _wanted(self, now: Followed) -> pd.DataFrame:
        return _verdicts(self._snapshot_of(now).state.judge).set_axis(now.replica.users.numbers)

    def _update(self, now: Followed, tolerance: float, wait: float) -> int:
        with self._lock:
            store, replica, stored = self._pipeline.store(), now.replica, self._stored
            is_known = stored and stored.at == store.verdicts_at and stored.roles is replica.roles
            is_stamped = store.has_stamped("verdicts", now.stamps)
            if stored and is_known and is_stamped and stored.made_from == STORED_VERDICTS.inputs(now):
                return 0
            self._stored = None
            with task("Storing verdicts"):
                wanted, at = self._wanted(now), store.verdicts_at
                had = stored.values.reindex(wanted.index) if stored and is_known else _read(now)
                moved, is_astray = (
                    _moved(had, wanted, tolerance),
                    not is_known and _is_astray(had, replica.users, store),
                )
                if moved.any() or at is None or is_astray or not is_stamped:
                    with self._pipeline.lease(wait) as lease:
                        # Another process has stored some since our look. Ours may be older, and would turn them back.
                        if lease.store.verdicts_at != now.store.verdicts_at:
                            now = self._latest()
                            wanted, had, is_astray = self._wanted(now), _read(now), True
                            moved = _moved(had, wanted, tolerance)
                        if is_astray:
                            feed.restart_if_astray(lease)
                        at = _write(lease, now, wanted.reset_index(drop=True)[moved])
            values = pd.concat([had[~moved], wanted[moved]])
            self._stored = _Stored(values, at, now.replica.roles, STORED_VERDICTS.inputs(now))
            return int(moved.sum())


def refuse_storing_the_past(write: bool, as_of: When) -> None:
    """Cypher would take it for the present."""
    if write and as_of is not None:
        raise InputError("Only today's results can be stored: give --write or --as-of (write= or as_of=), not both.")


def _write(lease: Lease, now: Followed, values: pd.DataFrame) -> float:
    # Before the first batch, so that no other process takes a part for the whole.
    before, calibration = lease.store.verdicts_at, now.store.calibration
    lease.write(lambda tx: set_state(tx, verdicts_at=before and unix_now(), **voiding("verdicts")))
    follows_edits = before is not None and not (calibration and calibration.time > before)
    write_properties(lease, now.replica.users, values, before if follows_edits else None)
    at, behind = unix_now(), round(1000 * (time.monotonic() - now.exact_to))
    lease.write(
        lambda tx: tx.rows("state/verdicts_stored", at=at, milliseconds=behind, stamp=now.stamps.on("verdicts"))
    )
    return at


def _is_astray(had: pd.DataFrame, users: Nodes, store: Store) -> bool:
    """Whether the feed may have told other verdicts than these."""
    told = had["verdict"].where(had["verdict"].notna(), had["in_feed"])
    return feed.checksum(users.index.ids[told.notna()], told.dropna()) != store.feed.checksum


def _tolerance(now: Followed) -> float:
    return (now.store.settings or InferenceSettings()).tolerance


def _read(now: Followed) -> pd.DataFrame:
    users = now.replica.users
    return now.store.read(lambda tx: read_verdicts(tx, users)).reindex(users.numbers)


def _held(now: Followed) -> pd.DataFrame | None:
    """The stored verdicts, if there are any. A first write that was cut short leaves some, and no note of them."""
    had = _read(now)
    if now.store.verdicts_at is None and had.isna().all(axis=None):
        return None
    return had


def _verdicts(judge: Judge) -> pd.DataFrame:
    """By position. A user whom nothing touches gets none, as their node may be another application's."""
    community, graph = judge.community, judge.graph
    table = judge.everyone.assign(
        credibility=community.credibility, say=community.say, established=community.established, in_feed=None
    ).astype({"established": object, "verdict": object})
    touched = judge.speaks[:-1] | judge.is_banned[:-1] | community.established
    touched[graph.trust.indices] = touched[graph.distrust.indices] = True
    return table[touched].reindex(table.index)


def _moved(had: pd.DataFrame, wanted: pd.DataFrame, tolerance: float) -> np.ndarray:
    same = [
        np.isclose(had[name], new, rtol=tolerance, atol=0, equal_nan=True)
        if new.dtype == float
        else (had[name] == new) | (had[name].isna() & new.isna())
        for name, new in wanted.items()
    ]
    return ~np.all(same, axis=0)
