"""The default model."""

import logging
from copy import deepcopy
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from trustgraph.compute.sparse import empty_csr, row_cells, rows_of
from trustgraph.compute.threads import one_blas_thread
from trustgraph.core.checks import Count, NonNegative, Number, Switch
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Id, IdIndex
from trustgraph.core.progress import task
from trustgraph.models.base import Model, State, require_matrices
from trustgraph.models.ranking import POPULARITY, Ranking
from trustgraph.models.recommender.blends import blend_of, group_of, weights_of
from trustgraph.models.recommender.explaining import items_like, nearest, score_parts
from trustgraph.models.recommender.folding import folded, refuse_losses
from trustgraph.models.recommender.learned import Edges, Learned, Lists, Ratings
from trustgraph.models.recommender.lists import signals as list_signals
from trustgraph.models.recommender.lists.factors import fit_lists
from trustgraph.models.recommender.lists.scores import Columns, UserBatch
from trustgraph.models.recommender.raters import Raters
from trustgraph.models.recommender.ratings import signals as rating_signals
from trustgraph.models.recommender.ratings.regularized_factorization import with_factors
from trustgraph.models.recommender.reasons import popularity_line, reason_lines
from trustgraph.models.recommender.report import Protection, RecommenderReport
from trustgraph.models.recommender.search import choose_settings
from trustgraph.models.recommender.votes import EDGE_KINDS, counts, edge_weights
from trustgraph.schema.matrices import Matrices

log = logging.getLogger(__name__)

_Ridge = Annotated[Number, Field(ge=1e-3, le=1e6)]
_Pull = Annotated[NonNegative, Field(le=1e3)]


