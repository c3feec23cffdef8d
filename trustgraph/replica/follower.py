"""`Follower`: it keeps a replica current by the log, and scans where the log can't tell.

A new process goes on from the replica's file, on just the terms on which one that had paused would go on from memory.
"""

import math
import threading
import time
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from trustgraph.compute.growing import union
from trustgraph.core.errors import ServerUnavailableError
from trustgraph.core.progress import task
from trustgraph.replica.file import Annex, Annexing, Kept, ReplicaFile, is_worth_saving
from trustgraph.replica.reading import KINDS, NOTES, Reading, read_rows, read_whole
from trustgraph.replica.replica import MisfitError, Replica
from trustgraph.store.gateway import Gateway, Transaction
from trustgraph.store.log import Place, Touched, read_log
from trustgraph.store.nodes import read_nodes
from trustgraph.store.roles import Roles, read_roles
from trustgraph.store.stamps import VOID, Stamps
from trustgraph.store.state import Store
from trustgraph.store.trigger import inspect_trigger, logs_everything
from trustgraph.store.versions import Version, Versions

# After a scan, `keep_up` rests for some times its length: a little if another is needed, and long before an audit.
_BUSY_REST, _AUDIT_REST, _LEAST_AUDIT_REST_SECONDS = 2, 300, 300.0
# Reading more users' statements one by one takes longer than a scan of a big graph.
_MOST_FOLLOWED_USERS = 50_000
# A process that finds the file further behind saves it again, before the log is trimmed past it.
_MOST_ENTRIES_BEHIND = 200
# A trim that commits during a read makes the log look broken for a moment.
_LOG_PAUSES = (0.02, 0.2, None)


class Doubt(IntEnum):
    """Why a replica may lack something."""

    NONE = 0
    # Somebody has written, and the trigger may not have logged it.
    UNLOGGED = 1
    # The log doesn't name all that has changed.
    MISSED = 2
    # What it names can't be applied.
    STUCK = 3


@dataclass(frozen=True, eq=False)
class Followed:
    """A replica, and how far it has come. It has every write from before the monotonic time `exact_to`.

    `logged_under` is the server's last administration since which the log has had hand-written changes too, and None
    if it lacks them. `era` goes up wherever the database may have been restored. `unread` names ratings and inferred
    edges that have changed, which are read only when lists ask. It goes back to a scan at the Unix time `scanned_at`.
    """

    replica: Replica
    store: Store
    version: Version
    place: Place
    logged_under: frozenset[str] | None
    exact_to: float
    scanned_at: float
    doubt: Doubt = Doubt.NONE
    era: int = 0
    unread: Touched = field(default_factory=Touched)

    @property
    def stamps(self) -> Stamps:
        if self.doubt >= Doubt.MISSED:
            return Stamps(VOID, VOID, self.logged_under is not None)
        return Stamps.of(self.place.tokens, self.store.trimmed_stamps, self.logged_under is not None)


