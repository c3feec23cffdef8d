"""Users' scores for items: a blend of `list_signals`."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from trustgraph.models.base import CIRCLE, OWN, POPULARITY
from trustgraph.models.products import pair_products, parts, product_at
from trustgraph.models.recommender.als import single
from trustgraph.models.recommender.blends import GROUPS, Blend, Weights, group_of, weights_of
from trustgraph.models.recommender.list_signals import POWERS, SIGNALS, Crowd, OfItems, Taste, Vote
from trustgraph.models.recommender.votes import counts


class Columns:
    """The items' side of the scores. With `most`, the columns are only so many of the head's items, the most seen."""

    def __init__(self, crowd: Crowd, most: int | None = None) -> None:
        self.crowd, lists = crowd, crowd.lists
        self.items: np.ndarray | slice = slice(None)
        self.liking, self.head, self.head_factors = lists.liking, np.flatnonzero(lists.in_head), lists.head_factors
        if most:
            slots = np.sort(np.argsort(-crowd.by_item(None)[self.head], kind="stable")[:most])
            self.items, self.head, self.head_factors = (
                self.head[slots],
                np.arange(len(slots)),
                lists.head_factors[slots],
            )
            self.liking = lists.liking[:, self.items]
        self.slots = np.full(self.liking.shape[1], -1)
        self.slots[self.head] = np.arange(len(self.head))
        self.factor_unit = 1 / max(float(np.linalg.norm(lists.head_factors, axis=1).max()), 1e-12)
        self._blended: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def of_items(self) -> dict[str, np.ndarray]:
        signals = (signal for signal in self.crowd.signals.values() if isinstance(signal, OfItems))
        return {signal.name: single(signal.of_items(self.crowd)[self.items]) for signal in signals}

    @cached_property
    def logarithms(self) -> np.ndarray:
        """POWERS × columns."""
        return single(np.array([self.crowd.signals[name].logarithm(self.crowd)[self.items] for name in POWERS]))

    def blended(self, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        """What these weights add to everyone's scores, and what they multiply them by."""
        key = tuple(weights.get(name, 0) for name in (*self.of_items, *POWERS))
        if key not in self._blended:
            added, powers = np.split(single(np.array(key)), [len(self.of_items)])
            self._blended[key] = added @ np.array(list(self.of_items.values())), np.exp(powers @ self.logarithms)
        return self._blended[key]


class UserBatch:
    """The signals of a few users. It remembers their voters, which cost the most to find."""

    def __init__(self, columns: Columns, users: np.ndarray) -> None:
        self.columns, self.crowd, self.users = columns, columns.crowd, users
        self.groups = group_of(self.crowd.counts[users])
        self._people: dict[str, csr_array] = {}

    def scores(self, blend: Blend) -> np.ndarray:
        """users × columns."""
        from trustgraph.core.kernels import run
        from trustgraph.models.products_kernel import add_product

        columns, vectors = self.columns, []
        blended = [columns.blended(blend[group]) for group in GROUPS]
        scores = np.array([blended[group][0] for group in self.groups]).reshape(len(self.users), len(columns.slots))
        for name, weights in self.used(blend):
            if issubclass(SIGNALS[name], Taste):
                vectors.append(self.vectors(name) * weights[:, None])
            elif issubclass(SIGNALS[name], Vote):
                voters = self.people(name)
                starts, places, values = parts(voters)
                run(
                    add_product,
                    (starts, places, values * np.repeat(weights, counts(voters))),
                    parts(columns.liking),
                    scores,
                )
        if vectors:
            head = columns.head if len(columns.head) < scores.shape[1] else slice(None)
            for row, fitted in zip(scores, sum(vectors) @ self.columns.head_factors.T, strict=True):
                row[head] += fitted
        for row, group in zip(scores, self.groups, strict=True):
            row *= blended[group][1]
        return scores

    def values(self, name: str, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """One signal at pairs of a place in `users` and a column."""
        if issubclass(SIGNALS[name], OfItems):
            return self.columns.of_items[name][columns]
        if issubclass(SIGNALS[name], Vote):
            return product_at(self.people(name), self.columns.liking, rows, columns)
        slots = self.columns.slots[columns]
        return pair_products(self.vectors(name), rows, self.columns.head_factors, slots.clip(0)) * (slots >= 0)

    def basis(self, blend: Blend, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Which of popularity, the user's own ratings and their circle adds most to each pair's score."""
        totals = {basis: np.zeros(len(rows)) for basis in (POPULARITY, OWN, CIRCLE)}
        for name, weights in self.used(blend):
            totals[SIGNALS[name].basis] += weights[rows] * self.values(name, rows, columns)
        return np.array(list(totals))[np.argmax(list(totals.values()), axis=0)]

    def used(self, blend: Blend) -> list[tuple[str, np.ndarray]]:
        weighted = ((name, weights_of(blend, self.groups, name)) for name in SIGNALS)
        return [(name, weights) for name, weights in weighted if weights.any()]

    def people(self, name: str) -> csr_array:
        """A signal's voters, or those who lend their factors."""
        if name not in self._people:
            signal = self.crowd.signals[name]
            self._people[name] = (signal.voters if isinstance(signal, Vote) else signal.lenders)(self.crowd, self.users)
        return self._people[name]

    def vectors(self, name: str) -> np.ndarray:
        return self.people(name) @ self.crowd.lists.user_factors * self.columns.factor_unit
