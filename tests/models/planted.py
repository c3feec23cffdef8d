"""Data in which trust is known to matter: friends share tastes, foes oppose them, and edges are few."""

from dataclasses import replace

import numpy as np

from trustgraph.compute.sparse import csr_from, empty_csr, keep_cells, row_of_cells, with_values
from trustgraph.core.ids import IdIndex
from trustgraph.schema.matrices import Matrices


def planted(users=600, items=200, ratings_per_user=8, friends=2, foes=2, camps=8, seed=0):
    """Users fall into camps, in pairs with opposite tastes. Tastes set both what they rate and how, from 1 to 5.

    The counts are means per user, so some users have no ratings, friends or foes. Friends come from one's own
    camp, and foes from the opposite one. `inferred` is empty.
    """
    rng = np.random.default_rng(seed)
    camp = np.arange(users) % camps
    tastes = np.repeat(rng.normal(size=(camps // 2, items)), 2, axis=0) * np.resize([1, -1], camps)[:, None]
    liking = tastes[camp] + 0.2 * rng.normal(size=(users, items))

    counts = np.minimum(rng.geometric(1 / (ratings_per_user + 1), users) - 1, items // 2)
    places = np.argsort(np.argsort(-(0.9 * liking + rng.gumbel(size=liking.shape)), axis=1), axis=1)
    rows, columns = np.nonzero(places < counts[:, None])
    stars = np.clip(np.round(2.6 + liking[rows, columns] + 0.3 * rng.normal(size=len(rows))), 1, 5)

    def edges(mean, target_camp):
        sources = np.repeat(np.arange(users), rng.poisson(mean, users))
        targets = rng.integers(users // camps, size=len(sources)) * camps + target_camp[sources]
        return _edges(sources, targets, np.ones(len(sources)), users)

    return Matrices(
        users=IdIndex([f"u{n:05}" for n in range(users)]),
        items=IdIndex([f"i{n:05}" for n in range(items)], "item"),
        ratings=csr_from(rows, columns, stars, (users, items)),
        events=empty_csr((users, items)),
        trust=edges(friends, camp),
        inferred=empty_csr((users, users)),
        distrust=edges(foes, camp ^ 1),
    )


def all_real(data):
    """Camps don't trust each other, so a fit would ask which is the community."""
    return replace(data, anchors=tuple(data.users))


def shuffled(data, seed=0):
    """The same data with each edge pointing at a random user. Inferred edges are dropped: infer them again."""
    rng = np.random.default_rng(seed)
    users = len(data.users)
    trust, distrust = (
        _edges(row_of_cells(edges), rng.integers(users, size=edges.nnz), edges.data, users)
        for edges in (data.trust, data.distrust)
    )
    trust = keep_cells(trust, distrust.toarray()[row_of_cells(trust), trust.indices] == 0)
    return replace(data, trust=trust, distrust=distrust, inferred=empty_csr((users, users)), settings=None)


def without(data, *names):
    """The same data with these matrices emptied."""
    return replace(data, **{name: empty_csr(getattr(data, name).shape) for name in names})


def rescaled(data, times, plus):
    ratings = data.ratings.copy()
    ratings.data = ratings.data * times + plus
    return replace(data, ratings=ratings)


def _edges(sources, targets, weights, users):
    _, first = np.unique(sources.astype(np.int64) * users + targets, return_index=True)
    first = first[sources[first] != targets[first]]
    return csr_from(sources[first], targets[first], weights[first], (users, users))


def dated(data, lifetime=None, seed=0):
    """The same ratings over 1,000 days. With `lifetime`, each item's come within about so many days of its release."""
    rng, ratings = np.random.default_rng(seed), data.ratings
    days = rng.uniform(0, 1000, ratings.nnz)
    if lifetime:
        days = rng.uniform(0, 1000, ratings.shape[1])[ratings.indices] + rng.exponential(lifetime, ratings.nnz)
    return replace(data, times={"ratings": with_values(ratings, 1e9 + np.round(days * 86_400))})
