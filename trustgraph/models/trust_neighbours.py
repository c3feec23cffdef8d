"""After Pal and Jenamani: ratings from trusted neighbours, stated, inferred and reconstructed."""

from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.core.ids import Id
from trustgraph.core.matrices import Matrices
from trustgraph.core.sparse import empty_csr, row_cells, row_of_cells
from trustgraph.models.base import State
from trustgraph.models.baselines.biases import Biases
from trustgraph.models.baselines.neighbourhood import Neighbourhood
from trustgraph.models.descent import with_values
from trustgraph.models.factorization import rows_scaled
from trustgraph.models.options import Option, choice, number, whole
from trustgraph.models.projection import project, reconstruct

KINDS = ("direct", "inferred", "reconstructed")


class TrustNeighbours(Neighbourhood):
    """A user's biases, plus the trust-weighted mean of how far their neighbours' ratings lie from their own biases.

    Neighbours are those in `data.trust` and `data.inferred`, and up to `top_k` more that the chosen `reconstruction`
    finds through each user's `top_k` most like users. Infer with `method="influence"` for the paper's own inference.
    """

    name = "trustneighbours"
    user_axes = dict.fromkeys(KINDS, (0, 1)) | {"departures_by_item": (1,)}
    options: ClassVar[dict[str, Option]] = {
        "reconstruction": choice("truster", "trustee", "none"),
        "top_k": whole(50),
        "shrink": number(5.0),
    }

    def neighbours(self, user: Id) -> pd.DataFrame:
        """Whose ratings count for `user`, strongest first: user, weight and kind (direct, inferred or reconstructed).

        A weight of 1 is that of the user's strongest statement of trust.
        """
        row = self.users.position(user)
        others, weights = zip(*(row_cells(self.state[kind], row) for kind in KINDS), strict=True)
        table = {
            "user": self.users.ids[np.concatenate(others)],
            "weight": np.concatenate(weights),
            "kind": np.repeat(KINDS, [len(part) for part in others]),
        }
        frame = pd.DataFrame(table).astype({"user": str, "kind": str})
        return frame.sort_values(["weight", "user"], ascending=[False, True], ignore_index=True)

    def _fit(self, data: Matrices, rng: np.random.Generator) -> State:
        state = super()._fit(data, rng)
        strongest = data.trust.max(axis=1).toarray().ravel()
        strongest[strongest == 0] = 1
        direct, inferred = (rows_scaled(edges, strongest) for edges in (data.trust, data.inferred))
        view, top_k = self.settings["reconstruction"], self.settings["top_k"]
        added = empty_csr(direct.shape)
        if view != "none" and direct.nnz + inferred.nnz:
            added = reconstruct(direct + inferred, data.distrust, project(data.ratings, top_k), view, top_k)
        ratings = data.ratings
        biases = state["mean"] + state["user_bias"][row_of_cells(ratings)] + state["item_bias"][ratings.indices]
        departures = csr_array(with_values(ratings, ratings.data - biases).T)
        return state | dict(zip(KINDS, (direct, inferred, added), strict=True)) | {"departures_by_item": departures}

    def _weights(self, users: np.ndarray) -> csr_array:
        direct, inferred, added = (self.state[kind][users] for kind in KINDS)
        return direct + inferred + added

    def _evidence(self, users: np.ndarray, items: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from trustgraph.models.overlap_kernel import row_overlaps

        distinct, rows = np.unique(users, return_inverse=True)
        return row_overlaps(self._weights(distinct), self.state["departures_by_item"], rows, items)

    def _score(self, users: np.ndarray) -> np.ndarray:
        weights, by_item = self._weights(users).T, self.state["departures_by_item"]
        total, weight = (
            (cells @ weights).T.toarray() for cells in (by_item, with_values(by_item, np.ones(by_item.nnz)))
        )
        return Biases._score(self, users) + self._shrunk(total, weight)
