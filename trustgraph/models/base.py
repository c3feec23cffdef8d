"""What every model shares: ids, unknowns, clipping, top-N lists, checks and storage."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from trustgraph.compute.sparse import csr_from, dated_cells, row_of_cells, rows_of, values_at, with_values
from trustgraph.compute.threads import one_blas_thread, spans, threaded
from trustgraph.core.checks import Seed, checked, checked_fields, whole
from trustgraph.core.errors import InputError, ModelError
from trustgraph.core.ids import IdIndex, Ids, as_id, as_ids
from trustgraph.core.progress import task
from trustgraph.core.words import counted
from trustgraph.models.gains import least_liked
from trustgraph.models.outliers import contained, is_far_off, scale_of
from trustgraph.models.storage import Stored, damaged, read_model, write_model
from trustgraph.schema.matrices import Matrices

log = logging.getLogger(__name__)

State = dict[str, Any]

OWN, CIRCLE, POPULARITY = "own", "circle", "popularity"
_CELLS_PER_CHUNK = 4_000_000


class Ranking(NamedTuple):
    """For some users. `best(n)` gives each one's best items, leaving out those whose `scores` were set to -inf.

    Only then, and only for those items, must `scores` be final. `basis` takes places among the users, and items.
    """

    scores: np.ndarray
    best: Callable[[int], np.ndarray]
    basis: Callable[[np.ndarray, np.ndarray], np.ndarray]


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


@dataclass_transform(kw_only_default=True, eq_default=False)
class _HasSettings:
    def __init_subclass__(cls) -> None:
        checked_fields(kw_only=True, eq=False, repr=False)(cls)


class Model(_HasSettings, ABC):
    """A recommender. A subclass sets `name`, declares its settings as typed fields, and fits and scores positions.

    All that it learns goes in the dict that `_fit` returns, which becomes `self.state` and is what `save` writes:
    arrays, CSR arrays and JSON values. `user_axes` says which axes of which arrays run over users, where that isn't
    just the first axis of a key that starts with `user_`. A change of the state raises `format_version`, and
    `_migrated` then opens the files of earlier versions.
    """

    name: ClassVar[str]
    format_version: ClassVar[int] = 1
    user_axes: ClassVar[Mapping[str, tuple[int, ...]]] = {}
    learns_from_events: ClassVar[bool] = False
    scores_per_chunk: ClassVar[int] = _CELLS_PER_CHUNK

    seed: Seed = 0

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
    def settings(self) -> dict[str, Any]:
        """The settings, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "seed"}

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

    def fresh(self) -> Self:
        """Copy the seed and the settings.

        Returns:
            An unfitted model.
        """
        return type(self)(seed=self.seed, **self.settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the seed and the settings, as scikit-learn asks for them.

        Args:
            deep: It has no effect.

        Returns:
            A dict by name.
        """
        return {"seed": self.seed, **self.settings}

    def set_params(self, **changes: Any) -> Self:
        """Change the seed or settings. Any fit is forgotten.

        Args:
            **changes: The settings to change, by name.

        Returns:
            The model itself.

        Raises:
            InputError: If an argument can't be used.
        """
        if changes:
            self.__dict__ = vars(type(self)(**self.get_params() | changes))
        return self

    def __sklearn_clone__(self) -> Self:
        return self.fresh()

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
        if not data.ratings.nnz and not data.events.nnz:
            raise ModelError("There are no ratings or events to learn from; load some first.")
        if not data.ratings.nnz and not self.learns_from_events:
            raise ModelError(f"The model {self.name} learns from ratings, and this data has only events.")
        scale = scale_of(data.ratings.data) if data.ratings.nnz else None
        warn_of_outliers(data.ratings, scale)
        with np.errstate(all="ignore"):
            state = self._fit(replace(data, ratings=on_scale(data.ratings, scale)), np.random.default_rng(self.seed))
        state |= {"history": data.ratings.copy(), "seen": seen(data), "scale": scale}
        self._adopt(data.users, data.items, state | {"withdrawn": sorted(data.withdrawn)})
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
        return self._withdrawing({*self.withdrawn, *self.items.ids[self.items.positions(items)]})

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
        return self._withdrawing(set(self.withdrawn) - set(self.items.ids[self.items.positions(items)]))

    def _withdrawing(self, items: Iterable[str]) -> Self:
        self._fitted = self.users, self.items, self.state | {"withdrawn": sorted(items)}
        return self

    def _voice(self) -> np.ndarray:
        """What each rating of the history counts for with its item."""
        return np.ones(self.state["history"].nnz)

    def predict(self, users: Ids, items: Ids, on_unknown: str = "error") -> np.ndarray:
        """Predict ratings, within the scale of the training data. A single id pairs with all of the others.

        Args:
            users: One user's id, or many.
            items: One item's id, or many.
            on_unknown: "error", or "average" to give a pair with an unseen id the mean rating of its known side, or
                else of all.

        Returns:
            A rating for each pair.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        on_unknown = checked("on_unknown", on_unknown, Literal["error", "average"])
        rows, columns = (
            index.positions(ids) if on_unknown == "error" else index.match(as_ids(ids))
            for index, ids in ((self.users, users), (self.items, items))
        )
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise InputError(f"Give as many users as items, or one of either, not {len(rows):,} and {len(columns):,}.")
        return self.predict_positions(*(side.copy() for side in np.broadcast_arrays(rows, columns)))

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
                ratings[~known] = _averages(history, self._voice(), users[~known], items[~known], middle)
        self._require_finite(ratings)
        return np.clip(ratings, *self.state["scale"])

    def recommend(
        self,
        users: Ids | None = None,
        n: int = 10,
        candidates: Ids | None = None,
        exclude: Ids | None = None,
        on_unknown: str = "error",
    ) -> pd.DataFrame:
        """Recommend items. Those that a user has rated or used are left out, as are the withdrawn. Ties go to the
        lower id.

        Args:
            users: One user's id, or many. By default it is everyone.
            n: How many to give.
            candidates: List only these items.
            exclude: Never list these items. Unknown ones are ignored.
            on_unknown: "error", or "popular" to give an unknown user, or None in a list of users, the most liked
                items.

        Returns:
            User, item, score and basis, the best first.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.

        Example:
            >>> model.recommend("nia", n=2).columns.tolist()
            ['user', 'item', 'score', 'basis']
        """
        return lists_table(self.listed(users, n, candidates, exclude, on_unknown))

    def listed(
        self, users: Ids | None, n: int, candidates: Ids | None, exclude: Ids | None, on_unknown: str
    ) -> dict[str, np.ndarray]:
        """`recommend`, for a caller who can't wait for a DataFrame.

        Args:
            users: One user's id, or many.
            n: How many to give.
            candidates: List only these items.
            exclude: Never list these items. Unknown ones are ignored.
            on_unknown: "error", or "popular" to give an unknown user, or None in a list of users, the most liked
                items.

        Returns:
            Its columns, as arrays by name.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        n = checked("n", n, whole(ge=1, lt=2**31))
        asked = list(self.users) if users is None else asked_users(users, on_unknown)
        rows = self.users.positions(asked) if on_unknown == "error" else self.users.match([id or "" for id in asked])
        barred = np.full(len(self.items), candidates is not None)
        if candidates is not None:
            barred[self.items.positions(candidates)] = False
        if exclude := [*as_ids(() if exclude is None else exclude), *self.withdrawn]:
            excluded = self.items.match(exclude)
            barred[excluded[excluded >= 0]] = True
        first = rows < 0
        first[np.unique(rows, return_index=True)[1]] = True
        ids, rows = np.array(asked, object)[first], rows[first]
        known, n = rows >= 0, max(1, min(n, len(barred) - int(np.count_nonzero(barred))))
        ids[known] = self.users.ids[rows[known]]
        best, scores = np.empty((len(rows), n), np.int32), np.empty((len(rows), n))
        basis = np.full(best.shape, POPULARITY, object)
        best[known], scores[known], basis[known] = self._ranked(rows[known], n, np.flatnonzero(barred), True)
        if not known.all():
            best[~known], scores[~known] = self._most_liked(n, barred)
        listed = best >= 0
        users, items = ids[np.nonzero(listed)[0]], self.items.ids[best[listed]]
        return {"user": users, "item": items, "score": scores[listed], "basis": basis[listed]}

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
        self, users: np.ndarray, n: int, barred: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """`recommend` by position.

        Args:
            users: Positions in `users`.
            n: How many to give.
            barred: A mask of the items to leave out.

        Returns:
            Two arrays with a row for each user: the best unseen items, padded with -1, and their scores.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return self._ranked(users, n, barred, False)[:2]

    def _ranked(
        self, users: np.ndarray, n: int, barred: np.ndarray | None, with_basis: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        best, best_scores = np.empty((len(users), n), dtype=np.int32), np.empty((len(users), n))
        bases = np.empty((len(users), n * with_basis), object)

        def rank(span: tuple[int, int]) -> int:
            chunk = slice(*span)
            with np.errstate(all="ignore"):
                scores, best_of, basis = self._ranking(users[chunk])
            self._require_finite(scores)
            own = rows_of(self.state["seen"], users[chunk])
            scores[row_of_cells(own), own.indices] = -np.inf
            if barred is not None:
                scores[:, barred] = -np.inf
            best[chunk] = best_of(n)
            best_scores[chunk] = np.take_along_axis(scores, best[chunk], axis=1)
            self._require_finite(best_scores[chunk][listed := best[chunk] >= 0])
            if with_basis and listed.any():
                bases[chunk][listed] = basis(np.nonzero(listed)[0], best[chunk][listed])
            return len(scores)

        chunks = spans(len(users), max(1, self.scores_per_chunk // len(self.items)))
        if len(chunks) == 1:
            rank(chunks[0])
        elif chunks:
            with task("Ranking items", len(users)) as advance, one_blas_thread():
                for done in threaded(rank, chunks):
                    advance(done)
        return best, best_scores, bases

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
        model._adopt(IdIndex(self.users.ids[kept]), self.items, self._state_of(kept))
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

    @classmethod
    def _migrated(cls, stored: Stored, path: str | Path) -> Self:
        """The model for a file of an earlier `format_version`."""
        raise damaged(path)

    def _parts(self) -> tuple[IdIndex, IdIndex, State]:
        if self._fitted is None:
            raise ModelError(f"The model {self.name} isn't fitted yet; call fit first.")
        return self._fitted

    def _adopt(self, users: IdIndex, items: IdIndex, state: State) -> None:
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

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in self.settings.items() if value != getattr(type(self), name)]
        return f"{type(self).__name__}({', '.join([f'seed={self.seed}', *given])})"


def load(path: str | Path, models: Mapping[str, type[Model]]) -> Model:
    """The model that `save` wrote to `path`, as one of the classes in `models`."""
    stored = read_model(path)
    try:
        if stored.name not in models:
            raise ModelError(f"{path} holds a model named {stored.name!r}, which this trustgraph doesn't have.")
        kind = models[stored.name]
        if stored.version > kind.format_version:
            raise ModelError(
                f"{path} has format {stored.version} of the model {kind.name}, and this trustgraph reads up to "
                f"{kind.format_version}; upgrade it."
            )
        users, items = IdIndex(stored.users), IdIndex(stored.items, "item")
        if any(stored.state[key].shape != (len(users), len(items)) for key in ("seen", "history")):
            raise damaged(path)
        if stored.version < kind.format_version:
            return kind._migrated(stored, path)
        model = kind(seed=stored.seed, **stored.settings)
        model._adopt(users, items, stored.state)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise damaged(path) from error
    return model


def lists_table(columns: dict[str, np.ndarray]) -> pd.DataFrame:
    table = pd.DataFrame(columns)
    return table.astype({"item": str, "basis": str} | ({} if table["user"].isna().any() else {"user": str}))


def asked_users(users: Ids, on_unknown: str) -> list[Any]:
    """Distinct ids in their order. Where the unknown are served, a missing one is None, for an anonymous user."""
    if checked("on_unknown", on_unknown, Literal["error", "popular"]) == "error":
        return list(dict.fromkeys(as_ids(users)))
    given = users if isinstance(users, Iterable) and not isinstance(users, str | bytes) else [users]
    return list(dict.fromkeys(None if pd.isna(user) is True else as_id(user) for user in given))


def require_matrices(data: object) -> None:
    if not isinstance(data, Matrices):
        raise InputError(f"Give the result of graph.matrices() or Matrices.from_frames(), not a {type(data).__name__}.")


def on_scale(ratings: csr_array, scale: list[float] | None) -> csr_array:
    return with_values(ratings, contained(ratings.data, scale)) if scale else ratings


def warn_of_outliers(ratings: csr_array, scale: list[float] | None) -> None:
    if scale and len(far := ratings.data[is_far_off(ratings.data, scale)]):
        log.warning(
            "The scale is %g to %g, with %s far off it, such as %g. Each counts as the nearer end.",
            *(*scale, counted(len(far), "rating"), far[0]),
        )


def pattern(*matrices: csr_array) -> csr_array:
    """1 in each cell that any of the matrices stores, a stored 0 included."""
    if len(filled := [matrix for matrix in matrices if matrix.nnz]) == 1 and filled[0].has_canonical_format:
        return with_values(filled[0], 1)
    rows = np.concatenate([row_of_cells(matrix) for matrix in matrices])
    cells = csr_from(
        rows, np.concatenate([matrix.indices for matrix in matrices]), np.ones(len(rows)), matrices[0].shape
    )
    cells.data[:] = 1
    return cells


def seen(data: Matrices) -> csr_array:
    """1 for each item that a user has rated or interacted with."""
    return pattern(data.ratings, data.events)


def seen_at(data: Matrices) -> np.ndarray:
    """For each stored cell of `seen(data)`, the Unix seconds of its rating or event, whichever is earlier, or NaN."""
    if not data.events.nnz and data.ratings.has_canonical_format:
        return data.times_of("ratings")
    pairs = seen(data)
    times = (
        dated_cells(row_of_cells(matrix), matrix.indices, data.times_of(name), matrix.shape)
        for name, matrix in (("ratings", data.ratings), ("events", data.events))
    )
    return np.fmin(*(values_at(some, pairs) for some in times))


def _averages(
    ratings: csr_array, voice: np.ndarray, users: np.ndarray, items: np.ndarray, fallback: float
) -> np.ndarray:
    averages = np.full(len(users), np.average(ratings.data, weights=voice) if voice.any() else fallback)
    sides = (users, row_of_cells(ratings), np.ones(ratings.nnz)), (items, ratings.indices, voice)
    for (asked, owners, weights), size in zip(sides, ratings.shape, strict=True):
        counts, sums = np.bincount(owners, weights, size), np.bincount(owners, weights * ratings.data, size)
        rated = (asked >= 0) & (counts[asked] > 0)
        averages[rated] = sums[asked[rated]] / counts[asked[rated]]
    return averages
