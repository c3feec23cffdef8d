"""Full-batch gradient descent, and the terms that the objectives share."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from trustgraph.core.progress import task

Arrays = Sequence[np.ndarray]
# Takes the arrays to be learned, and gives the loss and one gradient for each.
Objective = Callable[..., tuple[float, Arrays]]
# Takes the number of the step, from 1, and the gradients, and moves the arrays in place.
Update = Callable[[int, Arrays], None]


def descend(objective: Objective, arrays: Arrays, update: Update, steps: int) -> Iterator[float]:
    """Take up to `steps` steps, yielding after each the loss from before it."""
    with task("Fitting factors", steps) as advance:
        for step in range(1, steps + 1):
            loss, gradients = objective(*arrays)
            update(step, gradients)
            advance(1)
            yield loss


def plain_steps(arrays: Arrays, rate: float) -> Update:
    """array ← array − rate × gradient."""

    def update(step: int, gradients: Arrays) -> None:
        for array, gradient in zip(arrays, gradients, strict=True):
            array -= rate * gradient

    return update


def adam_steps(arrays: Arrays, rate: float, steps: int) -> Update:
    """Adam, at a rate that falls to 0 over `steps`. Its moves are bounded, so a hub can't make it diverge."""
    from trustgraph.models.descent_kernel import adam_step

    moments = [np.zeros((2, array.size)) for array in arrays]

    def update(step: int, gradients: Arrays) -> None:
        for array, gradient, (means, squares) in zip(arrays, gradients, moments, strict=True):
            adam_step(array.reshape(-1), gradient.ravel(), means, squares, rate * (1 - (step - 1) / steps), step)

    return update


def squared_errors(
    targets: csr_array,
    left: np.ndarray,
    right: np.ndarray,
    row_weights: np.ndarray | None = None,
    offset: float = 0.0,
    logistic: bool = False,
) -> tuple[float, np.ndarray, np.ndarray]:
    """½ Σ weight (link(offset + left·right) − target)² over the stored cells, and its gradient for either side."""
    from trustgraph.models.descent_kernel import add_error_gradients

    weights = np.ones(len(left)) if row_weights is None else row_weights
    gradients = np.zeros(left.shape), np.zeros(right.shape)
    cells = targets.indptr, targets.indices, targets.data
    return add_error_gradients(*cells, weights, left, right, float(offset), logistic, *gradients), *gradients


def add_ridge(gradient: np.ndarray, values: np.ndarray, weight: float | np.ndarray) -> float:
    """Return ½ Σ weight × value², and add its gradient in place."""
    pull = weight * values
    gradient += pull
    return float(np.einsum("ij,ij->", pull, values)) / 2


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)
