"""Keep the community's verdicts on the users, and store factions and rings there, for Cypher."""

import threading
import time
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
from trustgraph.store import bans, feed
from trustgraph.store.findings import read_groups, read_verdicts, write_properties
from trustgraph.store.lease import Lease
from trustgraph.store.nodes import Nodes
from trustgraph.store.stamps import voiding
from trustgraph.store.state import Store, set_state
from trustgraph.verdicts.judge import PairJudge
from trustgraph.verdicts.reach import ruled_unlike
from trustgraph.views.view import View, is_followed
from trustgraph.views.views import Views

# By so much, a view that has followed changes may differ from a full pass: a share, and an amount on top.
_FOLLOWED, _ROUNDING = (0.02, 0.005), (1e-9, 0)


@dataclass(frozen=True, eq=False)
class _Stored:
    """What the users held, by their position in a `view`, while the bookkeeping node said `at`."""

    values: pd.DataFrame
    at: float | None
    view: View


class Publisher:
    """It writes only what has moved by more than the settings' tolerance."""

    def __init__(self, pipeline: Pipeline, views: Views) -> None:
        self._pipeline, self._views, self._lock = pipeline, views, threading.Lock()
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
        """How many users hold values that are too far from a full pass, or None if the graph holds none."""
        if (had := _held(now)) is None:
            return None
        judge = self._views.snapshot_of(now).state.judge
        wanted = _verdicts(judge, np.arange(len(had)))
        share, amount = _FOLLOWED if is_followed(judge.graph.statements) else _ROUNDING
        return int(_moved(had, wanted, _tolerance(now) + share, amount).sum())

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

    def _update(self, now: Followed, tolerance: float, wait: float) -> int:
        with self._lock, task("Storing verdicts"):
            store, stored, self._stored = self._pipeline.store(), self._stored, None
            # What others have stored is held against a full pass. Else two views could turn a verdict back and forth.
            stored = stored if stored and stored.at == store.verdicts_at else None
            view = self._views.at(now) if stored else self._views.after_pass(now)
            if stored and stored.view.judge is view.judge and store.has_stamped("verdicts", view.now.stamps):
                self._stored = replace(stored, view=view)
                return 0
            # A ban, or its end, takes the verdict off its user.
            is_known = stored is not None and stored.view.now.replica.roles is view.now.replica.roles
            values, wanted = _since(stored, view) if stored and is_known else _anew(view)
            moved, at = wanted[_moved(values.iloc[wanted.index], wanted, tolerance)], store.verdicts_at
            is_astray = not is_known and _is_astray(values, view.users, store)
            if len(moved) or at is None or is_astray or not store.has_stamped("verdicts", view.now.stamps):
                with self._pipeline.lease(wait) as lease:
                    # Another process has stored some since our look. Ours may be older, and would turn them back.
                    if lease.store.verdicts_at not in (now.store.verdicts_at, stored.at if stored else -1):
                        view, is_astray = self._views.after_pass(self._latest()), True
                        values, wanted = _anew(view)
                        moved = wanted[_moved(values, wanted, tolerance)]
                    if is_astray:
                        feed.restart_if_astray(lease)
                    at = _write(lease, view, moved)
            for name in moved:
                values.iloc[moved.index, values.columns.get_loc(name)] = moved[name].to_numpy()
            self._stored = _Stored(values, at, view)
            return len(moved)


def refuse_storing_the_past(write: bool, as_of: When) -> None:
    """Cypher would take it for the present."""
    if write and as_of is not None:
        raise InputError("Only today's results can be stored: give --write or --as-of (write= or as_of=), not both.")


def _write(lease: Lease, view: View, values: pd.DataFrame) -> float:
    # Before the first batch, so that no other process takes a part for the whole.
    now = view.now
    before, calibration = lease.store.verdicts_at, now.store.calibration
    lease.write(lambda tx: set_state(tx, verdicts_at=before and unix_now(), **voiding("verdicts")))
    follows_edits = before is not None and not (calibration and calibration.time > before)
    write_properties(lease, view.users, values, before if follows_edits else None)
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


def _read(store: Store, users: Nodes) -> pd.DataFrame:
    """By position."""
    return store.read(lambda tx: read_verdicts(tx, users)).reindex(users.numbers).reset_index(drop=True)


def _anew(view: View) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What everyone holds, and should hold."""
    return _read(view.now.store, view.users), _verdicts(view.judge, np.arange(len(view.users)))


def _since(stored: _Stored, view: View) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What everyone holds, and what those should hold whom the changes since have reached."""
    values, old, size = stored.values, stored.view, len(view.users)
    if view.users.first is not old.users.first:
        values = values.reindex(old.users.find(view.users.numbers)).reset_index(drop=True)
    if len(values) < size:
        values = values.reindex(range(size + size // 32))
    return values, _verdicts(view.judge, ruled_unlike(view.judge, old.judge, size))


def _held(now: Followed) -> pd.DataFrame | None:
    """The stored verdicts, if there are any. A first write that was cut short leaves some, and no note of them."""
    had = _read(now.store, now.replica.users)
    if now.store.verdicts_at is None and had.isna().all(axis=None):
        return None
    return had


def _verdicts(judge: PairJudge, users: np.ndarray) -> pd.DataFrame:
    """By position. A user whom nothing touches gets none, as their node may be another application's."""
    known = judge.witnesses.by_user
    masks = judge.speaks, judge.is_banned, known["established"], known["mentions"]
    rulings = judge.rule(some := users[np.any([mask[users] for mask in masks], axis=0)])
    numbers = {name: known[name][some] for name in ("standing", "credibility", "say")} | {"chance": rulings.chance}
    words = {"verdict": rulings.verdict, "established": known["established"][some], "in_feed": None}
    columns = numbers | {name: pd.Series(column, some, object) for name, column in words.items()}
    return pd.DataFrame(columns, some).reindex(users)


def _moved(had: pd.DataFrame, wanted: pd.DataFrame, share: float, amount: float = 0) -> np.ndarray:
    def are_same(name: str) -> np.ndarray:
        old, new = had[name].to_numpy(), wanted[name].to_numpy()
        if new.dtype == float:
            return np.isclose(old, new, rtol=share, atol=amount, equal_nan=True)
        return (old == new) | (pd.isna(old) & pd.isna(new))

    return ~np.all(list(map(are_same, wanted.columns)), axis=0)
