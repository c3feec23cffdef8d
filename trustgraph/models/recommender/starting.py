"""Going on from an earlier fit, so that the next is quick and its factors mean the same."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.linalg import orthogonal_procrustes

from trustgraph.core.ids import IdIndex
from trustgraph.models.base import Model
from trustgraph.models.recommender.learned import Lists
from trustgraph.schema.matrices import Matrices

log = logging.getLogger(__name__)

WARM_SWEEPS = 2


@dataclass(frozen=True, eq=False)
class Start:
    """An earlier fit's list factors on today's indexes, with zeros for whatever had none. `lists` are its own."""

    users: np.ndarray
    items: np.ndarray
    lists: Lists

    @classmethod
    def of(cls, model: Model, data: Matrices) -> "Start":
        lists = Lists.of(model.state)

        def placed(factors: np.ndarray, ids: np.ndarray, index: IdIndex) -> np.ndarray:
            places, rows = index.match(ids), np.zeros((len(index), factors.shape[1]), np.float32)
            rows[places[places >= 0]] = factors[places >= 0]
            return rows

        users = placed(lists.solved_factors(np.arange(len(model.users))), model.users.ids, data.users)
        return cls(users, placed(lists.head_factors, model.items.ids[lists.in_head], data.items), lists)

    def axes_for(self, factors: np.ndarray, in_head: np.ndarray) -> np.ndarray:
        """The rotation that brings the new head's factors nearest to those that were given out before."""
        if (before := self.lists.shown(self.items[in_head])).shape != factors.shape:
            log.warning("The number of factors has changed, so they can't be compared with those of the last fit.")
            return np.empty(0)
        return orthogonal_procrustes(factors, before)[0].astype(np.float32)
