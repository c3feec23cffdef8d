"""Users' scores for items: a blend of those in signals.py."""

from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import keep_cells
from trustgraph.models.products import pair_products, parts, product_at
from trustgraph.models.ranking import CIRCLE, OWN, POPULARITY, Ranking
from trustgraph.models.recommender.als import single
from trustgraph.models.recommender.blends import GROUPS, Blend, weights_of
from trustgraph.models.recommender.lists.factors import current_head
from trustgraph.models.recommender.lists.signals import POWERS, SIGNALS, Crowd, OfItems, Taste, Vote
from trustgraph.models.recommender.votes import counts, with_singles

# The signals that any of some users' blends has, with each user's weight.
Used = list[tuple[str, np.ndarray]]


def _lengths(factors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ik,ik->i", factors, factors))


class Columns:
    """The items' side of the scores. With `most`, the columns are only so many of the head's items, the most liked."""

    def __init__(self, crowd: Crowd, most: int | None = None) -> None:
        self.crowd, lists = crowd, crowd.lists
        self.items: np.ndarray | slice = slice(None)
        self.praise, (self.head, self.head_factors) = crowd.praise, current_head(crowd)
        if most:
            likes = np.bincount(lists.liking.indices, lists.praise, len(lists.in_head))
            slots = np.sort(np.argsort(-likes[self.head], kind="stable")[:most])
            self.items, self.head, self.head_factors = self.head[slots], np.arange(len(slots)), self.head_factors[slots]
            self.praise = crowd.praise[:, self.items]
        self.slots = np.full(self.praise.shape[1], -1)
        self.slots[self.head] = np.arange(len(self.head))
        self.lengths = np.zeros(self.praise.shape[1], np.float32)
        self.lengths[self.head] = _lengths(self.head_factors)
        fitted = self.lengths if self.head_factors is lists.head_factors else _lengths(lists.head_factors)
        self.factor_unit = 1 / max(float(fitted.max(initial=0)), 1e-12)
        self._blended: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def open_and_private(self) -> tuple[csr_array, csr_array]:
        """`praise`, by ratings and by events."""
        praise, is_event = self.crowd.praise, self.crowd.is_event
        rated, chosen = (keep_cells(praise, mask).astype(np.float32)[:, self.items] for mask in (~is_event, is_event))
        return rated, chosen

    @cached_property
    def of_items(self) -> dict[str, np.ndarray]:
        signals = (signal for signal in self.crowd.signals.values() if isinstance(signal, OfItems))
        return {signal.name: single(signal.of_items(self.crowd)[self.items]) for signal in signals}

    @cached_property
    def logarithms(self) -> np.ndarray:
        """POWERS × columns."""
        return single(np.array([self.crowd.signals[name].logarithm(self.crowd)[self.items] for name in POWERS]))

    def blended(self, blend: Blend) -> tuple[np.ndarray, np.ndarray]:
        """GROUPS × columns, twice: what the blend adds to everyone's scores, and what it multiplies them by."""
        key = tuple(tuple(blend[group].get(name, 0) for name in (*self.of_items, *POWERS)) for group in GROUPS)
        if key not in self._blended:
            added, powers = np.hsplit(single(np.array(key)), [len(self.of_items)])
            self._blended[key] = added @ np.array(list(self.of_items.values())), np.exp(powers @ self.logarithms)
        return self._blended[key]


class UserBatch:
    """The signals of a few users. It remembers their voters, which cost the most to find."""

    def __init__(self, columns: Columns, users: np.ndarray) -> None:
        self.columns, self.crowd, self.users = columns, columns.crowd, users
        self.groups = self.crowd.groups[users]
        self._people: dict[str, csr_array] = {}
        self._vectors: dict[str, np.ndarray] = {}

    def scores(self, blend: Blend) -> np.ndarray:
        """users × columns."""
        columns, (scores, vectors) = self.columns, self._sums_and_vectors(self.used(blend), blend)
        head, scales = columns.head if len(columns.head) < scores.shape[1] else slice(None), columns.blended(blend)[1]
        if vectors.any():
            for row, fitted in zip(scores, vectors @ columns.head_factors.T, strict=True):
                row[head] += fitted
        for row, group in zip(scores, self.groups, strict=True):
            row *= scales[group]
        return scores

    def ranking(self, blend: Blend) -> Ranking:
        """Ranks as `scores` would, but spares the factors of most items."""
        from trustgraph.compute.kernels import run
        from trustgraph.models.top_kernel import best_with_factors

        columns, used = self.columns, self.used(blend)
        sums, vectors = self._sums_and_vectors(used, blend)
        factors = columns.slots, columns.head_factors, columns.lengths
        best = partial(run, best_with_factors, sums, vectors, columns.blended(blend)[1], self.groups, factors)
        return Ranking(sums, best, partial(self._basis, used))

    def _sums_and_vectors(self, used: Used, blend: Blend) -> tuple[np.ndarray, np.ndarray]:
        """All that is added up but for the factors, and each user's vector for those."""
        from trustgraph.compute.kernels import run
        from trustgraph.models.products_kernel import add_product

        sums = self.columns.blended(blend)[0][self.groups]
        vectors = np.zeros((len(sums), self.columns.head_factors.shape[1]), np.float32)
        for name, weights in used:
            if issubclass(SIGNALS[name], Taste):
                vectors += self.vectors(name) * weights[:, None]
            elif issubclass(SIGNALS[name], Vote):
                for voters, praise in self.ballots(name):
                    starts, places, values = parts(voters)
                    run(add_product, (starts, places, values * np.repeat(weights, counts(voters))), parts(praise), sums)
        return sums, vectors

    def values(self, name: str, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """One signal at pairs of a place in `users` and a column."""
        if issubclass(SIGNALS[name], OfItems):
            return self.columns.of_items[name][columns]
        if issubclass(SIGNALS[name], Vote):
            return np.sum([product_at(*ballot, rows, columns) for ballot in self.ballots(name)], axis=0)
        slots = self.columns.slots[columns]
        return pair_products(self.vectors(name), rows, self.columns.head_factors, slots.clip(0)) * (slots >= 0)

    def _basis(self, used: Used, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Which of popularity, the user's own ratings and their circle adds most to each pair's score."""
        totals = {basis: np.zeros(len(rows)) for basis in (POPULARITY, OWN, CIRCLE)}
        for name, weights in used:
            totals[SIGNALS[name].basis] += weights[rows] * self.values(name, rows, columns)
        return np.array(list(totals))[np.argmax(list(totals.values()), axis=0)]

    def used(self, blend: Blend) -> Used:
        weighted = ((name, weights_of(blend, self.groups, name)) for name in SIGNALS)
        return [(name, weights) for name, weights in weighted if weights.any()]

    def people(self, name: str) -> csr_array:
        """A signal's voters, or those who lend their factors."""
        if name not in self._people:
            signal = self.crowd.signals[name]
            self._people[name] = (signal.voters if isinstance(signal, Vote) else signal.lenders)(self.crowd, self.users)
        return self._people[name]

    def ballots(self, name: str) -> list[tuple[csr_array, csr_array]]:
        """A vote's voters, with what they praise. In a circle, events count only for a user whom the voter trusts."""
        voters = self.people(name)
        if SIGNALS[name].basis != CIRCLE or not self.crowd.lists.events.nnz:
            return [(voters, self.columns.praise)]
        confiding = with_singles(voters, voters.data * self.crowd.confiding(voters, self.users))
        return list(zip((voters, confiding), self.columns.open_and_private, strict=True))

    def vectors(self, name: str) -> np.ndarray:
        if name not in self._vectors:
            self._vectors[name] = self.people(name) @ self.crowd.lists.user_factors * self.columns.factor_unit
        return self._vectors[name]
