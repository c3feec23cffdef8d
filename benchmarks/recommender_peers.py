"""Other libraries' models behind trustgraph's `Model`, so that the same code splits, ranks and measures them all."""

import numpy as np
import pandas as pd
from scipy.linalg import inv
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from trustgraph.compute.sparse import empty_csr, keep_cells, row_of_cells
from trustgraph.compute.threads import thread_count
from trustgraph.models.base import Model
from trustgraph.models.gains import least_liked
from trustgraph.models.recommender.votes import by_column, counts, nearest_users, shares, with_singles


class Peer(Model):
    given: dict | None = None

    def _predict(self, users, items):
        return np.zeros(len(users))


def ones(ratings, cells):
    """1 for "all" rated cells, or for the "liked" ones alone."""
    least = least_liked(ratings.data) if cells == "liked" else -np.inf
    return with_singles(keep_cells(ratings, ratings.data >= least), 1)


def triples(matrix):
    return list(zip(row_of_cells(matrix).tolist(), matrix.indices.tolist(), matrix.data.tolist(), strict=True))


class ImplicitALS(Peer):
    name = "implicit's ALS"

    def _fit(self, data, rng):
        from implicit.als import AlternatingLeastSquares

        given = dict(self.given)
        cells = csr_matrix(ones(data.ratings, given.pop("cells")))
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(**given, num_threads=thread_count(), random_state=0, use_gpu=False)
            model.fit(cells, show_progress=False)
        return {"users": model.user_factors, "items": model.item_factors}

    def _score(self, users):
        return self.state["users"][users] @ self.state["items"].T


class MostLiked(Peer):
    name = "most liked"

    def _fit(self, data, rng):
        return {"likes": ones(data.ratings, "liked").sum(axis=0)}

    def _score(self, users):
        return np.tile(self.state["likes"], (len(users), 1))


class NeighbourVote(Peer):
    """The items of the nearest users by cosine, with `shrink` added to each count. Popularity breaks ties."""

    name = "nearest-neighbour vote"

    def _fit(self, data, rng):
        unit = shares(ones(data.ratings, "all"), self.given["shrink"], power=0.5)
        feedback = ones(data.ratings, self.given["cells"])
        return {"unit": unit, "raters": unit.T.tocsr(), "feedback": feedback, "ties": 1e-7 * feedback.sum(axis=0)}

    def _score(self, users):
        state, no_foes = self.state, with_singles(empty_csr((len(self.users),) * 2), 1)
        nearest = nearest_users(state["unit"][users], state["raters"], users, no_foes, self.given["neighbours"])
        return (nearest @ state["feedback"]).toarray() + state["ties"]


class SurpriseSVD(Peer):
    name = "Surprise's SVD"

    def _fit(self, data, rng):
        from surprise import SVD, Dataset, Reader

        reader = Reader(rating_scale=(data.ratings.data.min(), data.ratings.data.max()))
        train = Dataset.load_from_df(pd.DataFrame(triples(data.ratings)), reader).build_full_trainset()
        self.model = SVD(**self.given, random_state=0).fit(train)
        return {}

    def _predict(self, users, items):
        return np.array([self.model.predict(*pair).est for pair in zip(users.tolist(), items.tolist(), strict=True)])


class CornacSoRec(Peer):
    name = "cornac's SoRec"

    def _fit(self, data, rng):
        from cornac.data import Dataset, GraphModality
        from cornac.models import SoRec

        train = Dataset.from_uir(triples(data.ratings), seed=0)
        rated = counts(data.ratings) > 0
        edges = keep_cells(data.trust, rated[row_of_cells(data.trust)] & rated[data.trust.indices])
        train.add_modalities(user_graph=GraphModality(data=triples(edges)).build(id_map=train.uid_map))
        self.model = SoRec(**self.given, seed=0).fit(train)
        return {}

    def _predict(self, users, items):
        model = self.model
        rows, columns = (pd.Series(side).map(ids) for side, ids in ((users, model.uid_map), (items, model.iid_map)))
        known = (rows.notna() & columns.notna()).to_numpy()
        # cornac gives the mean of all ratings to a pair that it doesn't know; its known side's mean serves it better.
        users, items = np.where(rows.notna(), users, -1), np.where(columns.notna(), items, -1)
        ratings = np.empty(len(users))
        ratings[~known] = self.predict_positions(users[~known], items[~known])
        ratings[known] = [model.rate(int(u), int(i)) for u, i in zip(rows[known], columns[known], strict=True)]
        return ratings


class EASE(Peer):
    """Steck's closed form. It inverts a dense matrix, so it takes only the `most` items with the most cells."""

    name = "EASE"

    def _fit(self, data, rng):
        cells = ones(data.ratings, self.given["cells"])
        head = np.sort(np.argsort(-cells.sum(axis=0), kind="stable")[: self.given["most"]])
        cells = cells[:, head]
        gram = (cells.T @ cells).toarray()
        gram[np.diag_indices_from(gram)] += self.given["ridge"]
        weights = inv(gram, overwrite_a=True, check_finite=False)
        weights /= -np.diag(weights).copy()
        np.fill_diagonal(weights, 0)
        return {"cells": cells, "head": head, "weights": np.ascontiguousarray(weights), "ties": tie_breaks(data)}

    def _score(self, users):
        scores = np.tile(self.state["ties"], (len(users), 1))
        scores[:, self.state["head"]] += self.state["cells"][users] @ self.state["weights"]
        return scores


class RP3beta(Peer):
    """Paudel and others' walk of three steps, with each step to the power `alpha`, over popularity to the `beta`."""

    name = "RP3beta"

    def _fit(self, data, rng):
        cells, alpha = ones(data.ratings, self.given["cells"]), self.given["alpha"]
        fame = np.maximum(cells.sum(axis=0), 1) ** -self.given["beta"]
        back, forth = shares(cells.T.tocsr(), 0, alpha), by_column(shares(cells, 0, alpha), fame)
        return {"cells": cells, "back": back, "forth": forth, "ties": tie_breaks(data)}

    def _score(self, users):
        return (self.state["cells"][users] @ self.state["back"] @ self.state["forth"]).toarray() + self.state["ties"]


def tie_breaks(data):
    return np.float32(1e-10) * ones(data.ratings, "liked").sum(axis=0)
