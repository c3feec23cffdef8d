"""Full-batch gradient descent, and the terms that the objectives share."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells, with_values
from trustgraph.core.progress import task
from trustgraph.models.products import pair_products

Arrays = Sequence[np.ndarray]
# Takes the arrays to be learned, and gives the loss and one gradient for each.
Objective = Callable[..., tuple[float, Arrays]]
# Takes the number of the step, from 1, and the gradients, and moves the arrays in place.
Update = Callable[[int, Arrays], None]

ADAM_RATE = 0.1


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


def minimise(objective: Objective, arrays: Arrays, steps: int) -> None:
    """Descend by Adam, at a rate that falls to 0. Its moves are bounded, so a hub can't make it diverge."""
    from trustgraph.models.baselines.descent_kernel import adam_step

    moments = [np.zeros((2, array.size)) for array in arrays]

    def update(step: int, gradients: Arrays) -> None:
        rate = ADAM_RATE * (1 - (step - 1) / steps)
        for array, gradient, (means, squares) in zip(arrays, gradients, moments, strict=True):
            adam_step(array.reshape(-1), gradient.ravel(), means, squares, rate, step)

    for _ in descend(objective, arrays, update, steps):
        pass


def sampled_products(cells: csr_array, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """left @ right.T at the stored cells only."""
    return pair_products(left, row_of_cells(cells), right, cells.indices)


def squared_errors(
    targets: csr_array,
    left: np.ndarray,
    right: np.ndarray,
    weights: float | np.ndarray | None = None,
    logistic_offset: float | None = None,
) -> tuple[float, np.ndarray, np.ndarray]:
    """½ Σ weight (prediction − target)² over the stored cells, and its gradient for either side.

    A prediction is left·right or, with `logistic_offset`, the logistic function of that plus the offset.
    """
    predicted = sampled_products(targets, left, right)
    if logistic_offset is not None:
        predicted = logistic(predicted + logistic_offset)
    errors = predicted - targets.data
    slopes = errors if weights is None else weights * errors
    loss = float(np.einsum("i,i->", slopes, errors)) / 2
    if logistic_offset is not None:
        slopes = slopes * predicted * (1 - predicted)
    cells = with_values(targets, slopes)
    return loss, cells @ right, cells.T @ left


def weighted_distances(edges: csr_array, users: np.ndarray) -> tuple[float, np.ndarray]:
    """½ Σ weight |p(source) − p(target)|² over the edges, and its gradient. A weight may be negative."""
    gradient = (edges.sum(axis=0) + edges.sum(axis=1))[:, None] * users - edges @ users - edges.T @ users
    return float(np.einsum("ij,ij->", gradient, users)) / 2, gradient


def add_ridge(gradient: np.ndarray, values: np.ndarray, weight: float | np.ndarray) -> float:
    """Return ½ Σ weight × value², and add its gradient in place."""
    pull = weight * values
    gradient += pull
    return float(np.einsum("ij,ij->", pull, values)) / 2


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def logistic(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)
