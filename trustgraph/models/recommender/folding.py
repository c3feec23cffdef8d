"""Merging a neighbourhood into a fitted Recommender's state."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import (
    csr_from,
    dated_cells,
    keep_cells,
    moved,
    pair_keys,
    row_of_cells,
    values_at,
    with_values,
)
from trustgraph.core.dates import now
from trustgraph.core.errors import InputError
from trustgraph.core.ids import IdIndex
from trustgraph.models.base import State
from trustgraph.models.history import pattern, seen
from trustgraph.models.outliers import on_scale, warn_of_outliers
from trustgraph.models.recommender.learned import Edges, Learned, Lists
from trustgraph.models.recommender.lists import factors as list_factors
from trustgraph.models.recommender.ratings import signals as rating_signals
from trustgraph.models.recommender.ratings.regularized_factorization import fold_item_factors, fold_rating_factors
from trustgraph.models.recommender.votes import EDGE_KINDS, counts, edge_weights, with_singles
from trustgraph.schema.matrices import Matrices


def refuse_losses(users: IdIndex, items: IdIndex, state: State, near: Matrices) -> None:
    """A frame with only a user's newest rows looks just like one that is meant to replace them all."""
    rows, edges = users.match(near.users.ids), Edges.of(state)
    held = {"ratings": state["history"], "events": state["seen"] - pattern(state["history"])}
    for kind, old in (held | {"trust": edges.trust, "distrust": edges.distrust}).items():
        new, columns = getattr(near, kind), items.match(near.items.ids) if kind in held else rows
        keys, owners = pair_keys(row_of_cells(old), old.indices), rows[row_of_cells(new)]
        kept = np.bincount(owners[np.isin(pair_keys(owners, columns[new.indices]), keys)], minlength=len(users))
        for user in np.intersect1d(owners, np.flatnonzero(2 * kept < counts(old)))[:1]:
            raise InputError(
                f"This would drop {counts(old)[user] - kept[user]:,} of the {counts(old)[user]:,} {kind} that the "
                f"model holds for {users.ids[user]!r}: give them all, use `add` for new ratings and events, "
                "or give force=True."
            )


def folded(
    users: IdIndex, items: IdIndex, state: State, near: Matrices, adding: bool
) -> tuple[IdIndex, IdIndex, State]:
    """New indexes and a new state, which hold `near`, in place of its users' rows or beside them. The old ones stay."""
    all_users, all_items = users.merged(near.users), items.merged(near.items)
    state = _widened(state, all_users.find(users.ids), all_items.find(items.ids), (len(all_users), len(all_items)))
    old, history, pairs = Learned.of(state), state["history"], state["seen"]
    rows, columns = all_users.match(near.users.ids), all_items.match(near.items.ids)

    in_focus = np.zeros(len(near.users), dtype=bool)
    in_focus[near.users.positions(near.focus or [])] = True

    def told(matrix: csr_array) -> np.ndarray:
        """Outside the focus, an empty row means that `near` doesn't say, and not that there is nothing."""
        return in_focus | (counts(matrix) > 0)

    changed, edges = np.zeros(len(all_users), dtype=bool), {}
    news, statements = edge_weights(near), pattern(near.trust, near.distrust)
    stated = pair_keys(rows[row_of_cells(statements)], rows[statements.indices])
    for kind in EDGE_KINDS:
        held, new = getattr(old.edges, kind), getattr(news, kind)
        taken = told(new) if near.focus is None else in_focus
        if near.focus is None and len(stated):  # A pair holds one statement, so a new one ends an edge of another kind.
            held = keep_cells(held, ~np.isin(pair_keys(row_of_cells(held), held.indices), stated)).astype(held.dtype)
        edges[kind] = _replaced(held, new, taken, rows, rows)
        changed[rows[taken]] = True

    ratings = _replaced(history, near.ratings, told(near.ratings), rows, columns, adding)
    events = _replaced(pairs - pattern(history), near.events, told(near.events), rows, columns, adding)
    merged = Matrices(all_users, all_items, on_scale(ratings, state["scale"]), events, **edges)
    lists = old.lists
    _set_roles(lists, near, rows, in_focus)
    if near.focus is None:
        warn_of_outliers(near.ratings, state["scale"])
    if state["scale"] is None and ratings.nnz:  # Fitted on events, the model has no idea yet of a good rating.
        lowest, liked = list_factors.scale_of_liking(ratings.data, state["chosen"]["liked"])
        lists = replace(lists, lowest=lowest, liked=liked)
    liking = list_factors.liking_of(merged, lists.lowest, lists.liked)
    new_times = list_factors.times_of(near, new_pairs := seen(near))
    if adding and state["chosen"]["half_life"]:
        new_times = with_values(new_pairs, np.nan_to_num(values_at(new_times, new_pairs), nan=now()))
    new_times = moved(new_times, rows, columns, liking.shape)
    lists = replace(
        lists, liking=liking, times=_times(liking, new_times, lists.times), events=list_factors.events_of(merged)
    )
    state |= {"history": ratings, "seen": seen(merged)}

    # New inferred trust can reach nearly everyone, and only the rating factors read edges.
    rated = (counts(ratings != history) > 0) | (counts(state["seen"] != pairs) > 0)
    rated[rows[users.match(near.users.ids) < 0]] = True
    learned, raters = Learned(Edges(**edges), lists, old.ratings), np.flatnonzero(rated)
    if len(raters):
        lists.user_factors[raters] = list_factors.folded_factors(lists, raters)
    if fit := old.ratings:
        voice = with_singles(ratings, lists.raters.heard(ratings))
        # An item is solved again if what it hears has changed, which a banned user's news never does.
        news = (voice != fit.voice) + (voice.multiply(ratings) != fit.voice.multiply(history))
        touched = np.unique(news.indices)
        if len(raters) or len(touched):
            fit = rating_signals.refit_terms(replace(fit, voice=voice), merged.ratings, lists, raters, touched)
            fold_item_factors(fit, state["chosen"], touched)
        if (changed | rated).any():
            fold_rating_factors(fit, learned.edges, state["chosen"], np.flatnonzero(changed | rated))
        learned = replace(learned, ratings=fit)
    return all_users, all_items, state | learned.state()


