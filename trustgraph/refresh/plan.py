"""Which users have changed, which sources must be redone, and how urgently."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from trustgraph.compute.sparse import pair_keys
from trustgraph.inference.fingerprints import fingerprints
from trustgraph.inference.graph import SIGNS
from trustgraph.refresh.backlog import Backlog
from trustgraph.refresh.inference_state import InferenceState
from trustgraph.replica.replica import Replica
from trustgraph.schema.methods import METHODS
from trustgraph.store.refresh_marks import NO_FINGERPRINT, PENDING, STALE, UNDER_ANOTHER_ID, find_strays, read_marks
from trustgraph.store.state import Store

_UNKNOWN_USER = (NO_FINGERPRINT, UNDER_ANOTHER_ID)


@dataclass(frozen=True, eq=False)
class Plan:
    """Users are ascending positions in the `state`, and `strays` are node numbers.

    The `sources` must be redone. Each has an `impact`, and a number of `stored` edges. That takes in the changes of
    the `origins`, who then get these `fingerprints`; `changed` counts the new ones. Before any edge is written, the
    `fingerprinted` origins and the `unmarked` sources must be marked. Another writer has finished the `done` users.
    """

    state: InferenceState
    sources: np.ndarray
    impact: np.ndarray
    stored: np.ndarray
    origins: np.ndarray
    fingerprints: np.ndarray
    changed: int
    fingerprinted: np.ndarray
    unmarked: np.ndarray
    done: np.ndarray
    strays: list[int]

    @property
    def is_empty(self) -> bool:
        return not (len(self.origins) or len(self.sources) or self.strays)


def plan_round(
    store: Store,
    state: InferenceState,
    also: np.ndarray | bool = False,
    earlier: InferenceState | None = None,
    backlog: Backlog | None = None,
    alone: bool = False,
) -> Plan:
    """Look at everyone, or at those whom the log has named since an `earlier` round.

    `also` masks sources to redo anyway; True is all of them. `alone` says that nobody has held the lease since then.
    """
    replica, users, settings = state.replica, state.users, state.settings
    suspects = None if np.any(also) or earlier is None else _suspects(store, earlier, state)
    local, graph = (replica.users, replica.graph) if suspects is None else replica.part(suspects)
    seen = np.arange(len(local)) if suspects is None else np.flatnonzero(np.isin(local.numbers, suspects))
    marks, places = store.read(partial(read_marks, nodes=local.numbers[seen])), users.find(local.numbers[seen])
    strays = [] if suspects is not None else store.read(lambda tx: find_strays(tx, local, marks, graph.trust.nnz))

    lacks_fingerprint, noted = np.isin(marks.fingerprints, (*_UNKNOWN_USER, PENDING)), marks.fingerprints
    waiting = np.zeros(len(seen), bool) if backlog is None else backlog.is_waiting(places)
    if backlog is not None:
        noted = np.where(waiting & lacks_fingerprint, backlog.fingerprints[places] if alone else PENDING, noted)
    # A user whom no statement touches gets no bookkeeping: the node may well be another application's.
    tracked = np.diff(graph.trust.indptr + graph.distrust.indptr) > 0
    tracked[graph.trust.indices] = tracked[graph.distrust.indices] = True
    today = fingerprints(graph, local.index.ids, settings, state.method.max_hops)[seen]
    today[~tracked[seen] & (noted == NO_FINGERPRINT)] = NO_FINGERPRINT

    # A new or renamed user has lost or swapped the TRUST_INF that pointed at them, and the distrust may have moved too.
    newcomers = np.zeros(len(local))
    newcomers[seen] = (today != noted) & np.isin(noted, _UNKNOWN_USER)
    origins = (today != noted) | (graph.trust @ newcomers + graph.distrust @ newcomers > 0)[seen]

    trusting, asked = np.diff(graph.trust.indptr)[seen] > 0, np.broadcast_to(also, len(users))[places]
    due = ((marks.kept != marks.stored) | ~trusting | asked | origins) & (trusting | (marks.stored > 0))
    impact, stored = np.zeros(len(users)), np.zeros(len(users), np.int64)
    if origins.any() and (suspects is not None or not due[trusting].all()):
        shares = _changed_shares(earlier.replica if earlier else None, replica, local.numbers[seen[origins]])
        impact = state.method.reach(places[origins], shares)
        impact[places[~trusting]] = 0
    impact[places[due]], stored[places] = impact[places[due]] + 1, marks.stored
    sources = np.flatnonzero(impact)
    return Plan(
        state,
        sources,
        impact[sources],
        stored[sources],
        origins=places[origins],
        fingerprints=today[origins],
        changed=int((today != noted).sum()),
        fingerprinted=places[origins & ~np.isin(marks.fingerprints, (NO_FINGERPRINT, PENDING))],
        unmarked=places[due & asked & (marks.kept != STALE)],
        done=places[waiting & ~lacks_fingerprint & ~origins],
        strays=strays,
    )


def _suspects(store: Store, earlier: InferenceState, state: InferenceState) -> np.ndarray | None:
    """The node numbers of all whose marks may be behind, or None if that can be anyone's."""
    replica = state.replica
    if (touched := replica.since(earlier.replica)) is None or len(touched.inferred) > 5000 + len(state.users) // 4:
        return None
    suspects = [touched.statements, touched.inferred]
    if len(bans := earlier.bans_changed(replica)):
        about, graph = np.isin(replica.users.numbers, bans), replica.graph
        suspects += [bans, replica.users.numbers[graph.trust @ about + graph.distrust @ about > 0]]
    named = np.unique(np.concatenate([replica.links(sign, touched.statements).target for sign in SIGNS]))
    if len(named):
        marks = store.read(partial(read_marks, nodes=named))
        suspects.append(named[np.isin(marks.fingerprints, _UNKNOWN_USER)])
    found = np.unique(np.concatenate(suspects))
    # Under a method that isn't local, a fingerprint rests on other users' statements too.
    return found if METHODS[state.settings.method].local or not len(found) else None


def _changed_shares(earlier: Replica | None, replica: Replica, users: np.ndarray) -> np.ndarray:
    """About what share of each user's statements has changed. Where none has, as under a ban, that of one."""
    if earlier is None:
        return np.ones(len(users))
    order, keys, shares = np.argsort(users), [], []
    for direction, graph in ((-1, earlier), (1, replica)):
        trust, distrust = (graph.links(sign, users) for sign in SIGNS)
        speakers = order[np.searchsorted(users[order], np.append(trust.source, distrust.source))]
        weights = np.append(trust.value, distrust.value)
        keys.append(pair_keys(speakers, np.append(2 * trust.target, 2 * distrust.target + 1) % 2**32))
        shares.append(direction * weights / np.bincount(speakers, weights)[speakers])
    cells, cell = np.unique(np.concatenate(keys), return_inverse=True)
    moved = np.bincount(cells >> 32, abs(np.bincount(cell, np.concatenate(shares))), len(users))
    return np.fmin(np.fmax(moved / 2, 1 / np.bincount(speakers, minlength=len(users)).clip(1)), 1)
