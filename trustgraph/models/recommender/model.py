"""The default model."""

import logging
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array

from trustgraph.compute.sparse import empty_csr, row_cells, values_at
from trustgraph.compute.threads import one_blas_thread
from trustgraph.core.checks import Count, NonNegative, Number, Switch
from trustgraph.core.dates import is_dated
from trustgraph.core.errors import InputError, ModelError
from trustgraph.core.ids import Id, IdIndex, Ids, as_id, as_ids
from trustgraph.core.progress import task
from trustgraph.models.base import Model, State, paired, require_matrices
from trustgraph.models.outliers import on_scale
from trustgraph.models.ranking import POPULARITY, Ranking, or_visitors
from trustgraph.models.recommender.blends import blend_of, group_of, weights_of
from trustgraph.models.recommender.explaining import items_like, nearest, score_parts
from trustgraph.models.recommender.features import signals_at
from trustgraph.models.recommender.folding import folded, refuse_losses
from trustgraph.models.recommender.item_pages import ItemPages
from trustgraph.models.recommender.learned import Edges, Learned, Lists, Ratings
from trustgraph.models.recommender.lists import signals as list_signals
from trustgraph.models.recommender.lists.factors import fit_lists
from trustgraph.models.recommender.lists.scores import Columns, UserBatch
from trustgraph.models.recommender.raters import Raters
from trustgraph.models.recommender.ratings import signals as rating_signals
from trustgraph.models.recommender.ratings.regularized_factorization import with_factors
from trustgraph.models.recommender.reasons import reason_lines
from trustgraph.models.recommender.report import Protection, RecommenderReport
from trustgraph.models.recommender.search import choose_budget, choose_settings
from trustgraph.models.recommender.starting import Start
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
        budget: What seasoned raters with no voice count for together, as a multiple of those with one. By default it
            is 1, or 4 or 16 where established raters say too little.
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
    format_version = 4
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
            is_dated(values_at(lists.times, lists.liking)),
        )
        return RecommenderReport(
            **vars(super().report) | {"settings": chosen}, findings=findings, protection=protection
        )

    def fit(self, data: Matrices, *, start: "Recommender | None" = None) -> Self:
        """Learn from data, forgetting any earlier fit.

        Args:
            data: The ratings, events and statements.
            start: An earlier fit to go on from. Its factors stay comparable, and its anchors and the strengths that it
                chose are kept, so this is much faster.

        Returns:
            The model itself.

        Raises:
            InputError: If the data names no anchors, and has two groups that could each be the community.
            ModelError: If there is nothing to learn from, or the fit diverges.
        """
        require_matrices(data)
        if start is not None and not isinstance(start, Recommender):
            raise InputError(f"start must be a fitted Recommender, not a {type(start).__name__}.")
        heard = data.without_banned() if data.banned else data
        self._fit_by(partial(self._fit, start=start), heard)
        if not data.banned:
            return self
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
        return pd.DataFrame(Lists.of(self.state).shown(self._columns.head_factors), index)

    @property
    def user_factors(self) -> pd.DataFrame:
        """The list factors of the users who have any, by id."""
        having = (lists := Lists.of(self.state)).user_factors.any(axis=1)
        return pd.DataFrame(lists.shown(lists.user_factors[having]), pd.Index(self.users.ids[having], name="user"))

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
            user: A user's id. None, or one that is unknown, is a visitor.
            item: An item's id.

        Returns:
            Up to three lines.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        viewer, [position] = self._viewer(user), self.items.match([as_id(item)])
        parts = self.explain(self.users.ids[viewer], item) if min(viewer, position) >= 0 else None
        return reason_lines(self._columns.crowd, self.users, self.items, viewer, position, parts)

    def reasons_for(self, users: Iterable[Any], items: Iterable[str]) -> list[list[str]]:
        """The lines for each pair of a list.

        :meta private:
        """
        return list(map(self.reason, users, items))

    def stars(self, items: Ids, user: Id | None = None) -> pd.DataFrame:
        """Give the scores for items' pages, which shills can hardly move and one rating can't top.

        Args:
            items: One item's id, or many.
            user: Whose circle to favour. None, or an unknown user, is a visitor.

        Returns:
            Item, stars and the number of raters. An item that nobody has rated has no stars.

        Raises:
            ModelError: If there is no fitted model, or it learned from events alone.

        Example:
            >>> model.stars(["Dune", "brand new"])["raters"].tolist()
            [6, 0]
        """
        if not self.predicts:
            raise ModelError("This model learned from events, which give no stars.")
        stars, raters = self._item_pages().stars(self.items.match(named := as_ids(items)), self._viewer(user))
        return pd.DataFrame({"item": pd.Series(named, dtype=str), "stars": stars, "raters": raters})

    def reviewers(self, item: Id, user: Id | None = None) -> pd.DataFrame:
        """Order an item's raters, the most worth reading first. Clicks and purchases aren't listed.

        Args:
            item: An item's id.
            user: Who is reading. None, or an unknown user, is a visitor.

        Returns:
            User, rating and why: "own", "friend", "inferred", "voice", "unknown" or "foe", in that order.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        raters, ratings, why = self._item_pages().reviewers(self.items.match([as_id(item)])[0], self._viewer(user))
        table = pd.DataFrame({"user": self.users.ids[raters], "rating": ratings, "why": why})
        return table.astype({"user": str, "why": str})

    def features(self, users: Ids, items: Ids) -> pd.DataFrame:
        """Give every signal for some pairs, for a ranker of your own. A single id pairs with all of the others.

        Args:
            users: One user's id, or many.
            items: One item's id, or many.

        Returns:
            A row for each pair, indexed by user and item, and a column for each signal, whatever its weight. Those for
            ratings start with `rating_`.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        rows, columns = paired(self.users.positions(users), self.items.positions(items))
        index = pd.MultiIndex.from_arrays([self.users.ids[rows], self.items.ids[columns]], names=["user", "item"])
        return pd.DataFrame(signals_at(self._columns, Learned.of(self.state), rows, columns), index)

    def _viewer(self, user: Id | None) -> int:
        return int(self.users.match([or_visitors([user])[0] or ""])[0])

    def _item_pages(self) -> ItemPages:
        crowd, state = self._columns.crowd, self.state
        return crowd.once(ItemPages, lambda: ItemPages(crowd, on_scale(state["history"], state["scale"])))

    def _folded(self, near: Matrices, adding: bool, inplace: bool) -> Self:
        model = self if inplace else self.fresh()
        with np.errstate(all="ignore"):
            model.adopt(*folded(self.users, self.items, self.state, near, adding))
        return model

    def _fit(self, data: Matrices, rng: np.random.Generator, start: "Recommender | None" = None) -> State:
        data = self._admitted(data)
        try:
            data.require_shared_users()
        except InputError as error:  # The ratings alone still make a model.
            log.warning("%s", error)
        if data.ratings.nnz:
            self._require_finite(data.ratings.data.std())
        given, findings = dict(self.settings), []
        if start:
            kept = {name: value for name, value in start.state["chosen"].items() if name != "budget"}
            given, findings = (
                given | {name: kept[name] for name in kept if given[name] is None},
                start.state["findings"],
            )
            anchors = start.users.ids[Lists.of(start.state).is_anchor]
            data = replace(data, anchors=data.anchors or tuple(anchors[data.users.match(anchors) >= 0]))
        # One BLAS thread keeps the result the same on any number of cores; the kernels have their own threads.
        with one_blas_thread():
            with task("Choosing strengths"):
                raters = Raters.of(data, must_be_sure=self.protect)
                raters = raters.within(choose_budget(data, raters, given))
                chosen, found = choose_settings(data, raters, given | {"budget": raters.budget}, self.seed)
            with task("Fitting"):
                edges, ratings = edge_weights(data), None
                lists = fit_lists(data, chosen, raters, self.seed, Start.of(start, data) if start else None)
                if data.ratings.nnz:
                    ratings = with_factors(rating_signals.fit_terms(data.ratings, lists), edges, chosen, self.seed)
        return Learned(edges, lists, ratings).state() | {"chosen": chosen, "findings": found or findings}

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
        self, users: np.ndarray, n: int, barred: np.ndarray | None, with_basis: bool, left_out: csr_array
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where no signal speaks for an item, popularity decides, and not the order of ids."""
        best, scores, bases = super()._ranked(users, n, barred, with_basis, left_out)
        unfounded = (scores == 0) & (best >= 0)
        for row in np.flatnonzero(unfounded.any(axis=1)).tolist():
            places, user = unfounded[row], users[row : row + 1]
            taken = UserBatch(self._columns, user).scores(self._list_blend)[0] != 0
            taken[best[row, places]] = False
            taken[row_cells(left_out, row)[0]] = True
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