def _set_roles(lists: Lists, near: Matrices, rows: np.ndarray, in_focus: np.ndarray) -> None:
    """Bans and vetting count at once. Frames know of neither, so only a focus ends a ban."""
    lists.banned[rows[in_focus]] = False
    lists.banned[rows[near.users.positions(near.banned)]] = True
    vetted = rows[near.users.positions(near.vetted)]
    lists.own_voice[vetted], lists.established[vetted] = 1, True


def _times(pairs: csr_array, new: csr_array, old: csr_array) -> csr_array:
    """A row with no time says nothing against the time that the pair has."""
    if not (new.nnz or old.nnz):
        return old
    times = values_at(new, pairs)
    times = np.where(np.isnan(times), values_at(old, pairs), times)
    return dated_cells(row_of_cells(pairs), pairs.indices, times, pairs.shape)


def _widened(state: State, users: np.ndarray, items: np.ndarray, shape: tuple[int, int]) -> State:
    """A copy of the state on larger indexes, where the old users and items have these positions."""
    learned = Learned.of(state)
    head = np.argsort(np.argsort(items[learned.lists.in_head]))
    places, sizes = {"users": users, "items": items, "head": head}, {"users": shape[0], "items": shape[1]}
    wider = {key: moved(state[key], users, items, shape) for key in ("history", "seen") if state[key].shape != shape}
    for part in learned.parts():
        wider |= part.widened(places, sizes | {"head": len(head)}).state()
    return state | wider


def _replaced(
    old: csr_array, new: csr_array, taken: np.ndarray, rows: np.ndarray, columns: np.ndarray, adding: bool = False
) -> csr_array:
    """`old` with the `taken` rows of `new`, or just their cells. `rows` and `columns` map `new`'s positions to its."""
    if not taken.any():
        return old
    old_rows, new_rows = row_of_cells(old), row_of_cells(new)
    stay, come = ~np.isin(old_rows, rows[taken]), taken[new_rows]
    if adding:
        stay = ~np.isin(pair_keys(old_rows, old.indices), pair_keys(rows[new_rows], columns[new.indices]))
    return csr_from(
        np.concatenate([old_rows[stay], rows[new_rows[come]]]),
        np.concatenate([old.indices[stay], columns[new.indices[come]]]),
        np.concatenate([old.data[stay], new.data[come].astype(old.dtype)]),
        old.shape,
        old.dtype,
    )
