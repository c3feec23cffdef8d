"""Merging a neighbourhood into a fitted Recommender's state."""

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.errors import InputError
from trustgraph.core.ids import IdIndex
from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import keep_cells, pair_keys, row_of_cells
from trustgraph.models.base import State, pattern, seen
from trustgraph.models.recommender import list_signals, rating_signals
from trustgraph.models.recommender.regularized_factorization import fold_rating_factors
from trustgraph.models.recommender.votes import EDGE_KINDS, counts, edge_weights


def refuse_losses(users: IdIndex, items: IdIndex, state: State, near: Matrices) -> None:
    """A frame with only a user's newest rows looks just like one that is meant to replace them all."""
    rows = users.match(near.users.ids)
    held = {"ratings": state["history"], "events": state["seen"] - pattern(state["history"])}
    for kind, old in (held | {sign: state[sign] for sign in ("trust", "distrust")}).items():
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
    all_users, all_items = _merged(users, near.users), _merged(items, near.items)
    state = _widened(state, all_users.find(users.ids), all_items.find(items.ids), (len(all_users), len(all_items)))
    rows, columns = all_users.match(near.users.ids), all_items.match(near.items.ids)

    in_focus = np.zeros(len(near.users), dtype=bool)
    in_focus[near.users.positions(near.focus or [])] = True

    def told(matrix: csr_array) -> np.ndarray:
        """Outside the focus, an empty row means that `near` doesn't say, and not that there is nothing."""
        return in_focus | (counts(matrix) > 0)

    before, changed = {key: state[key] for key in ("history", "seen")}, np.zeros(len(all_users), dtype=bool)
    edges, statements = edge_weights(near), pattern(near.trust, near.distrust)
    stated = pair_keys(rows[row_of_cells(statements)], rows[statements.indices])
    for kind in EDGE_KINDS:
        taken = told(edges[kind]) if near.focus is None else in_focus
        old = state[kind]
        if near.focus is None:  # A pair holds one statement, so a new one ends an old edge of another kind.
            old = keep_cells(old, ~np.isin(pair_keys(row_of_cells(old), old.indices), stated)).astype(old.dtype)
        state[kind] = _replaced(old, edges[kind], taken, rows, rows)
        changed[rows[taken]] = True

    old_events = before["seen"] - pattern(before["history"])
    ratings = _replaced(before["history"], near.ratings, told(near.ratings), rows, columns, adding)
    events = _replaced(old_events, near.events, told(near.events), rows, columns, adding)
    merged = Matrices(all_users, all_items, ratings, events, *(state[kind] for kind in EDGE_KINDS))
    if state["scale"] is None and ratings.nnz:  # Fitted on events, the model has no idea yet of a good rating.
        state["lowest"], state["liked"] = list_signals.scale_of_liking(ratings.data, state["chosen"]["liked"])
    state["history"], state["seen"] = ratings, seen(merged)
    state["liking"] = list_signals.liking_of(merged, state["lowest"], state["liked"])

    changed |= np.sum([counts(state[key] != old) for key, old in before.items()], axis=0) > 0
    changed[rows[users.match(near.users.ids) < 0]] = True
    _solve_users(state, np.flatnonzero(changed))
    return all_users, all_items, state


def _solve_users(state: State, rows: np.ndarray) -> None:
    if not len(rows):
        return
    state["user_factors"][rows] = list_signals.fold_ranking_factors(state["liking"][rows], state)
    if state["scale"] is not None:
        terms = rating_signals.user_terms(state["history"][rows], state)
        everything = np.arange(state["history"].shape[1])
        state["residuals"] = _replaced(
            state["residuals"], terms.pop("residuals"), np.full(len(rows), True), rows, everything
        )
        for key, values in terms.items():
            state[key][rows] = values
        fold_rating_factors(state, state["chosen"], rows)


def _merged(old: IdIndex, new: IdIndex) -> IdIndex:
    unseen = new.ids[old.match(new.ids) < 0]
    return IdIndex(sorted([*old.ids, *unseen]), old.kind) if len(unseen) else old


def _widened(state: State, users: np.ndarray, items: np.ndarray, shape: tuple[int, int]) -> State:
    """A copy of the state on larger indexes, where the old users and items have these positions."""
    wider = dict(state)
    for key, value in state.items():
        if isinstance(value, csr_array):
            columns, width = (users, shape[0]) if key in EDGE_KINDS else (items, shape[1])
            wider[key] = _matrix(value.data, users[row_of_cells(value)], columns[value.indices], (shape[0], width))
        elif key.startswith(("user_", "item_")):
            places, size = (users, shape[0]) if key.startswith("user_") else (items, shape[1])
            wider[key] = np.zeros((size, *value.shape[1:]), dtype=value.dtype)
            wider[key][places] = value
        elif key.startswith("head_"):
            wider[key] = value[np.argsort(items[state["item_in_head"]])]
    return wider


def _replaced(
    old: csr_array, new: csr_array, taken: np.ndarray, rows: np.ndarray, columns: np.ndarray, adding: bool = False
) -> csr_array:
    """`old` with the `taken` rows of `new`, or just their cells. `rows` and `columns` map `new`'s positions to its."""
    old_rows, new_rows = row_of_cells(old), row_of_cells(new)
    stay, come = ~np.isin(old_rows, rows[taken]), taken[new_rows]
    if adding:
        stay = ~np.isin(pair_keys(old_rows, old.indices), pair_keys(rows[new_rows], columns[new.indices]))
    return _matrix(
        np.concatenate([old.data[stay], new.data[come].astype(old.dtype)]),
        np.concatenate([old_rows[stay], rows[new_rows[come]]]),
        np.concatenate([old.indices[stay], columns[new.indices[come]]]),
        old.shape,
    )


def _matrix(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)
