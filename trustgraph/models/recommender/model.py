"""The default model."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from trustgraph.core.checks import Count, NonNegative, Number, Switch
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, IdIndex
from trustgraph.core.matrices import Matrices
from trustgraph.core.progress import task
from trustgraph.core.sparse import empty_csr
from trustgraph.core.threads import one_blas_thread, spans, threaded
from trustgraph.models.base import FitReport, Model, State, require_matrices
from trustgraph.models.recommender import list_signals, rating_signals
from trustgraph.models.recommender.blends import GROUPS, blend_of, group_of, weights_of
from trustgraph.models.recommender.explaining import nearest, score_parts
from trustgraph.models.recommender.folding import folded, refuse_losses
from trustgraph.models.recommender.regularized_factorization import fit_rating_factors
from trustgraph.models.recommender.search import choose_settings, fit_lists
from trustgraph.models.recommender.validation import Finding
from trustgraph.models.recommender.votes import EDGE_KINDS, counts, edge_weights

_EDGES = {"trust": "direct trust", "inferred": "inferred trust", "distrust": "distrust"}
_PAIRS_PER_CHUNK = 4096
_Ridge = Annotated[Number, Field(ge=1e-3, le=1e6)]
_Pull = Annotated[NonNegative, Field(le=1e3)]


@dataclass(frozen=True)
class RecommenderReport(FitReport):
    """What `fit` chose. `Recommender(**report.settings)` fits the same model with no search.

    Each of `findings` has a part (lists or ratings), a group of users, a kind of edges, whether they were kept, and
    the validation NDCG@10 or RMSE before and after. The figures are None where there was too little to validate.
    """

    findings: list[Finding]

    def lines(self) -> list[str]:
        numbers = {name: value for name, value in self.settings.items() if not isinstance(value, dict | bool)}
        lines = FitReport(self.model, self.users, self.items, self.pairs, numbers).lines()
        if self.findings and all(found["kept"] and found["before"] is None for found in self.findings):
            return [*lines, "The data is too small to validate on, so trust has its stock weights."]
        for part, measure in (("lists", "NDCG@10"), ("ratings", "RMSE")):
            for group, described in GROUPS.items():
                found = [found for found in self.findings if (found["part"], found["group"]) == (part, group)]
                if found:
                    lines.append(f"{part.capitalize()} for users with {described} {_verdict(found, measure)}.")
        return lines


def _verdict(findings: list[Finding], measure: str) -> str:
    kept = [found for found in findings if found["kept"]]
    if all(found["before"] is None for found in findings):
        return f"use {'the stock weights' if kept else 'no votes of the circle'}: there were too few to validate on"
    if not kept:
        return "use no votes of the circle: validation showed no clear gain"
    edges = " and ".join(_EDGES[found["edges"]] for found in kept)
    return f"use {edges}: validation {measure} went from {kept[0]['before']:.4g} to {kept[-1]['after']:.4g}"


class Recommender(Model):
    """Lists and ratings from factors, votes and trust, with each strength chosen on validation data.

    A strength left as None is searched, with "none" among the candidates; one that is given is used as it is.
    docs/recommender.md describes the method and each setting.
    """

    name = "recommender"
    user_axes = dict.fromkeys(EDGE_KINDS, (0, 1)) | dict.fromkeys(("liking", "residuals"), (0,))
    learns_from_events = True
    scores_per_chunk = 16_000_000

    factors: Annotated[Count, Field(le=1024)] = 128
    rating_factors: Annotated[Count, Field(le=1024)] = 16
    sweeps: Annotated[Count, Field(le=1000)] = 8
    social: Switch = True
    liked: Number | None = None
    list_ridge: _Ridge | None = None
    ridge: _Ridge | None = None
    pull: _Pull | None = None
    inferred_pull: _Pull | None = None
    # Past half of the ridge, a push could grow with every sweep.
    push: Annotated[NonNegative, Field(le=0.5)] | None = None
    list_blend: Annotated[dict[str, Any], blend_of([*list_signals.SIGNALS, *list_signals.POWERS])] | None = None
    rating_blend: Annotated[dict[str, Any], blend_of(list(rating_signals.SIGNALS))] | None = None

    @property
    def report(self) -> RecommenderReport:
        chosen, findings = deepcopy(self.state["chosen"]), deepcopy(self.state["findings"])
        return RecommenderReport(**vars(super().report) | {"settings": chosen}, findings=findings)

    def fold_in(self, near: Matrices, *, force: bool = False, inplace: bool = True) -> Self:
        """Serve the users in `near.focus` from their ratings and edges in `near`, with no refit, and return the model.

        `near` comes from `graph.matrices(users=…)`, and may hold unseen users and items. With no focus, each kind of
        row that it holds for a user replaces what the model has, and dropping most of that needs `force`. Items keep
        their factors. With `inplace=False` it returns a new model, so that readers of this one are safe.
        """
        require_matrices(near)
        near = self._admitted(near)
        if near.focus is None and not force:
            refuse_losses(self.users, self.items, self.state, near)
        return self._folded(near, adding=False, inplace=inplace)

    def add(self, news: Matrices, *, inplace: bool = True) -> Self:
        """Add ratings and events to those that the model holds, with no refit. A new rating of a pair stands."""
        require_matrices(news)
        if news.trust.nnz or news.distrust.nnz:
            raise InputError("`add` takes ratings and events. For statements, give all of a user's to `fold_in`.")
        return self._folded(replace(news, focus=None), adding=True, inplace=inplace)

    def similar_items(self, item: Id, n: int = 10) -> pd.DataFrame:
        """Item and similarity, by the cosine of list factors. Only items that several users have seen have those."""
        return nearest(self.item_factors, self.items.ids[self.items.position(item)], n)

    def similar_users(self, user: Id, n: int = 10) -> pd.DataFrame:
        """User and similarity, likewise. Users with no ratings or events have no factors."""
        return nearest(self.user_factors, self.users.ids[self.users.position(user)], n)

    @property
    def item_factors(self) -> pd.DataFrame:
        """The list factors of the items that have any, by id."""
        index = pd.Index(self.items.ids[self.state["item_in_head"]], name="item")
        return pd.DataFrame(self.state["head_factors"], index, copy=True)

    @property
    def user_factors(self) -> pd.DataFrame:
        """The list factors of the users who have any, by id."""
        having = self.state["user_factors"].any(axis=1)
        return pd.DataFrame(self.state["user_factors"][having], pd.Index(self.users.ids[having], name="user"))

    def explain(self, user: Id, item: Id) -> pd.DataFrame:
        """The ratings and people behind a list's score: signal, kind, id and contribution, which add up to it."""
        return score_parts(self._signals, self.users, self.items, self.users.position(user), self.items.position(item))

    def _folded(self, near: Matrices, adding: bool, inplace: bool) -> Self:
        model = self if inplace else self.fresh()
        with np.errstate(all="ignore"):
            model._adopt(*folded(self.users, self.items, self.state, near, adding))
        return model

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        data = self._admitted(data)
        if data.ratings.nnz:
            self._require_finite(data.ratings.data.std())
        # One BLAS thread keeps the result the same on any number of cores; the kernels have their own threads.
        with one_blas_thread():
            with task("Choosing strengths"):
                chosen, findings = choose_settings(data, self.settings, self.seed)
            with task("Fitting"):
                state = edge_weights(data) | fit_lists(data, chosen, self.seed)
                if data.ratings.nnz:
                    state |= rating_signals.fit_terms(data.ratings, state)
                    state |= fit_rating_factors(state, chosen, self.seed)
        return state | {"chosen": chosen, "findings": findings}

    def _admitted(self, data: Matrices) -> Matrices:
        nothing = empty_csr(data.trust.shape)
        return data if self.social else replace(data, **dict.fromkeys(EDGE_KINDS, nothing))

    def _adopt(self, users: IdIndex, items: IdIndex, state: State) -> None:
        _check_shapes(state, len(users), len(items))
        super()._adopt(users, items, state)
        self._signals = list_signals.ListSignals(state)

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        state, order = self.state, np.argsort(users, kind="stable")
        users, items = users[order], items[order]
        groups, ratings = group_of(counts(state["history"])[users]), np.zeros(len(users))
        for name in rating_signals.SIGNALS:
            weights = weights_of(state["chosen"]["rating_blend"], groups, name)
            if weights.any():
                ratings[order] += weights * rating_signals.signal(state, name, users, items)
        return state["mean"] + state["unit"] * ratings

    def _score(self, users: np.ndarray) -> np.ndarray:
        return list_signals.UserBatch(self._signals, users).scores(self.state["chosen"]["list_blend"])

    def _basis(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        def basis(span: tuple[int, int]) -> np.ndarray:
            asked, rows = np.unique(users[slice(*span)], return_inverse=True)
            batch = list_signals.UserBatch(self._signals, asked)
            return batch.basis(self.state["chosen"]["list_blend"], rows, items[slice(*span)])

        return np.concatenate(list(threaded(basis, spans(len(users), _PAIRS_PER_CHUNK))))


def _check_shapes(state: State, users: int, items: int) -> None:
    """Kernels don't check their indexes, so a file whose arrays disagree must never reach them."""
    rows = {"user": users, "item": items, "head": state["item_in_head"].sum()}
    shapes = dict.fromkeys(EDGE_KINDS, (users, users)) | dict.fromkeys(("liking", "residuals"), (users, items))
    for key, value in state.items():
        fits = key not in shapes or value.shape == shapes[key]
        fits &= key.partition("_")[0] not in rows or len(value) == rows[key.partition("_")[0]]
        if not fits:
            raise ValueError(f"{key} has the wrong shape")