class Follower:
    """Any thread may call. With `lists`, the replica also has ratings, events and inferred edges."""

    def __init__(self, gateway: Gateway) -> None:
        self.gateway, self._versions = gateway, Versions()
        self.latest: Followed | None = None
        # A scan runs beside following, so it holds no edit up.
        self._following, self._scanning = threading.Lock(), threading.Lock()
        self._scanned_at = self._rested_at = self._audit_at = 0.0
        self._followed_to = {False: 0.0, True: 0.0}
        self._annexed: tuple[Followed, Annex] | None = None

    def follow(self, lists: bool = False) -> Followed | None:
        """Take in what the log names. It never scans, so before the first scan there is nothing."""
        asked = time.monotonic()
        with self._following:
            # Calls that gather during one read share the next.
            if self.latest and self._followed_to[lists] < asked:
                started = time.monotonic()
                self.latest = self._advanced(self.latest, lists)
                self._followed_to |= {False: started, lists: started}
            return self.latest

    def at_hand(self, lists: bool = False) -> Followed | None:
        """The same, and a new process goes on from the file if it can."""
        return self.follow(lists) or self._resume(lists)

    def current(self, lists: bool = False, despite: Doubt = Doubt.NONE) -> Followed:
        """With every write from before this call, unless some doubt is put up with."""
        asked, now = time.monotonic(), self.at_hand(lists)
        if now and now.doubt <= despite and now.replica.has_lists >= lists:
            return now
        return self.scan(lists, asked)

    def keep_up(self, lists: bool = False) -> Followed:
        """For those who call again and again. It scans where that is needed, but not all the time, and as an audit."""
        if not self.latest:
            return self.current(lists)
        asked, rested = time.monotonic(), time.monotonic() >= self._rested_at and not self._scanning.locked()
        if rested and asked >= self._audit_at:
            return self.scan(lists, asked)
        return self.current(lists, Doubt.NONE if rested else Doubt.MISSED)

    def scan(self, lists: bool = False, since: float | None = None) -> Followed:
        """Read everything, unless another thread has begun to `since` that time."""
        since = since or time.monotonic()
        with self._scanning:
            has_lists = bool(self.latest and self.latest.replica.has_lists)
            if self._scanned_at >= since and has_lists >= lists and (now := self.follow(lists)):
                return now
            started = time.monotonic()
            with task("Reading statements"):
                scanned = self._read_all(lists or has_lists)
            self._let_go_of_file()
            self._save(scanned)
            with self._following:
                old, now = self.latest, self._advanced(scanned, lists)
                if old:
                    era = old.era if _goes_on(old, now.version, now.place) else old.era + 1
                    # Its serial number must come after all that the old one got during the scan.
                    now = replace(now, replica=now.replica.apply(Touched(), Reading()), era=era)
                ended, taken = time.monotonic(), time.monotonic() - started
                self._rested_at = ended + _BUSY_REST * taken
                self._audit_at = ended + max(_AUDIT_REST * min(taken, 60), _LEAST_AUDIT_REST_SECONDS)
                self.latest, self._scanned_at = now, started
                return now

    def take_annex(self) -> tuple[Followed, Annex] | None:
        """That of the file from which this process went on, and the graph as the file had it. It is given once."""
        annexed, self._annexed = self._annexed, None
        return annexed

    def save_with_annex(self, now: Followed, annexing: Annexing) -> bool:
        """Unless the file has such an annex, and isn't far behind. Returns whether it was written."""

        def is_of_today() -> bool:
            latest = self.follow()
            return bool(latest and not latest.doubt and latest.replica.descends_from(now.replica))

        self._annexed = None
        if now.logged_under is None or now.doubt or now.unread or not is_worth_saving(now.replica.whole):
            return False
        valid_for = _validity(now.store, now.version[1], now.logged_under)
        tokens = self._file.tokens_at_annex(now.replica.has_lists, valid_for, annexing[0])
        if (tokens is not None and _entries_since(tokens, now) <= _MOST_ENTRIES_BEHIND // 2) or not is_of_today():
            return False
        self._save(now, annexing)
        if not is_of_today():  # Somebody may have been forgotten meanwhile.
            self._file.clear()
        return True

    def _resume(self, lists: bool) -> Followed | None:
        with self._scanning:
            if self.latest or not self._file.exists():
                return self.follow(lists)
            started, (_, server), store = time.monotonic(), self._version(), Store.open(self.gateway)
            administration = _administration_if_logged(store)
            if not (administration and (kept := self._file.load(lists, _validity(store, server, administration)))):
                return None
            # No bookmark is empty, so the log is read. The roles are outdated, as a ban may have run out.
            replica = Replica(kept.whole, Roles(kept.holders, valid_to=-math.inf), kept.faults)
            version = frozenset[str](), server
            then = Followed(replica, store, version, kept.place, administration, started, kept.scanned_at)
            self._annexed = (then, kept.annex) if kept.annex else None
            now = self._advanced(then, lists)
            is_far_behind = _entries_since(kept.place.tokens, now) > _MOST_ENTRIES_BEHIND
            if not now.doubt and (is_far_behind or not now.replica.descends_from(replica)):
                self._save(now)
                now = self._advanced(now, lists)
            if now.doubt:
                return None
            with self._following:
                self.latest, self._audit_at = now, time.monotonic() + _LEAST_AUDIT_REST_SECONDS
            return now

    @cached_property
    def _file(self) -> ReplicaFile:
        return ReplicaFile(Store.open(self.gateway))

    def _save(self, now: Followed, annexing: Annexing | None = None) -> None:
        """Follow the log after this, which clears the file if somebody has been forgotten meanwhile."""
        if now.logged_under is not None and not now.doubt:
            kept = Kept(now.replica.whole, now.replica.roles.holders, now.replica.faults, now.place, now.scanned_at)
            self._file.save(kept, _validity(now.store, now.version[1], now.logged_under), annexing)

    def _let_go_of_file(self) -> None:
        """It may hold somebody who has been forgotten."""
        self._annexed = None
        self._file.clear()

    def _version(self) -> Version:
        try:
            return self._versions.current(self.gateway)
        except ServerUnavailableError:
            self.gateway.forget_writes()  # What comes back may be a restored backup.
            Store.open(self.gateway)  # This waits for it.
            return self._versions.current(self.gateway)

    def _read_all(self, lists: bool) -> Followed:
        started, version, opened = time.monotonic(), self._version(), Store.open(self.gateway)
        administration = _administration_if_logged(opened)

        def read(tx: Transaction) -> Followed:
            store = Store.within(self.gateway, tx)
            place, roles, (whole, faults) = (
                read_log(tx, store.trimmed, None)[0],
                read_roles(tx),
                read_whole(tx, lists, notes=True),
            )
            doubt = Doubt.NONE if store.mapping == opened.mapping else Doubt.STUCK
            logged_under = administration if store.log_has_room else None
            return Followed(
                Replica(whole, roles, faults), store, version, place, logged_under, started, time.time(), doubt
            )

        return opened.read(read)

    def _advanced(self, old: Followed, lists: bool) -> Followed:
        asked, version, lists = time.monotonic(), self._version(), lists and old.replica.has_lists
        new = old
        has_news = version != old.version or (lists and old.unread) or old.replica.roles.are_outdated
        if old.doubt < Doubt.STUCK and has_news:
            try:
                new = old.store.read(lambda tx: _after_changes(tx, old, version, lists))
            except MisfitError:
                new = replace(old, doubt=Doubt.STUCK)
            if new.doubt > old.doubt or not new.replica.descends_from(old.replica):
                self._let_go_of_file()
        return new if new.doubt else replace(new, exact_to=asked)


def _entries_since(tokens: np.ndarray, now: Followed) -> int:
    return len(np.setdiff1d(now.place.tokens, tokens))


def _validity(store: Store, server: int | None, administration: frozenset[str]) -> list[Any]:
    """What must be as it was, besides the log: the database, its names, the server's process and its triggers."""
    return [
        store.read(lambda tx: tx.one("server/database_id"))["id"],
        asdict(store.mapping),
        server,
        sorted(administration),
    ]


def _administration_if_logged(store: Store) -> frozenset[str] | None:
    if inspect_trigger(store).problem:
        return None
    return store.gateway.last_administration()


def _is_still_logged(tx: Transaction, old: Followed) -> bool:
    """Between two looks, a trigger may have come and gone, or ours been paused. APOC acts on such a change late."""
    return (
        old.logged_under is not None
        and old.logged_under == old.store.gateway.last_administration()
        and logs_everything(tx)
    )


def _goes_on(old: Followed, version: Version, place: Place) -> bool:
    return old.version[1] == version[1] and old.place.leads_to(place)


def _after_changes(tx: Transaction, old: Followed, version: Version, lists: bool) -> Followed:
    for pause in _LOG_PAUSES:
        store = Store.within(old.store.gateway, tx)
        place, touched = read_log(tx, store.trimmed, old.place)
        if (goes_on := _goes_on(old, version, place)) or old.version[1] != version[1] or not pause:
            break
        time.sleep(pause)
    if store.mapping != old.store.mapping or len(touched.statements) > _MOST_FOLLOWED_USERS:
        raise MisfitError
    touched = replace(touched, roles=touched.roles or old.replica.roles.are_outdated)
    logged = goes_on and store.log_has_room and _is_still_logged(tx, old)
    doubt = Doubt.UNLOGGED if not logged and version != old.version else Doubt.NONE
    doubt = max(old.doubt, Doubt.MISSED if touched.everything or not goes_on else doubt)

    replica = old.replica
    if doubt < Doubt.MISSED:
        replica, touched = _with_todays_ids(tx, replica, touched)
    wanted, unread = replace(touched, **_of_lists(Touched())), old.unread
    if replica.has_lists:
        unread = Touched.joined(map(_of_lists, (unread, touched)))
    if lists:
        wanted, unread = replace(touched, **_of_lists(unread)), Touched()
    if touched or wanted:
        # Ratings count as changed when they are read, so that `since` misses none for those who fold them in.
        replica = replica.apply(replace(touched, ratings=wanted.ratings), _read(tx, replica, wanted))
    logged_under = old.logged_under if logged else None
    era = old.era if goes_on else old.era + 1
    return Followed(replica, store, version, place, logged_under, old.exact_to, old.scanned_at, doubt, era, unread)


def _with_todays_ids(tx: Transaction, replica: Replica, touched: Touched) -> tuple[Replica, Touched]:
    """After users or items were deleted, renamed or forgotten. A number may be another's now, so its rows are due."""
    known = {kind: replica.nodes(kind, touched.nodes) for kind in ("user", "item")} if len(touched.nodes) else {}
    found = {kind: read_nodes(tx, kind, nodes.numbers.tolist()) for kind, nodes in known.items() if len(nodes)}
    changed = union(*(known[kind].unlike(nodes) for kind, nodes in found.items()))
    if found:  # Even under the same id, a node may have been deleted and made again.
        touched = Touched.joined([vars(touched), dict.fromkeys(KINDS, known["user"].numbers) | {"roles": True}])
    return replica.without(changed) if len(changed) or touched.forgot else replica, touched


def _of_lists(touched: Touched) -> dict[str, Any]:
    return {"ratings": touched.ratings, "inferred": touched.inferred}


def _read(tx: Transaction, replica: Replica, wanted: Touched) -> Reading:
    named = {name: nodes for name in KINDS if len(nodes := getattr(wanted, name))}
    sources = {kind: nodes for name, nodes in named.items() for kind in KINDS[name]}
    rows = {kind: links for name, nodes in named.items() for kind, links in read_rows(tx, name, nodes.tolist()).items()}
    targets = [replica.unknown(np.unique(links.target)) for kind, links in rows.items() if kind not in NOTES]
    asked = np.unique(np.concatenate([wanted.nodes, wanted.statements, replica.unknown(wanted.ratings), *targets]))
    kinds = ("user", "item") if replica.has_lists else ("user",)
    nodes = {kind: read_nodes(tx, kind, asked.tolist()) for kind in kinds} if len(asked) else {}
    return Reading(sources, rows, asked, nodes, read_roles(tx) if wanted.roles else None)
