"""The inner loop of gradient descent: Adam's update."""

import numpy as np

from trustgraph.compute.kernels import compiled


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
