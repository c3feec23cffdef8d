"""The two inner loops of gradient descent: products on the stored cells, and Adam's update."""

import numpy as np

from trustgraph.core.kernels import compiled


@compiled(fastmath={"reassoc", "contract"})
def products_at(indptr: np.ndarray, indices: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left[row] · right[column] for each stored cell."""
    products = np.empty(len(indices))
    for row in range(len(left)):
        # Unsigned indexes spare numba's test for negative ones.
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column, total = np.uint32(indices[cell]), 0.0
            for factor in range(left.shape[1]):
                total += left[row, factor] * right[column, factor]
            products[cell] = total
    return products


@compiled(error_model="numpy")
def adam_step(
    values: np.ndarray, gradient: np.ndarray, means: np.ndarray, squares: np.ndarray, rate: float, step: int
) -> None:
    """Move the flat `values`, and update the running means of the gradient and its square. `step` counts from 1."""
    keep_mean, keep_square = 0.8, 0.99
    rate *= np.sqrt(1 - keep_square**step) / (1 - keep_mean**step)
    for at in range(len(values)):
        means[at] = keep_mean * means[at] + (1 - keep_mean) * gradient[at]
        squares[at] = keep_square * squares[at] + (1 - keep_square) * gradient[at] ** 2
        values[at] -= rate * means[at] / (np.sqrt(squares[at]) + 1e-3)
