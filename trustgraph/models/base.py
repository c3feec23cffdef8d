"""`Model`: what a recommender must provide, and the calls by id that it gets for that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from trustgraph.compute.sparse import rows_of
from trustgraph.core.checks import checked, number, whole
from trustgraph.core.errors import InputError, ModelError
from trustgraph.core.ids import IdIndex, Ids, as_ids, composed
from trustgraph.models.gains import least_liked
from trustgraph.models.history import average_ratings, seen
from trustgraph.models.outliers import on_scale, scale_of, warn_of_outliers
from trustgraph.models.ranking import (
    OWN,
    POOL,
    POPULARITY,
    Excluded,
    Ranking,
    as_rows,
    asked_users,
    best_unseen,
    exclusions,
    lists_table,
    or_visitors,
    varied,
    with_unrated,
)
from trustgraph.models.settings import HasSettings
from trustgraph.models.storage import Stored, write_model
from trustgraph.schema.matrices import Matrices

State = dict[str, Any]


@dataclass(frozen=True)
class FitReport:
    """What a model was fitted on, and with which settings."""

    model: str
    users: int
    items: int
    pairs: int
    settings: dict[str, Any]

    def lines(self) -> list[str]:
        lines = [
            f"Fitted {self.model} on {self.pairs:,} user-item pairs, {self.users:,} users and {self.items:,} items."
        ]
        given = ", ".join(f"{name} {value}" for name, value in self.settings.items() if value is not None)
        return [*lines, f"Settings: {given}."] if given else lines


class Model(HasSettings, ABC):
    """A recommender. A subclass sets `name`, declares its settings as typed fields, and fits and scores positions.

    All that it learns goes in the dict that `_fit` returns, which becomes `self.state` and is what `save` writes:
    arrays, CSR arrays and JSON values. `user_axes` says which axes of which arrays run over users, where that isn't
    just the first axis of a key that starts with `user_`. A change of the state raises `format_version`, and
    migrations.py then opens the files of earlier versions.
    """

    name: ClassVar[str]
    format_version: ClassVar[int] = 1
    user_axes: ClassVar[Mapping[str, tuple[int, ...]]] = {}
    learns_from_events: ClassVar[bool] = False
    scores_per_chunk: ClassVar[int] = 4_000_000

    def __post_init__(self) -> None:
        self._fitted: tuple[IdIndex, IdIndex, State] | None = None
        self._for_strangers: np.ndarray | None = None

    @abstractmethod
    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        """Learn from `data`, without changing it. The base adds `history`, `seen`, `scale` and `withdrawn`."""

    @abstractmethod
    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The unclipped rating of each pair of positions."""

    def _score(self, users: np.ndarray) -> np.ndarray:
        """A new len(users) × items array to rank by. Threads call this at once. Override it where that is faster."""
        count = len(self.items)
        return self._predict(np.repeat(users, count), np.tile(np.arange(count), len(users))).reshape(len(users), count)

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """What each listed pair rests on: OWN, CIRCLE or POPULARITY."""
        return np.where(np.diff(self.state["seen"].indptr)[users] > 0, OWN, POPULARITY)

    def _ranking(self, users: np.ndarray) -> Ranking:
        """By `_score` and `_basis`. Override it where the two share work, or the best can be found with less."""
        from trustgraph.compute.kernels import run
        from trustgraph.models.top_kernel import best_columns

        scores = np.ascontiguousarray(self._score(users))
        return Ranking(scores, partial(run, best_columns, scores), lambda rows, items: self._basis(users[rows], items))

    @property
    def users(self) -> IdIndex:
        """The ids of the users whom it was fitted on."""
        return self._parts()[0]

    @property
    def items(self) -> IdIndex:
        """The ids of the items that it was fitted on."""
        return self._parts()[1]

    @property
    def state(self) -> State:
        """All that the fit learned, as `save` writes it."""
        return self._parts()[2]

    @property
    def report(self) -> FitReport:
        """What the fit says of itself."""
        return FitReport(self.name, len(self.users), len(self.items), self.state["seen"].nnz, dict(self.settings))

    @property
    def predicts(self) -> bool:
        """Whether the model was fitted on ratings, and not on events alone."""
        return self.state["scale"] is not None

    @property
    def hides_objectors(self) -> bool:
        """Whether a user's list is sure not to tell whom anyone else distrusts. If not, don't show it to members."""
        return False

    def fit(self, data: Matrices) -> Self:
        """Learn from data, forgetting any earlier fit.

        Args:
            data: The ratings, events and statements.

        Returns:
            The model itself.

        Raises:
            ModelError: If there is nothing to learn from, or the fit diverges.
        """
        require_matrices(data)
        return self._fit_by(self._fit, data)

    def _fit_by(self, learn: Callable[[Matrices, np.random.Generator], State], data: Matrices) -> Self:
        if not data.ratings.nnz and not data.events.nnz:
            raise ModelError("There are no ratings or events to learn from; load some first.")
        if not data.ratings.nnz and not self.learns_from_events:
            raise ModelError(f"The model {self.name} learns from ratings, and this data has only events.")
        scale = scale_of(data.ratings.data) if data.ratings.nnz else None
        warn_of_outliers(data.ratings, scale)
        with np.errstate(all="ignore"):
            state = learn(replace(data, ratings=on_scale(data.ratings, scale)), np.random.default_rng(self.seed))
        state |= {"history": data.ratings.copy(), "seen": seen(data), "scale": scale}
        self.adopt(data.users, data.items, state | {"withdrawn": sorted(data.withdrawn)})
        return self

    @property
    def withdrawn(self) -> tuple[str, ...]:
        """The ids of the items that are on no list."""
        return tuple(self.state.get("withdrawn", ()))

    def withdraw(self, items: Ids) -> Self:
        """Keep items off every list. Their ratings still tell of their raters' taste.

        Args:
            items: One item's id, or many.

        Returns:
            The model itself.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return self.withdrawing({*self.withdrawn, *self.items.ids[self.items.positions(items)]})

    def reinstate(self, items: Ids) -> Self:
        """Let withdrawn items be listed again.

        Args:
            items: One item's id, or many.

        Returns:
            The model itself.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return self.withdrawing(set(self.withdrawn) - set(self.items.ids[self.items.positions(items)]))

    def withdrawing(self, items: Iterable[str]) -> Self:
        """Make these the withdrawn items, in place. They needn't be known.

        :meta private:
        """
        self._fitted = self.users, self.items, self.state | {"withdrawn": sorted(items)}
        return self

    def _voice(self) -> np.ndarray:
        """What each rating of the history counts for with its item."""
        return np.ones(self.state["history"].nnz)

    def predict(self, users: Ids | None, items: Ids, on_unknown: str = "error") -> np.ndarray:
        """Predict ratings, within the scale of the training data. A single id pairs with all of the others.

        Args:
            users: One user's id, or many. None is a visitor, who gets an item's mean rating.
            items: One item's id, or many.
            on_unknown: "error", or "average" to give a pair with an unseen id the mean rating of its known side, or
                else of all.

        Returns:
            A rating for each pair.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        on_unknown, asked = (
            checked("on_unknown", on_unknown, Literal["error", "average", "popular"]),
            or_visitors(users),
        )
        rows, columns = self.users.match([user or "" for user in asked]), self.items.match(named := as_ids(items))
        if on_unknown == "error":
            self.users.positions([asked[at] for at in np.flatnonzero(rows < 0) if asked[at] is not None])
            self.items.positions([named[at] for at in np.flatnonzero(columns < 0)])
        return self.predict_positions(*paired(rows, columns))

    def predict_positions(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """`predict` by position, where -1 is an unseen id.

        Args:
            users: Positions in `users`.
            items: Positions in `items`.

        Returns:
            A rating for each pair.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        if not self.predicts:
            raise ModelError("This model learned from events, which have no rating to predict; use recommend.")
        known = (users >= 0) & (items >= 0)
        ratings = np.empty(len(users))
        with np.errstate(all="ignore"):
            if known.any():
                ratings[known] = self._predict(users[known], items[known])
            if not known.all():
                history, middle = on_scale(self.state["history"], self.state["scale"]), sum(self.state["scale"]) / 2
                ratings[~known] = average_ratings(history, self._voice(), users[~known], items[~known], middle)
        self._require_finite(ratings)
        return np.clip(ratings, *self.state["scale"])

    def recommend(
        self,
        users: Ids | None = None,
        n: int = 10,
        candidates: Ids | None = None,
        exclude: Excluded = None,
        on_unknown: str = "error",
        *,
        reasons: bool = False,
        variety: float = 0,
    ) -> pd.DataFrame:
        """Recommend items. Those that a user has rated or used are left out, as are the withdrawn. Ties go to the
        lower id.

        Args:
            users: One user's id, or many. By default it is everyone, or a visitor with `on_unknown="popular"`.
            n: How many to give.
            candidates: List only these items. Those that nobody has rated yet come last.
            exclude: Never list these items. A dict, or a frame of user and item, gives each user's own.
            on_unknown: "error", or "popular" to give an unknown user, or None, the most liked items.
            reasons: Add a column that says why each item is listed.
            variety: From 0 to 1. The higher, the more each user's list is drawn from further down their ranking.

        Returns:
            User, item, score and basis, the best first.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.

        Example:
            >>> model.recommend("nia", n=2).columns.tolist()
            ['user', 'item', 'score', 'basis']
        """
        table = lists_table(self.listed(users, n, candidates, exclude, on_unknown, variety))
        return table.assign(reason=self.reasons_for(table["user"], table["item"])) if reasons else table

    def reasons_for(self, users: Iterable[Any], items: Iterable[str]) -> list[list[str]]:
        """The lines for each pair of a list.

        :meta private:
        """
        raise InputError(f"Only the Recommender gives reasons, and this model is {self.name}.")

    def listed(
        self, users: Ids | None, n: int, candidates: Ids | None, exclude: Excluded, on_unknown: str, variety: float = 0
    ) -> dict[str, np.ndarray]:
        """`recommend`, for a caller who can't wait for a DataFrame.

        Args:
            users: One user's id, or many. By default it is everyone, or a visitor with `on_unknown="popular"`.
            n: How many to give.
            candidates: List only these items. Those that nobody has rated yet come last.
            exclude: Never list these items. A dict, or a frame of user and item, gives each user's own.
            on_unknown: "error", or "popular" to give an unknown user, or None, the most liked items.
            variety: From 0 to 1. The higher, the more each user's list is drawn from further down their ranking.

        Returns:
            Its columns, as arrays by name.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        n, variety = checked("n", n, whole(ge=1, lt=2**31)), checked("variety", variety, number(ge=0, le=1))
        asked = list(self.users) if users is None and on_unknown == "error" else asked_users(users, on_unknown)
        rows = self.users.positions(asked) if on_unknown == "error" else self.users.match([id or "" for id in asked])
        first = rows < 0
        first[np.unique(rows, return_index=True)[1]] = True
        ids, rows = np.array(asked, object)[first], rows[first]
        ids[rows >= 0] = self.users.ids[rows[rows >= 0]]
        for_all, for_each = exclusions(exclude, ids.tolist())
        barred, unrated = self._barred(candidates, [*for_all, *self.withdrawn])
        own = as_rows(for_each, len(rows), self.items) if for_each else None
        best, scores, basis = self._lists(rows, ids, n, barred, own, variety)
        listed = best >= 0
        owners, columns = np.nonzero(listed)[0], [self.items.ids[best[listed]], scores[listed], basis[listed]]
        if unrated:
            owners, columns = with_unrated(owners, columns, unrated, for_each or [[]] * len(rows), n)
        return dict(zip(("user", "item", "score", "basis"), (ids[owners], *columns), strict=True))

    def _barred(self, candidates: Ids | None, excluded: list[str]) -> tuple[np.ndarray, list[str]]:
        """A mask of the items to leave out, and the candidates that the model doesn't know."""
        barred, unrated = np.full(len(self.items), candidates is not None), []
        if candidates is not None:
            places = self.items.match(named := as_ids(candidates))
            barred[places[places >= 0]] = False
            unrated = sorted({composed(named[at]) for at in np.flatnonzero(places < 0)} - set(map(composed, excluded)))
        if excluded:
            barred[(places := self.items.match(excluded))[places >= 0]] = True
        return barred, unrated

    def _lists(
        self, rows: np.ndarray, ids: np.ndarray, n: int, barred: np.ndarray, own: csr_array | None, variety: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Row -1 is a visitor. `own` has what each is to be spared besides what they have seen."""
        known, size = rows >= 0, max(1, min(n * (POOL if variety else 1), len(barred) - int(np.count_nonzero(barred))))
        best, scores = np.empty((len(rows), size), np.int32), np.empty((len(rows), size))
        basis, left_out = np.full(best.shape, POPULARITY, object), rows_of(self.state["seen"], rows[known])
        left_out = left_out if own is None else left_out + own[np.flatnonzero(known)]
        best[known], scores[known], basis[known] = self._ranked(
            rows[known], size, np.flatnonzero(barred), True, left_out
        )
        if not known.all():
            best[~known], scores[~known] = self._most_liked(size, barred)
        for row in np.flatnonzero(~known & (np.diff(own.indptr) > 0)) if own is not None else ():
            best[row], scores[row] = self._most_liked(size, barred | own[[row]].toarray()[0].astype(bool))  # type: ignore[index]
        if not variety:
            return best, scores, basis
        places = varied(np.array([id or "" for id in ids], object), self.items.ids, best, n, variety)
        drawn = np.arange(len(places))[:, None], places
        return best[drawn], scores[drawn], basis[drawn]

    def _most_liked(self, n: int, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from trustgraph.compute.kernels import run
        from trustgraph.models.top_kernel import best_columns

        if self._for_strangers is None:
            self._for_strangers = self._score_of_strangers()
        [best] = run(best_columns, np.where(barred, -np.inf, self._for_strangers)[None], n)
        return best, self._for_strangers[best]

    def _score_of_strangers(self) -> np.ndarray:
        """Each item's events and ratings from the median up, as a share of the most that any item has."""
        history, size = self.state["history"], len(self.items)
        disliked = history.indices[history.data < least_liked(history.data)]
        likes = np.bincount(self.state["seen"].indices, minlength=size) - np.bincount(disliked, minlength=size)
        return likes / max(likes.max(), 1)

    def top_positions(
        self, users: np.ndarray, n: int, barred: np.ndarray | None = None, variety: float = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """`recommend` by position.

        Args:
            users: Positions in `users`.
            n: How many to give.
            barred: A mask of the items to leave out.
            variety: From 0 to 1. The higher, the more each user's list is drawn from further down their ranking.

        Returns:
            Two arrays with a row for each user: the best unseen items, padded with -1, and their scores.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        size = max(n, min(n * POOL, len(self.items))) if checked("variety", variety, number(ge=0, le=1)) else n
        best, scores = self._best_positions(users, size, barred)
        if not variety:
            return best, scores
        places = varied(self.users.ids[users], self.items.ids, best, n, variety)
        return np.take_along_axis(best, places, axis=1), np.take_along_axis(scores, places, axis=1)

    def _best_positions(self, users: np.ndarray, n: int, barred: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        return self._ranked(users, n, barred, False, rows_of(self.state["seen"], users))[:2]

    def _ranked(
        self, users: np.ndarray, n: int, barred: np.ndarray | None, with_basis: bool, left_out: csr_array
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return best_unseen(
            self._ranking, self._require_finite, left_out, users, n, barred, with_basis, self.scores_per_chunk
        )

    def without(self, users: Ids) -> Self:
        """Take users out. What items learned from them stays.

        Args:
            users: One user's id, or many.

        Returns:
            A model that holds no id, rating, edge or factor of theirs.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        kept = np.setdiff1d(np.arange(len(self.users)), self.users.positions(users))
        if len(kept) == len(self.users):
            return self
        model = self.fresh()
        model.adopt(IdIndex(self.users.ids[kept]), self.items, self._state_of(kept))
        return model

    def _state_of(self, users: np.ndarray) -> State:
        state, axes = dict(self.state), {"history": (0,), "seen": (0,), **self.user_axes}
        for key in state:
            for axis in axes.get(key, (0,) if key.startswith("user_") else ()):
                state[key] = state[key][:, users] if axis else state[key][users]
        return state

    def save(self, path: str | Path) -> None:
        """Write the model as one file that only its owner can read. `load_model` reads it.

        Args:
            path: The file to write.

        Raises:
            ModelError: If it isn't fitted, or can't be written.
        """
        ids = list(self.users), list(self.items)
        write_model(path, Stored(self.name, self.format_version, self.seed, self.settings, *ids, self.state))

    def _parts(self) -> tuple[IdIndex, IdIndex, State]:
        if self._fitted is None:
            raise ModelError(f"The model {self.name} isn't fitted yet; call fit first.")
        return self._fitted

    def adopt(self, users: IdIndex, items: IdIndex, state: State) -> None:
        """Take a state as if a fit had given it.

        :meta private:
        """
        for value in state.values():
            if issparse(value) or isinstance(value, np.ndarray | np.floating | float):
                self._require_finite(value.data if issparse(value) else value)
        self._fitted, self._for_strangers = (users, items, state), None

    def _require_finite(self, values: Any) -> None:
        if not np.isfinite(values).all():
            raise ModelError(
                f"The model {self.name} reached numbers that aren't finite; "
                "scale the ratings and weights down, or use milder settings."
            )


def paired(users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(users) != len(items) and 1 not in (len(users), len(items)):
        raise InputError(f"Give as many users as items, or one of either, not {len(users):,} and {len(items):,}.")
    users, items = np.broadcast_arrays(users, items)
    return users.copy(), items.copy()


def require_matrices(data: object) -> None:
    if not isinstance(data, Matrices):
        raise InputError(f"Give the result of graph.matrices() or Matrices.from_frames(), not a {type(data).__name__}.")
