"""The socially regularized matrix factorization: users' factors are pulled toward friends' and pushed from foes'."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from trustgraph.models.recommender import als
from trustgraph.models.recommender.learned import Edges, Ratings
from trustgraph.models.recommender.votes import by_column, counts, shares

# The setting that gives each kind of edge its strength in the social term.
STRENGTHS = {"trust": "pull", "inferred": "inferred_pull", "distrust": "push"}


def with_factors(ratings: Ratings, edges: Edges, settings: Mapping, seed: int) -> Ratings:
    """Factors of the residuals, under the pull of friends and the push of foes."""
    residuals, size, ridge = ratings.residuals, settings["rating_factors"], settings["ridge"]
    by_item, voice, everyone = residuals.T.tocsr(), ratings.voice.T.tocsr().data, np.arange(residuals.shape[0])
    users = 3 * als.random_factors(residuals.shape[0], size, np.random.default_rng(seed))
    users[counts(residuals) == 0] = 0
    items = np.zeros((residuals.shape[1], size), dtype=np.float32)
    social = SocialTerm(ratings, edges, settings, everyone)
    for _ in range(settings["sweeps"]):
        als.solve_heard(by_item, voice, users, items, ridge)
        als.solve(residuals, items, users, np.full(size, ridge), anchor=social.anchor, prior=social.prior(users))
    return replace(ratings, user_factors=users, item_factors=items)


def fold_rating_factors(ratings: Ratings, edges: Edges, settings: Mapping, rows: np.ndarray) -> None:
    """Solve these users' factors again, in place, with the items' and everyone else's fixed."""
    users, items = ratings.user_factors, ratings.item_factors
    social, ridge = SocialTerm(ratings, edges, settings, rows), np.full(users.shape[1], settings["ridge"])
    residuals, own = ratings.residuals[rows], np.zeros((len(rows), users.shape[1]), dtype=np.float32)
    for _ in range(settings["sweeps"]):
        users[rows] = own
        als.solve(residuals, items, own, ridge, anchor=social.anchor, prior=social.prior(users))
    users[rows] = own


def fold_item_factors(ratings: Ratings, settings: Mapping, items: np.ndarray) -> None:
    """Likewise for items."""
    by_item, voice = (cells[:, items].T.tocsr() for cells in (ratings.residuals, ratings.voice))
    own = np.zeros((len(items), ratings.item_factors.shape[1]), dtype=np.float32)
    als.solve_heard(by_item, voice.data, ratings.user_factors, own, settings["ridge"], own.shape[1])
    ratings.item_factors[items] = own


class SocialTerm:
    """Σ friends' weight × |x − x_friend|² − H Σ foes' weight × |x − x_foe|², for some users' factors x.

    The switch H is on while that difference is positive. The push is taken at the last sweep's factors and goes on
    the right-hand side, so every solve stays positive definite.
    """

    def __init__(self, ratings: Ratings, edges: Edges, settings: Mapping, rows: np.ndarray) -> None:
        rated = ratings.voice.sum(axis=1) > 0

        def weights(kind: str) -> csr_array:
            own = edges.friends_of(rows) if kind == "trust" else getattr(edges, kind)[rows]
            strength = settings[STRENGTHS[kind]] * settings["ridge"]
            return shares(by_column(own, rated), 1) * strength if strength else csr_array(own.shape, dtype="f4")

        self.rows, self.friends, self.foes = rows, weights("trust") + weights("inferred"), weights("distrust")
        self.anchor = self.friends.sum(axis=1)

    def prior(self, factors: np.ndarray) -> np.ndarray | None:
        """The right-hand side's share, given all users' factors."""
        if not self.friends.nnz:
            return None
        toward = self.friends @ factors
        if not self.foes.nnz:
            return toward
        own, lengths = factors[self.rows], np.square(factors).sum(axis=1)
        away, weight = self.foes @ factors, self.foes.sum(axis=1)
        balance = (self.anchor - weight) * lengths[self.rows] + self.friends @ lengths - self.foes @ lengths
        switch = balance > 2 * (own * (toward - away)).sum(axis=1)
        return toward + switch[:, None] * (weight[:, None] * own - away)
