"""The signals by which the Recommender ranks items. docs/recommender.md describes them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_at, row_of_cells, rows_of, values_at
from trustgraph.core.dates import DAY
from trustgraph.models.ranking import CIRCLE, OWN, POPULARITY
from trustgraph.models.recommender.als import single
from trustgraph.models.recommender.blends import group_of
from trustgraph.models.recommender.learned import Edges, Lists
from trustgraph.models.recommender.raters import present_of
from trustgraph.models.recommender.signals import Signal
from trustgraph.models.recommender.votes import by_column, counts, nearest_users, over_largest, shares, with_singles

Kept = TypeVar("Kept")


class Crowd:
    """Everyone's liking and edges, and what signals make of them once for all users."""

    def __init__(self, lists: Lists, edges: Edges, half_life: float | None) -> None:
        self.lists, self.edges, self.half_life = lists, edges, half_life
        self.signals: dict[str, Any] = {name: kind(**lists.constants.get(name, {})) for name, kind in BLENDED.items()}
        self.counts, self.raters = counts(lists.liking), lists.raters
        self.active = (self.counts > 0) & ~lists.banned
        self._kept: dict[Any, Any] = {}

    def once(self, key: Any, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def by_item(self, values: np.ndarray | None) -> np.ndarray:
        """The sums of one value for each cell of `liking`."""
        return np.bincount(self.lists.liking.indices, values, self.lists.liking.shape[1])

    @cached_property
    def praise(self) -> csr_array:
        """What other users hear of each cell of `liking`."""
        return with_singles(self.lists.liking, self.raters.heard(self.lists.liking, self.lists.praise))

    @cached_property
    def is_event(self) -> np.ndarray:
        """For each cell of `liking`."""
        return ~np.isnan(values_at(self.lists.events, self.lists.liking))

    @cached_property
    def groups(self) -> np.ndarray:
        """By user. Whoever has shown no interest in anything has told no more than a visitor."""
        liking = self.lists.liking
        interest = np.bincount(row_of_cells(liking), self.signals[Factors.name].interest(liking.data), liking.shape[0])
        return group_of(self.counts * (interest > 0))

    def confiding(self, people: csr_array, users: np.ndarray) -> np.ndarray:
        """For each cell of some users' rows of people, whether that person trusts the user."""
        return cells_at(self.edges.trust, people.indices, users[row_of_cells(people)]) > 0

    @cached_property
    def likes(self) -> np.ndarray:
        return self.by_item(self.praise.data)


class ListSignal(Signal):
    """`basis` is what a list says that an item rests on, when this adds most to its score."""

    basis: ClassVar[str] = CIRCLE


class OfItems(ListSignal, ABC):
    """The same for every user."""

    basis = POPULARITY

    @abstractmethod
    def of_items(self, crowd: Crowd) -> np.ndarray: ...


class Popular(OfItems):
    """An item's summed praise, over the largest."""

    name, stock = "popular", 0.2

    def of_items(self, crowd: Crowd) -> np.ndarray:
        return crowd.likes / max(crowd.likes.max(), 1)


class Recent(OfItems):
    """The same, with each pair halved for every `half_life` days before the present. One with no time counts nothing.

    The present is the latest time since which `quorum` established users have been active, so that shills can't move
    it. The budget is for the faded praise, so that an old item's past doesn't buy shills a say in the present.
    Seasoned raters get only this `allowance` here, as a few fresh likes are enough to lead.
    """

    name, stock = "recent", 1.0
    quorum: int = 20
    allowance: float | None = 0.25
    disliked: float = 0.0

    def of_items(self, crowd: Crowd) -> np.ndarray:
        likes = self.faded_likes(crowd)
        return likes / max(likes.max(), 1)

    def faded_likes(self, crowd: Crowd) -> np.ndarray:
        return crowd.once("faded likes", lambda: self._faded(crowd))

    def present(self, crowd: Crowd) -> float:
        times = crowd.lists.times
        latest, dated = np.full(times.shape[0], -np.inf), (counts(times) > 0) & crowd.active
        np.maximum.at(latest, row_of_cells(times), times.data)
        settled = dated & crowd.raters.established & (crowd.raters.budget is not None)
        return present_of(latest[settled if settled.any() else dated], int(self.quorum))

    def _faded(self, crowd: Crowd) -> np.ndarray:
        times, liking = crowd.lists.times, crowd.lists.liking
        if not crowd.half_life or (present := self.present(crowd)) == np.inf:
            return np.zeros(liking.shape[1])
        left = np.nan_to_num(0.5 ** (np.maximum(present - values_at(times, liking), 0) / DAY / crowd.half_life))
        faded = left * (self.disliked + (1 - self.disliked) * crowd.lists.praise)
        return crowd.by_item(crowd.raters.heard(liking, faded, self.allowance))


class Taste(ListSignal, ABC):
    """Some users' list factors, added up, times the item's. The longest item's have length 1."""

    @abstractmethod
    def lenders(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        """Whose factors each of these users takes, and how much of them."""


class Factors(Taste):
    """The user's own. Their target is 1 at a like, of which `disliked` is for showing an interest at all.

    Interest is full from a liking of `lukewarm` up, and falls to nothing at the lowest rating.

    The head is the items liked `head_least` times, and in any case the `head_always` most liked. `doubt` is a share of
    the mean length of users' factors.
    """

    name, stock, basis = "factors", 0.5, OWN
    disliked: float = 0.3
    lukewarm: float = 1 / 3
    head_least: int = 2
    head_always: int = 5000
    doubt: float = 0.1

    def lenders(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        cells = np.ones(len(users), np.float32), users.astype(np.int32), np.arange(len(users) + 1, dtype=np.int32)
        return csr_array(cells, shape=(len(users), len(crowd.counts)))

    def targets(self, liking: csr_array, in_head: np.ndarray) -> csr_array:
        targets = self.disliked * self.interest(liking.data) + (1 - self.disliked) * liking.data
        return with_singles(liking, targets)[:, np.flatnonzero(in_head)]

    def interest(self, liking: np.ndarray) -> np.ndarray:
        return np.minimum(liking / self.lukewarm, 1) if self.lukewarm else np.ones_like(liking)


class FriendFactors(Taste):
    """Those of the user's friends: what they would like, seen or not."""

    name, edges, stock = "friend_factors", "trust", 0.15
    shrinkage: float = 2
    power: float = 0.5

    def lenders(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        friends = by_column(crowd.edges.friends_of(users), crowd.active)
        if crowd.lists.events.nnz:  # A friend's factors tell of their clicks and purchases.
            is_open = (counts(crowd.lists.events)[friends.indices] == 0) | crowd.confiding(friends, users)
            friends = with_singles(friends, friends.data * is_open)
        return shares(friends, self.shrinkage, self.power)


class Vote(ListSignal):
    """A weighted mean of voters' praise, shrunk toward 0 where they are few. Who rates everything says less by each."""

    shrinkage: float = 1
    activity_offset: float = 3
    activity_power: float = 0.3

    def voters(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        return shares(by_column(self.circle(crowd, users), self.say(crowd)), self.shrinkage)

    def circle(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        return crowd.edges.friends_of(users)

    def say(self, crowd: Crowd) -> np.ndarray:
        def discounted() -> np.ndarray:
            return single((crowd.counts + float(self.activity_offset)) ** -self.activity_power * crowd.active)

        return crowd.once(("say", self.activity_offset, self.activity_power), discounted)


class Friends(Vote):
    name, edges, stock = "friends", "trust", 0.6


class Inferred(Vote):
    """Of the `most` strangers who get most of the user's trust, when each friend shares theirs out.

    It doesn't read TRUST_INF, where a friend's distrust of a stranger would show as a missing vote.
    """

    name, edges, stock = "inferred", "trust", 0.2
    most: int = 20

    def circle(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        edges = crowd.edges
        passed_on = crowd.once(self, lambda: by_column(shares(edges.trust, 0), crowd.active))
        stated = crowd.once("stated", lambda: with_singles(edges.trust, 1) + with_singles(edges.distrust, 1))
        friends = by_column(edges.friends_of(users), ~crowd.lists.banned)
        return over_largest(nearest_users(friends, passed_on, users, stated, int(self.most)))


class Foes(Vote):
    """Subtracted."""

    name, edges, stock = "foes", "distrust", 0.2

    def voters(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        return -super().voters(crowd, users)

    def circle(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        return rows_of(crowd.edges.distrust, users)


class Alike(Vote):
    """Of the `most` users whose items overlap most with those that interest the user. Rare items count more."""

    name, stock, basis = "alike", 1.0, OWN
    most: int = 400
    rarity_power: float = 0.3

    def voters(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        def raters() -> csr_array:
            seen = with_singles(crowd.lists.liking, 1)
            rarity = single((crowd.by_item(crowd.active[row_of_cells(seen)]) + 1.0) ** -self.rarity_power)
            return by_column(by_column(seen, rarity).T.tocsr(), self.say(crowd) ** 2)

        own = rows_of(crowd.lists.liking, users)
        own = with_singles(own, crowd.signals[Factors.name].interest(own.data))
        nearest = nearest_users(own, crowd.once(self, raters), users, crowd.edges.distrust, int(self.most))
        return shares(nearest, self.shrinkage)


class CoTrust(Vote):
    """Of the `most` users who trust most of the same people. Choosy trusters, and the little trusted, count more."""

    name, edges, stock = "co_trust", "trust", 0.5
    most: int = 200
    rarity_power: float = 0.4
    choosiness_power: float = 0.5

    def circle(self, crowd: Crowd, users: np.ndarray) -> csr_array:
        trust = crowd.edges.trust

        def trusters() -> csr_array:
            rarity = (
                np.bincount(trust.indices, ~crowd.raters.banned[row_of_cells(trust)], trust.shape[0]) + 1.0
            ) ** -self.rarity_power
            choosiness = (counts(trust) + float(self.activity_offset)) ** -self.choosiness_power
            return by_column(by_column(trust, rarity).T.tocsr(), choosiness * crowd.active)

        own = crowd.edges.friends_of(users)
        return nearest_users(own, crowd.once(self, trusters), users, crowd.edges.distrust, int(self.most))


class Power(ListSignal, ABC):
    """Not added: the blend is multiplied by a value of the item, to the power of this weight, within `bounds`."""

    bounds: ClassVar[tuple[float, float]]

    @abstractmethod
    def logarithm(self, crowd: Crowd) -> np.ndarray: ...


class Fame(Power):
    """The item's summed praise, as a share of the largest."""

    name, stock, bounds = "fame", -0.2, (-1, 0.5)
    offset: float = 3

    def logarithm(self, crowd: Crowd) -> np.ndarray:
        return np.log((crowd.likes + self.offset) / (crowd.likes.max() + self.offset))


class Trend(Power):
    """The item's faded praise, as `recent` has it, as a share of the largest."""

    name, stock, bounds = "trend", 0.3, (0, 1.5)
    offset: float = 0.3

    def logarithm(self, crowd: Crowd) -> np.ndarray:
        likes = crowd.signals["recent"].faded_likes(crowd)
        return np.log((likes + self.offset) / (likes.max() + self.offset))


SIGNALS: dict[str, type[Any]] = {
    kind.name: kind for kind in (Popular, Recent, Factors, Alike, Friends, FriendFactors, CoTrust, Inferred, Foes)
}
POWERS: dict[str, type[Any]] = {kind.name: kind for kind in (Fame, Trend)}
BLENDED = SIGNALS | POWERS
# These need times.
DATED = (Recent.name, Trend.name)
