"""After JNMF-SG (Rafailidis 2016): ratings and clusters of the signed graph, factorized together."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, diags_array

from trustgraph.compute.sparse import csr_from
from trustgraph.core.checks import Count, NonNegative
from trustgraph.models.baselines.nmf import NMF, Memberships
from trustgraph.schema.matrices import Matrices

POWER_ROUNDS = 8
PRODUCTS_PER_ROUND = 5


class JNMFSG(NMF):
    """NMF plus alpha × ‖C − P Hᵀ‖², where C says which spectral cluster each user with an edge is in."""

    name = "jnmfsg"
    hides_objectors = False

    alpha: NonNegative = 10.0
    clusters: Annotated[Count, Field(le=1000)] = 10

    def _memberships(self, data: Matrices, rng: np.random.Generator) -> Memberships | None:
        clusters = signed_clusters(data.trust - data.distrust, self.clusters, rng)
        return Memberships(clusters, self.alpha) if clusters.nnz else None


def signed_clusters(signed: csr_array, count: int, rng: np.random.Generator) -> csr_array:
    """Users × at most `count` clusters, one-hot, by k-means on the signed Laplacian's lowest eigenvectors.

    A user without edges is in no cluster.
    """
    from scipy.cluster.vq import kmeans, vq
    from scipy.linalg import qr

    both_ways = csr_array(signed + signed.T)
    linked = np.flatnonzero(np.diff(both_ways.indptr))
    count = min(count, len(linked))
    if not count:
        return csr_from([], [], [], (signed.shape[0], 0))
    points = _embedding(both_ways[linked][:, linked], count, rng)
    # Pivoting picks rows that point in different directions, which are good first centres.
    first = qr(points.T, mode="r", pivoting=True)[1][:count]
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-100)
    centres, _ = kmeans(points, points[first], thresh=1e-4) if count > 1 else (points[first], 0)
    return csr_from(linked, vq(points, centres)[0], np.ones(len(linked)), (signed.shape[0], len(centres)))


def _embedding(edges: csr_array, count: int, rng: np.random.Generator) -> np.ndarray:
    """Subspace iteration, which unlike ARPACK has a fixed cost and one answer per seed when eigenvalues repeat."""
    degrees = abs(edges).sum(axis=1)
    # Without the mean degree added, each pair of users cut off from the rest would claim an eigenvector.
    scale = diags_array((degrees + degrees.mean()) ** -0.5)
    normalised = csr_array(scale @ edges @ scale)
    vectors = rng.normal(size=(len(degrees), count))
    for _ in range(POWER_ROUNDS):
        for _ in range(PRODUCTS_PER_ROUND):
            vectors += normalised @ vectors
        vectors = np.ascontiguousarray(np.linalg.qr(vectors)[0])
    return vectors
