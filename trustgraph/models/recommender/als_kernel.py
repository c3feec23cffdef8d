"""One half-sweep of alternating least squares, by preconditioned conjugate gradients in float32."""

import numpy as np

from trustgraph.compute.kernels import compiled

# Reordering sums lets the loops use vector instructions. NaN and infinity keep their meaning.
_FAST = {"reassoc", "contract"}


@compiled(fastmath=_FAST, error_model="numpy")
def solve_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    other: np.ndarray,
    typical: np.ndarray,
    diagonal: np.ndarray,
    anchor: np.ndarray,
    prior: np.ndarray,
    factors: np.ndarray,
    steps: int,
    start: int,
    stop: int,
) -> None:
    """Move each row x of `factors[start:stop]` toward the solution of

        (diag(diagonal) + anchor I + Σ weight y yᵀ) x = Σ target y + prior

    where y runs over the rows of `other` that the row's cells name, each with a target and a weight. `anchor` and
    `prior` have a row for each x, or are empty.
    `typical` is the mean of y², which the preconditioner takes in place of each y yᵀ.
    """
    size = factors.shape[1]
    zero = np.float32(0)
    own, inverse = np.empty(size, np.float32), np.empty(size, np.float32)
    residual, direction, image = np.empty(size, np.float32), np.empty(size, np.float32), np.empty(size, np.float32)
    for row in range(start, stop):
        first, last = indptr[row], indptr[row + 1]
        held = anchor[row] if len(anchor) else zero
        load = weights[first:last].sum() * np.float32(1 - 1 / max(last - first, 1))
        for k in range(size):
            own[k] = diagonal[k] + held
            inverse[k] = np.float32(1) / (own[k] + load * typical[k])
        if len(prior):
            for k in range(size):
                residual[k] = prior[row, k]
        else:
            residual[:] = zero
        if first == last:
            for k in range(size):
                factors[row, k] = residual[k] * inverse[k]
            continue

        for k in range(size):
            residual[k] -= own[k] * factors[row, k]
        for cell in range(first, last):
            column, fitted = indices[cell], zero
            for k in range(size):
                fitted += other[column, k] * factors[row, k]
            miss = targets[cell] - weights[cell] * fitted
            for k in range(size):
                residual[k] += miss * other[column, k]
        energy = zero
        for k in range(size):
            direction[k] = residual[k] * inverse[k]
            energy += residual[k] * direction[k]

        enough = max(energy * np.float32(1e-10), np.float32(1e-20))
        for _ in range(steps):
            if energy <= enough:
                break
            for k in range(size):
                image[k] = own[k] * direction[k]
            for cell in range(first, last):
                column, along = indices[cell], zero
                for k in range(size):
                    along += other[column, k] * direction[k]
                along *= weights[cell]
                for k in range(size):
                    image[k] += along * other[column, k]
            curvature = zero
            for k in range(size):
                curvature += direction[k] * image[k]
            length, next_energy = energy / curvature, zero
            for k in range(size):
                factors[row, k] += length * direction[k]
                residual[k] -= length * image[k]
                next_energy += residual[k] * residual[k] * inverse[k]
            turn = next_energy / energy
            for k in range(size):
                direction[k] = residual[k] * inverse[k] + turn * direction[k]
            energy = next_energy
