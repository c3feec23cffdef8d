"""The two inner loops of gradient descent: errors on the stored cells, and Adam's update."""

import numpy as np
from numba import njit


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def add_error_gradients(
    indptr: np.ndarray,
    indices: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    offset: float,
    logistic: bool,
    left_gradient: np.ndarray,
    right_gradient: np.ndarray,
) -> float:
    """Return ½ Σ weight (link(offset + left·right) − target)² over the cells, and add its gradients in place."""
    width = left.shape[1]
    loss = 0.0
    slopes = np.empty(len(right))
    for row in range(len(left)):
        own, own_gradient, weight = left[row], left_gradient[row], row_weights[row]
        first, last = indptr[row], indptr[row + 1]
        for cell in range(first, last):
            column = np.uint32(indices[cell])
            value = offset
            for factor in range(width):
                value += own[factor] * right[column, factor]
            slope = weight
            if logistic:
                value = 1 / (1 + np.exp(-value))
                slope *= value * (1 - value)
            error = value - targets[cell]
            loss += weight * error * error
            slopes[cell - first] = slope * error
        for cell in range(first, last):
            column, slope = np.uint32(indices[cell]), slopes[cell - first]
            for factor in range(width):
                own_gradient[factor] += slope * right[column, factor]
                right_gradient[column, factor] += slope * own[factor]
    return loss / 2


@njit(nogil=True, cache=True, error_model="numpy")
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
