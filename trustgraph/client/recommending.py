"""Matrices for a model, and the database's own model."""

from pathlib import Path

import numpy as np
import pandas as pd

from trustgraph.client.base import Client
from trustgraph.core.ids import Id, Ids
from trustgraph.recommending import matrices, model_file, recommendations, serving
from trustgraph.recommending.serving import Excluded, Model
from trustgraph.schema.matrices import Matrices


class Recommending(Client):
    def matrices(self, users: Ids | None = None, hops: int = 1) -> Matrices:
        """Read the graph as sparse matrices, for a model to learn from.

        Args:
            users: Read only these users' neighbourhood.
            hops: How far that reaches along trust, up to 6.

        Returns:
            The whole graph, or a neighbourhood with the ratings of all who are in it.

        Raises:
            InputError: If an argument can't be used.
            UnknownIdError: If an id isn't there.

        Example:
            >>> graph.matrices().ratings.shape
            (15, 13)
        """
        return matrices.matrices(self._store(), users, hops)

    def model_path(self) -> Path:
        """Give the place of this database's own model, which `train` writes and `forget` removes users from.

        Returns:
            The path. There may be no file yet.
        """
        return model_file.model_path(self._store())

    def save_model(self, model: Model) -> Path:
        """Make a fitted model this database's own.

        Args:
            model: A fitted model.

        Returns:
            Where it was saved.

        Raises:
            ModelError: If it isn't fitted, or can't be written.
        """
        return model_file.save_model(self._store(), model)

    def recommend(
        self,
        users: Ids | None = None,
        n: int = 10,
        candidates: Ids | None = None,
        exclude: Excluded = None,
        *,
        on_unknown: str = "error",
        model: Model | None = None,
        write: bool = False,
        reasons: bool = False,
        variety: float = 0,
    ) -> pd.DataFrame:
        """Recommend items, for the graph as it is now.

        Args:
            users: One user's id, or many. By default it is everyone, or a visitor with `on_unknown="popular"`.
            n: How many to give.
            candidates: List only these items. Those that nobody has rated yet come last.
            exclude: Never list these items. A dict, or a frame of user and item, gives each user's own.
            on_unknown: "error", or "popular" to give an unknown user, or None, the most liked items.
            model: A fitted model. By default it is the database's own.
            write: Also store the lists as RECOMMENDED edges.
            reasons: Add a column that says why each item is listed.
            variety: From 0 to 1. The higher, the more each user's list is drawn from further down their ranking.

        Returns:
            User, item, score and basis, the best first.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        now = self._runtime.model(model)
        return serving.recommend(self._store(), now, users, n, candidates, exclude, on_unknown, write, reasons, variety)

    def similar_items(self, item: Id, n: int = 10, *, model: Model | None = None) -> pd.DataFrame:
        """Find the items that are most like one.

        Args:
            item: An item's id.
            n: How many to give.
            model: A fitted model. By default it is the database's own.

        Returns:
            Item and similarity, the most similar first. It is empty for an item that nobody likes.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return serving.similar_items(self._runtime.model(model), item, n)

    def stars(self, items: Ids, user: Id | None = None, *, model: Model | None = None) -> pd.DataFrame:
        """Give the scores for items' pages, as `Recommender.stars` does, for the graph as it is now.

        Args:
            items: One item's id, or many.
            user: Whose circle to favour. None, or an unknown user, is a visitor.
            model: A fitted model. By default it is the database's own.

        Returns:
            Item, stars and the number of raters.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return serving.stars(self._runtime.model(model), items, user)

    def reviewers(self, item: Id, user: Id | None = None, *, model: Model | None = None) -> pd.DataFrame:
        """Order an item's raters, as `Recommender.reviewers` does, for the graph as it is now.

        Args:
            item: An item's id.
            user: Who is reading. None, or an unknown user, is a visitor.
            model: A fitted model. By default it is the database's own.

        Returns:
            User, rating and why, the most worth reading first.

        Raises:
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return serving.reviewers(self._runtime.model(model), item, user)

    def predict(
        self, users: Ids | None, items: Ids, on_unknown: str = "error", *, model: Model | None = None
    ) -> np.ndarray:
        """Predict ratings, within the scale of the training data. A single id pairs with all of the others.

        Args:
            users: One user's id, or many. None is a visitor, who gets an item's mean rating.
            items: One item's id, or many.
            on_unknown: "error", or "average" to give a pair with an unseen id the mean rating of its known side, or
                else of all.
            model: A fitted model. By default it is the database's own.

        Returns:
            A rating for each pair.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        return serving.predict(self._runtime.model(model), users, items, on_unknown)

    def write_recommendations(self, table: pd.DataFrame, users: Ids | None = None) -> int:
        """Store lists as RECOMMENDED edges, in place of their users' old ones.

        Args:
            table: What `recommend` gave.
            users: More users whose old lists go.

        Returns:
            How many edges were written.

        Raises:
            InputError: If an argument can't be used.
        """
        return recommendations.write_recommendations(self._store(), table, users)
