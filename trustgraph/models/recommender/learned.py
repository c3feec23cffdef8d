"""What a fitted Recommender holds. Each array's type says what its axes run over."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import moved, rows_of, with_values
from trustgraph.models.base import State
from trustgraph.models.recommender.raters import Raters

# The *head* is the items that have list factors.
ByHead = Annotated[np.ndarray, "head"]
ByUser = Annotated[np.ndarray, "users"]
ByItem = Annotated[np.ndarray, "items"]
UsersByItems = Annotated[csr_array, "users", "items"]
UsersByUsers = Annotated[csr_array, "users", "users"]
# For each signal that has constants, their values.
Constants = dict[str, dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Part:
    """In a model's state, and so in its file, each field stands under "prefix.field"."""

    prefix: ClassVar[str]

    @classmethod
    def of(cls, state: State) -> Self:
        return cls(**{field.name: state[f"{cls.prefix}.{field.name}"] for field in fields(cls)})

    def state(self) -> State:
        return {f"{self.prefix}.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def axes(cls) -> Iterator[tuple[str, tuple[str, ...]]]:
        return ((field.name, getattr(field.type, "__metadata__", ())) for field in fields(cls))

    @classmethod
    def user_axes(cls) -> dict[str, tuple[int, ...]]:
        """As `Model.user_axes` has them."""
        return {
            f"{cls.prefix}.{name}": tuple(at for at, axis in enumerate(axes) if axis == "users")
            for name, axes in cls.axes()
        }

    def check(self, sizes: Mapping[str, int]) -> None:
        """Kernels don't check their indexes, so a file whose arrays disagree must never reach them."""
        for name, axes in self.axes():
            if axes and getattr(self, name).shape[: len(axes)] != tuple(sizes[axis] for axis in axes):
                raise ValueError(f"{name} has the wrong shape")

    def widened(self, places: Mapping[str, np.ndarray], sizes: Mapping[str, int]) -> Self:
        """On larger indexes, where the old users, items and head have these places. Its dense arrays are new."""
        wider: dict[str, Any] = {}
        for name, axes in self.axes():
            value = getattr(self, name)
            if len(axes) == 2 and value.shape != (shape := (sizes[axes[0]], sizes[axes[1]])):
                wider[name] = moved(value, places[axes[0]], places[axes[1]], shape)
            elif len(axes) == 1:
                wider[name] = np.zeros((sizes[axes[0]], *value.shape[1:]), value.dtype)
                wider[name][places[axes[0]]] = value
        return replace(self, **wider)


@dataclass(frozen=True, eq=False)
class Edges(Part):
    """Every row is divided by its largest weight, so that the unit doesn't matter.

    A list may read only its own user's row of `distrust`, and nothing of `inferred`, which heeds other people's
    distrust. Else a member could find out who objects to whom, by trusting a suspect and asking again.
    """

    prefix = "edges"

    trust: UsersByUsers
    inferred: UsersByUsers
    distrust: UsersByUsers

    def friends_of(self, users: np.ndarray) -> csr_array:
        """These users' rows of `trust`. A friend who is also distrusted is a foe, and a foe has no vote."""
        trust, foes = rows_of(self.trust, users), rows_of(self.distrust, users)
        return trust - trust.multiply(with_values(foes, 1, foes.dtype)) if foes.nnz else trust


@dataclass(frozen=True, eq=False)
class Lists(Part):
    """`times` has the Unix seconds of the pairs that have one. `lowest` and `liked` are the scale of `liking`.

    Only a liking of `least_praise` or more reaches other users. `fitted_likes` is the praise that each item's factors
    rest on, and `user_spread` the diagonal of the users' Gram matrix. It has the fields of `Raters` too.
    `events` has the pairs with no rating, which are private. Factors are turned by any `axes_shown` when they are given
    out, so that they can be compared with an earlier fit's.

    `confidence` and `ridge` are those of the factors' objective. A user's factors are divided by their length plus
    `doubt`, so those who rated little keep short ones.
    """

    prefix = "lists"

    liking: UsersByItems
    times: UsersByItems
    lowest: float
    liked: float
    in_head: ByItem
    head_factors: ByHead
    user_factors: ByUser
    confidence: float
    ridge: float
    doubt: float
    constants: Constants
    least_praise: float
    fitted_likes: ByItem
    user_spread: np.ndarray
    established: ByUser
    banned: ByUser
    budget: float | None
    own_voice: ByUser
    loans: UsersByUsers
    seasoned: ByUser
    is_anchor: ByUser
    events: UsersByItems
    axes_shown: np.ndarray

    @property
    def raters(self) -> Raters:
        return Raters(**{field.name: getattr(self, field.name) for field in fields(Raters)})

    def solved_factors(self, users: np.ndarray) -> np.ndarray:
        """These users' factors as they were before they were shortened."""
        directions = self.user_factors[users]
        return directions * (self.doubt / (1 - np.linalg.norm(directions, axis=1, keepdims=True))).astype(np.float32)

    def shown(self, factors: np.ndarray) -> np.ndarray:
        return factors @ self.axes_shown if self.axes_shown.size else factors.copy()

    @property
    def praise(self) -> np.ndarray:
        """For each cell of `liking`, before any budget."""
        return self.liking.data * (self.liking.data >= self.least_praise)


@dataclass(frozen=True, eq=False)
class Ratings(Part):
    """All but `mean` and `unit` is in standard deviations.

    `voice` has the cells of `residuals`, and what each rating counts for with its item.
    """

    prefix = "ratings"

    mean: float
    unit: float
    residuals: UsersByItems
    voice: UsersByItems
    user_bias: ByUser
    user_spread: ByUser
    user_slope: ByUser
    user_taste: ByUser
    user_factors: ByUser
    item_bias: ByItem
    item_shrinkage: ByItem
    steady_raters: ByItem
    rater_bias: ByItem
    rater_diet: ByItem
    head_audience: ByHead
    item_factors: ByItem
    constants: Constants


@dataclass(frozen=True, eq=False)
class Learned:
    """`ratings` is None for a model that was fitted on events alone."""

    edges: Edges
    lists: Lists
    ratings: Ratings | None = None

    @classmethod
    def of(cls, state: State) -> "Learned":
        return cls(Edges.of(state), Lists.of(state), Ratings.of(state) if state["scale"] else None)

    def parts(self) -> list[Part]:
        return [part for part in (self.edges, self.lists, self.ratings) if part]

    def state(self) -> State:
        return {key: value for part in self.parts() for key, value in part.state().items()}
