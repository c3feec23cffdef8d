"""How the Recommender ranks items: a blend of factors, votes and popularity. docs/recommender.md has the formulas."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import pair_keys, row_cells, row_of_cells
from trustgraph.core.threads import spans
from trustgraph.models.base import CIRCLE, OWN, POPULARITY, State, seen
from trustgraph.models.gains import least_liked
from trustgraph.models.products import pair_products, parts, product_at
from trustgraph.models.recommender import als
from trustgraph.models.recommender.blends import Blend, group_of, weights_of
from trustgraph.models.recommender.votes import by_column, counts, shares, strongest, with_singles

# Each signal, and the kind of edge that it reads.
SIGNALS = {
    "popular": None,
    "factors": None,
    "alike": None,
    "friends": "trust",
    "friend_factors": "trust",
    "co_trust": "trust",
    "inferred": "inferred",
    "inferred_factors": "inferred",
    "foes": "distrust",
    "foe_factors": "distrust",
}
# Powers of an item's likes and of its share of likes, which multiply the blend.
POWERS = ("fame", "approval")

_HEAD_LEAST, _HEAD_ALWAYS = 3, 5000
_ALIKE_VOTERS, _CO_TRUST_VOTERS = 400, 200
_OVERLAP_CELLS = 4_000_000


def scale_of_liking(ratings: np.ndarray, liked: float | None) -> tuple[float, float]:
    """The lowest rating, and the least that is a like: `liked` if the user gave one."""
    return float(ratings.min()) if len(ratings) else 0.0, least_liked(ratings) if liked is None else liked


def liking_of(data: Matrices, lowest: float, liked: float) -> csr_array:
    """On the cells of `seen(data)`: 1 for an event or a rating from `liked` up, and under ½ below, down to 0."""
    pairs, ratings = seen(data), data.ratings
    rated = np.searchsorted(
        pair_keys(row_of_cells(pairs), pairs.indices), pair_keys(row_of_cells(ratings), ratings.indices)
    )
    below = np.maximum(ratings.data - lowest, 0) / (2 * (liked - lowest)) if liked > lowest else 0.0
    pairs.data[rated] = np.where(ratings.data >= liked, 1.0, below)
    return with_singles(pairs, pairs.data)


def fit_ranking_factors(liking: csr_array, size: int, sweeps: int, ridge: float, seed: int) -> State:
    """List factors. Only the head gets them: items seen thrice, or else the most seen. The rest rely on votes."""
    seen_by = np.bincount(liking.indices, minlength=liking.shape[1])
    in_head = seen_by >= _HEAD_LEAST
    in_head[np.argsort(-seen_by, kind="stable")[:_HEAD_ALWAYS]] = True
    in_head &= seen_by > 0
    targets = targets_of(liking, in_head)
    active = np.flatnonzero(counts(targets))
    # The emptier the matrix, the more a seen cell must weigh against the unseen ones.
    confidence = float(np.sqrt(len(active) * targets.shape[1] / targets.nnz))
    start = als.random_factors(len(active), min(size, len(active), targets.shape[1]), np.random.default_rng(seed))
    users, items = als.fit_list_factors(targets[active], start, confidence, ridge * confidence, sweeps)
    state = {
        "item_in_head": in_head,
        "head_factors": items,
        "confidence": confidence,
        "factor_ridge": ridge * confidence,
        "factor_doubt": 0.1 * float(np.linalg.norm(users, axis=1).mean()) + 1e-12,
        "user_factors": np.zeros((liking.shape[0], users.shape[1]), dtype=np.float32),
    }
    state["user_factors"][active] = _directions(users, state)  # type: ignore[index]
    return state


def fold_ranking_factors(liking: csr_array, state: State) -> np.ndarray:
    """The rows of `user_factors` for users with this liking."""
    targets = targets_of(liking, state["item_in_head"])
    users = als.fold_list_factors(targets, state["head_factors"], state["confidence"], state["factor_ridge"])
    return _directions(users, state)


def targets_of(liking: csr_array, in_head: np.ndarray) -> csr_array:
    # Even a poor rating shows an interest in that kind of item.
    return with_singles(liking, 0.3 + 0.7 * liking.data)[:, np.flatnonzero(in_head)]


def _directions(users: np.ndarray, state: State) -> np.ndarray:
    return users / (np.linalg.norm(users, axis=1, keepdims=True) + state["factor_doubt"])


class ListSignals:
    """What all users' signals are made from. With `head_only`, the columns are the head's items alone."""

    def __init__(self, state: State, head_only: bool = False) -> None:
        self.state = state
        self.feedback: csr_array = state["liking"]
        self.head = np.flatnonzero(state["item_in_head"])
        self.counts = counts(self.feedback)

        seen_by, likes = (
            np.bincount(self.feedback.indices, w, self.feedback.shape[1]) for w in (None, self.feedback.data)
        )
        self.item_rarity = als.single((seen_by + 1.0) ** -0.3)
        usual = (likes.sum() + 1) / (seen_by.sum() + 1)
        self.popular = als.single(likes / max(likes.max(), 1))
        self.log_terms = als.single(
            np.log([(likes + 3) / (likes.max() + 3), (likes + 5 * usual) / (seen_by + 5) / usual])
        )
        if head_only:
            self.feedback, self.popular = self.feedback[:, self.head], self.popular[self.head]
            self.log_terms, self.head = self.log_terms[:, self.head], np.arange(len(self.head))
        self.slots = np.full(len(self.popular), -1)
        self.slots[self.head] = np.arange(len(self.head))
        self.factor_unit = 1 / max(float(np.linalg.norm(state["head_factors"], axis=1).max()), 1e-12)
        # Someone who rates everything says less with each rating.
        self.activity_discount = als.single((self.counts + 3.0) ** -0.3 * (self.counts > 0))

    @cached_property
    def raters(self) -> csr_array:
        return by_column(with_singles(self.state["liking"], 1).T.tocsr(), self.activity_discount**2)

    @cached_property
    def trusters(self) -> csr_array:
        trust = self.state["trust"]
        return by_column(trust.T.tocsr(), (counts(trust) + 3.0) ** -0.5 * (self.counts > 0))


class UserBatch:
    """The signals of a few users. It remembers their voters, which cost the most to find."""

    def __init__(self, signals: ListSignals, users: np.ndarray) -> None:
        self.signals, self.users = signals, users
        self.groups = group_of(signals.counts[users])
        self._sources: dict[str, csr_array | np.ndarray] = {}

    def scores(self, blend: Blend) -> np.ndarray:
        """users × columns."""
        from trustgraph.models.products_kernel import add_product

        signals = self.signals
        scores = weights_of(blend, self.groups, "popular")[:, None] * signals.popular
        vectors = []
        for name, weights in self.used(blend):
            if name.endswith("factors"):
                vectors.append(self.source(name) * weights[:, None])
            elif name != "popular":
                voters = self.source(name)
                voters = with_singles(voters, voters.data * np.repeat(weights, counts(voters)))
                add_product(parts(voters), parts(signals.feedback), scores)
        if vectors:
            head = signals.head if len(signals.head) < scores.shape[1] else slice(None)
            for row, fitted in zip(scores, sum(vectors) @ signals.state["head_factors"].T, strict=True):
                row[head] += fitted
        powers = np.stack([weights_of(blend, self.groups, name) for name in POWERS], axis=1)
        for group in np.unique(self.groups):
            rows = np.flatnonzero(self.groups == group)
            scale = np.exp(powers[rows[0]] @ signals.log_terms)
            for row in rows:
                scores[row] *= scale
        return scores

    def values(self, name: str, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """One signal at pairs of a place in `users` and a column."""
        signals = self.signals
        if name == "popular":
            return signals.popular[columns]
        if not name.endswith("factors"):
            return product_at(self.source(name), signals.feedback, rows, columns)
        slots = signals.slots[columns]
        return pair_products(self.source(name), rows, signals.state["head_factors"], np.maximum(slots, 0)) * (
            slots >= 0
        )

    def basis(self, blend: Blend, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Which of popularity, the user's own ratings and their circle adds most to each pair's score."""
        totals = {basis: np.zeros(len(rows)) for basis in (POPULARITY, OWN, CIRCLE)}
        for name, weights in self.used(blend):
            basis = CIRCLE if SIGNALS[name] else POPULARITY if name == "popular" else OWN
            totals[basis] += weights[rows] * self.values(name, rows, columns)
        return np.array(list(totals))[np.argmax(list(totals.values()), axis=0)]

    def used(self, blend: Blend) -> list[tuple[str, np.ndarray]]:
        weighted = ((name, weights_of(blend, self.groups, name)) for name in SIGNALS)
        return [(name, weights) for name, weights in weighted if weights.any()]

    def source(self, name: str) -> csr_array:
        """A signal's voters or, for factors, its vectors."""
        if name not in self._sources:
            source = self._vectors(name) if name.endswith("factors") else self._voters(name)
            self._sources[name] = -source if SIGNALS[name] == "distrust" else source
        return self._sources[name]

    def _vectors(self, name: str) -> np.ndarray:
        signals, kind = self.signals, SIGNALS[name]
        if kind is None:
            return signals.state["user_factors"][self.users] * signals.factor_unit
        return self.lenders(kind) @ signals.state["user_factors"] * signals.factor_unit

    def lenders(self, kind: str) -> csr_array:
        """Whose factors each user borrows along one kind of edge, and how much of them."""
        return shares(by_column(self.signals.state[kind][self.users], self.signals.counts > 0), 2, power=0.5)

    def _voters(self, name: str) -> csr_array:
        signals, kind = self.signals, SIGNALS[name]
        if kind is None:
            own = by_column(with_singles(signals.state["liking"][self.users], 1), signals.item_rarity)
            return shares(self._nearest(own, signals.raters, _ALIKE_VOTERS), 1)
        circle = signals.state[kind][self.users]
        if name == "co_trust":
            overlap = with_singles(circle, circle.data * (counts(signals.trusters)[circle.indices] + 1.0) ** -0.4)
            circle = self._nearest(overlap, signals.trusters, _CO_TRUST_VOTERS)
        return shares(by_column(circle, signals.activity_discount), 1)

    def _nearest(self, own: csr_array, others: csr_array, most: int) -> csr_array:
        """The largest cells in each row of `own @ others`. That is nearly dense, so it is made in blocks."""
        foes, blocks = self.signals.state["distrust"][self.users], []
        for start, stop in spans(len(self.users), max(1, _OVERLAP_CELLS // others.shape[1])):
            overlap = own[start:stop] @ others
            # Copying someone's ratings or friends must not give a foe a vote.
            for row in np.flatnonzero(counts(foes)[start:stop]).tolist():
                users, values = row_cells(overlap, row)
                values[np.isin(users, row_cells(foes, start + row)[0])] = 0
            blocks.append(strongest(overlap, self.users[start:stop], most))
        return vstack(blocks, format="csr")
