"""After Pal and Jenamani: ratings from trusted neighbours, stated, inferred and reconstructed."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array

from trustgraph.compute.sparse import empty_csr, row_cells, row_of_cells, with_values
from trustgraph.core.checks import Count, NonNegative
from trustgraph.core.ids import Id
from trustgraph.models.base import State
from trustgraph.models.baselines.factorization import rows_scaled
from trustgraph.models.baselines.neighbourhood import Neighbourhood
from trustgraph.models.baselines.projection import project, reconstruct
from trustgraph.models.products import product_at
from trustgraph.schema.matrices import Matrices

NEIGHBOUR_KINDS = ("direct", "inferred", "reconstructed")


class TrustNeighbours(Neighbourhood):
    """A user's biases, plus the trust-weighted mean of how far their neighbours' ratings lie from their own biases.

    Neighbours are those in `data.trust` and `data.inferred`, and up to `top_k` more that the chosen `reconstruction`
    finds through each user's `top_k` most like users. Infer with `method="influence"` for the paper's own inference.
    """

    name = "trustneighbours"
    user_axes = dict.fromkeys(NEIGHBOUR_KINDS, (0, 1)) | {"departures_by_item": (1,)}

    reconstruction: Literal["truster", "trustee", "none"] = "truster"
    top_k: Annotated[Count, Field(le=1_000_000)] = 50
    shrink: NonNegative = 5.0

    def neighbours(self, user: Id) -> pd.DataFrame:
        """List whose ratings count for a user. A weight of 1 is that of their strongest trust.

        Args:
            user: A user's id.

        Returns:
            User, weight and kind (direct, inferred or reconstructed), the strongest first.

        Raises:
            UnknownIdError: If an id isn't there.
            ModelError: If there is no fitted model, or it can't answer this.
        """
        row = self.users.position(user)
        others, weights = zip(*(row_cells(self.state[kind], row) for kind in NEIGHBOUR_KINDS), strict=True)
        table = {
            "user": self.users.ids[np.concatenate(others)],
            "weight": np.concatenate(weights),
            "kind": np.repeat(NEIGHBOUR_KINDS, [len(part) for part in others]),
        }
        frame = pd.DataFrame(table).astype({"user": str, "kind": str})
        return frame.sort_values(["weight", "user"], ascending=[False, True], ignore_index=True)

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        state = super()._fit(data, rng)
        strongest = data.trust.max(axis=1).toarray().ravel()
        strongest[strongest == 0] = 1
        direct, inferred = (rows_scaled(edges, strongest) for edges in (data.trust, data.inferred))
        view, top_k = self.reconstruction, self.top_k
        added = empty_csr(direct.shape)
        if view != "none" and direct.nnz + inferred.nnz:
            added = reconstruct(direct + inferred, data.distrust, project(data.ratings, top_k), view, top_k)
        ratings = data.ratings
        biases = state["mean"] + state["user_bias"][row_of_cells(ratings)] + state["item_bias"][ratings.indices]
        departures = csr_array(with_values(ratings, ratings.data - biases).T)
        return (
            state
            | dict(zip(NEIGHBOUR_KINDS, (direct, inferred, added), strict=True))
            | {"departures_by_item": departures}
        )

    def _weights(self, users: np.ndarray) -> csr_array:
        direct, inferred, added = (self.state[kind][users] for kind in NEIGHBOUR_KINDS)
        return direct + inferred + added

    def _evidence(self, users: np.ndarray, items: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distinct, rows = np.unique(users, return_inverse=True)
        weights, by_item = self._weights(distinct).T.tocsr(), self.state["departures_by_item"]
        order = np.argsort(items, kind="stable")
        sums = [product_at(cells, weights, items[order], rows[order]) for cells in (by_item, with_values(by_item, 1))]
        return sums[0][np.argsort(order)], sums[1][np.argsort(order)]

    def _score(self, users: np.ndarray) -> np.ndarray:
        weights, by_item = self._weights(users).T, self.state["departures_by_item"]
        total, weight = (
            (cells @ weights).T.toarray() for cells in (by_item, with_values(by_item, np.ones(by_item.nnz)))
        )
        return self._offsets_for_all_items(users) + self._shrunk(total, weight)