class Recommender(Model):
    """Lists and ratings from factors, votes and trust. There is nothing to tune.

    A setting that is left as None is chosen on validation data. docs/recommender.md describes the method.

    Args:
        seed: The same seed and data give the same model, on any number of threads.
        factors: The size of the factors for lists.
        rating_factors: The size of those for ratings.
        sweeps: Sweeps of alternating least squares.
        social: False ignores all edges.
        protect: False hears everyone alike who isn't banned.
        budget: What raters who aren't established count for together, as a multiple of the established. It is
            searched from 0.5 to 64.
        liked: The least rating that is a like. By default it is the median, of established raters where there is a
            budget. If that is the lowest rating, it is the next one up.
        half_life: The days in which a like loses half its weight. For dated data it is searched from 1 to 960, and
            0 ignores times.
        list_ridge: The ridge of the factors for lists, searched from 0.375 to 48.
        ridge: That of the factors for ratings, searched from 0.75 to 24.
        pull: The pull of friends, as a multiple of `ridge`, searched from 0 to 8.
        inferred_pull: That of inferred friends, searched from 0 to 2.
        push: The push of foes, searched from 0 to 0.4. It is at most 0.5.
        list_blend: A weight for each signal of lists, or one such dict for each of "none", "few" and "many". A
            signal that is left out weighs 0.
        rating_blend: The same for ratings.

    Raises:
        InputError: If an argument can't be used.

    Example:
        >>> model = tg.Recommender(seed=0).fit(graph.matrices())
        >>> len(model.recommend("ann", n=3))
        3
    """

    name = "recommender"
    format_version = 3
    user_axes = Edges.user_axes() | Lists.user_axes() | Ratings.user_axes()
    learns_from_events = True
    hides_objectors = True
    scores_per_chunk = 16_000_000

    factors: Annotated[Count, Field(le=1024)] = 128
    rating_factors: Annotated[Count, Field(le=1024)] = 16
    sweeps: Annotated[Count, Field(le=1000)] = 8
    social: Switch = True
    protect: Switch = True
    budget: Annotated[NonNegative, Field(le=1e6)] | None = None
    liked: Number | None = None
    half_life: Annotated[NonNegative, Field(le=1e6)] | None = None
    list_ridge: _Ridge | None = None
    ridge: _Ridge | None = None
    pull: _Pull | None = None
    inferred_pull: _Pull | None = None
    # Past half of the ridge, a push could grow with every sweep.
    push: Annotated[NonNegative, Field(le=0.5)] | None = None
    list_blend: Annotated[dict[str, Any], blend_of(list(list_signals.BLENDED))] | None = None
    rating_blend: Annotated[dict[str, Any], blend_of(list(rating_signals.SIGNALS))] | None = None

    @property
    def report(self) -> RecommenderReport:
        """What the fit chose, and why."""
        chosen, findings = deepcopy(self.state["chosen"]), deepcopy(self.state["findings"])
        lists, rates = Lists.of(self.state), counts(self.state["seen"])
        protection = Protection(
            lists.budget,
            int((lists.established & ~lists.banned & (rates > 0)).sum()),
            float(rates @ (lists.established & ~lists.banned) / max(rates.sum(), 1)),
            int(lists.banned.sum()),
        )
        return RecommenderReport(
            **vars(super().report) | {"settings": chosen}, findings=findings, protection=protection
        )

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
        if not data.banned:
            return super().fit(data)
        super().fit(data.without_banned())
        banned = data.users.positions(data.banned)
        speakers = [getattr(data, kind)[:, banned].nonzero()[0] for kind in EDGE_KINDS]
        return self.fold_in(replace(data, focus=tuple(data.users.ids[np.unique(np.concatenate([banned, *speakers]))])))

    def fold_in(self, near: Matrices, *, force: bool = False, inplace: bool = True) -> Self:
        """Serve new or changed users from their ratings and edges, with no refit.

        Args:
            near: What `graph.matrices(users=…)` gave, or frames. Each kind of row that it holds for a user replaces
                the model's.
            force: Let frames drop most of a user's rows.
            inplace: Change this model. With False it gives a new one, so that other threads can go on asking this
                one.

        Returns:
            The model.

        Raises:
            InputError: If an argument can't be used.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        require_matrices(near)
        near = self._admitted(near)
        if near.focus is None and not force:
            refuse_losses(self.users, self.items, self.state, near)
        return self._folded(near, adding=False, inplace=inplace)

    def add(self, news: Matrices, *, inplace: bool = True) -> Self:
        """Add ratings and events with no refit. A new rating of a pair replaces the old.

        Args:
            news: The new rows, as from `Matrices.from_frames`.
            inplace: Change this model. With False it gives a new one, so that other threads can go on asking this
                one.

        Returns:
            The model.

        Raises:
            InputError: If an argument can't be used.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        require_matrices(news)
        if news.trust.nnz or news.distrust.nnz:
            raise InputError("`add` takes ratings and events. For statements, give all of a user's to `fold_in`.")
        return self._folded(replace(news, focus=None), adding=True, inplace=inplace)

    def similar_items(self, item: Id, n: int = 10) -> pd.DataFrame:
        """Find the items that are most like one.

        Args:
            item: An item's id.
            n: How many to give.

        Returns:
            Item and similarity, the most similar first. It is empty for an item that nobody likes.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        position, barred = self.items.position(item), self.items.match(list(self.withdrawn))
        items, similarity = items_like(self._columns, position, barred, n)
        return pd.DataFrame({"item": pd.Series(self.items.ids[items], dtype=str), "similarity": similarity})

    def similar_users(self, user: Id, n: int = 10) -> pd.DataFrame:
        """Find the users whose taste is most like one's.

        Args:
            user: A user's id.
            n: How many to give.

        Returns:
            User and similarity, the most similar first.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return nearest(self.user_factors, self.users.ids[self.users.position(user)], n)

    @property
    def item_factors(self) -> pd.DataFrame:
        """The list factors of the items that have any, by id."""
        index = pd.Index(self.items.ids[self._columns.head], name="item")
        return pd.DataFrame(self._columns.head_factors, index, copy=True)

    @property
    def user_factors(self) -> pd.DataFrame:
        """The list factors of the users who have any, by id."""
        having = Lists.of(self.state).user_factors.any(axis=1)
        return pd.DataFrame(Lists.of(self.state).user_factors[having], pd.Index(self.users.ids[having], name="user"))

    def explain(self, user: Id, item: Id) -> pd.DataFrame:
        """Break a list's score into the ratings and people behind it.

        Args:
            user: A user's id.
            item: An item's id.

        Returns:
            Signal, kind, id and contribution. The contributions add up to the score.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        pair = self.users.position(user), self.items.position(item)
        return score_parts(self._columns, self._list_blend, self.users, self.items, *pair)

    def reason(self, user: Id | None, item: Id) -> list[str]:
        """Say why an item is on a user's list, in words that the user may see.

        Args:
            user: A user's id, or None for a visitor.
            item: An item's id.

        Returns:
            Up to three lines.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        crowd = self._columns.crowd
        likes = crowd.likes[self.items.position(item)]
        if user is None:
            return [popularity_line(likes)]
        own, liking = row_cells(crowd.lists.liking, self.users.position(user))
        return reason_lines(self.explain(user, item), set(self.items.ids[own[liking >= 1]]), likes)

    def _folded(self, near: Matrices, adding: bool, inplace: bool) -> Self:
        model = self if inplace else self.fresh()
        with np.errstate(all="ignore"):
            model.adopt(*folded(self.users, self.items, self.state, near, adding))
        return model

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        data = self._admitted(data)
        try:
            data.require_shared_users()
        except InputError as error:  # The ratings alone still make a model.
            log.warning("%s", error)
        if data.ratings.nnz:
            self._require_finite(data.ratings.data.std())
        # One BLAS thread keeps the result the same on any number of cores; the kernels have their own threads.
        with one_blas_thread():
            with task("Choosing strengths"):
                raters = Raters.of(data)
                chosen, findings = choose_settings(data, raters, self.settings, self.seed)
                raters = raters.within(chosen["budget"])
            with task("Fitting"):
                edges, lists, ratings = edge_weights(data), fit_lists(data, chosen, raters, self.seed), None
                if data.ratings.nnz:
                    ratings = with_factors(rating_signals.fit_terms(data.ratings, lists), edges, chosen, self.seed)
        return Learned(edges, lists, ratings).state() | {"chosen": chosen, "findings": findings}

    def _voice(self) -> np.ndarray:
        return Ratings.of(self.state).voice.data.astype(float)

    def _admitted(self, data: Matrices) -> Matrices:
        nothing = empty_csr(data.trust.shape)
        return data if self.social else replace(data, **dict.fromkeys(EDGE_KINDS, nothing))

    def adopt(self, users: IdIndex, items: IdIndex, state: State) -> None:
        """Take a state whose arrays agree in shape.

        :meta private:
        """
        learned = Learned.of(state)
        for part in learned.parts():
            part.check({"users": len(users), "items": len(items), "head": learned.lists.in_head.sum()})
        super().adopt(users, items, state)
        self._columns = Columns(list_signals.Crowd(learned.lists, learned.edges, state["chosen"]["half_life"]))
        self._list_blend, self._scales_checked = state["chosen"]["list_blend"], False

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        fit, order = Ratings.of(self.state), np.argsort(users, kind="stable")
        asked = rating_signals.Asked(fit, Lists.of(self.state), Edges.of(self.state), users[order], items[order])
        groups, ratings = group_of(counts(fit.residuals)[asked.users]), np.zeros(len(users))
        for name in rating_signals.SIGNALS:
            weights = weights_of(self.state["chosen"]["rating_blend"], groups, name)
            if weights.any():
                ratings[order] += weights * asked.values(name)
        return fit.mean + fit.unit * ratings

    def _ranking(self, users: np.ndarray) -> Ranking:
        if not self._scales_checked:
            self._require_finite(self._columns.blended(self._list_blend)[1].max())
            self._scales_checked = True
        return UserBatch(self._columns, users).ranking(self._list_blend)

    def _ranked(
        self, users: np.ndarray, n: int, barred: np.ndarray | None, with_basis: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where no signal speaks for an item, popularity decides, and not the order of ids."""
        best, scores, bases = super()._ranked(users, n, barred, with_basis)
        unfounded = (scores == 0) & (best >= 0)
        for row in np.flatnonzero(unfounded.any(axis=1)):
            places, user = unfounded[row], users[row : row + 1]
            taken = UserBatch(self._columns, user).scores(self._list_blend)[0] != 0
            taken[best[row, places]] = False
            taken[rows_of(self.state["seen"], user).indices] = True
            taken[[] if barred is None else barred] = True
            best[row, places], popularity = self._most_liked(int(places.sum()), taken)
            if places.all():
                scores[row] = popularity
            if with_basis:
                bases[row, places] = POPULARITY
        return best, scores, bases

    def _score_of_strangers(self) -> np.ndarray:
        added, scale = (by_group[0] for by_group in self._columns.blended(self._list_blend))
        if self.state["chosen"]["half_life"] and added.any():
            return added * scale
        crowd = self._columns.crowd
        likes = crowd.by_item(crowd.raters.heard(crowd.lists.liking, crowd.lists.liking.data >= 1))
        return likes / max(likes.max(), 1)
