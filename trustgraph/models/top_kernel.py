"""The best cells of each row of scores."""

import numpy as np

from trustgraph.core.kernels import compiled


@compiled
def _keep_best(values: np.ndarray, columns: np.ndarray, size: int, n: int) -> int:
    # The sort is stable and columns arrive in order, so a tie goes to the lower column.
    order = np.argsort(-values[:size], kind="mergesort")[:n]
    values[: len(order)] = values[order]
    columns[: len(order)] = columns[order]
    return len(order)


@compiled
def best_columns(scores: np.ndarray, n: int) -> np.ndarray:
    """Each row's `n` best columns, best first. Cells of -inf are left out, and short rows end in -1."""
    best = np.full((len(scores), n), -1, dtype=np.int32)
    values = np.empty(2 * n + 16, dtype=np.float64)
    columns = np.empty(len(values), dtype=np.int32)
    for row in range(len(scores)):
        size, floor = 0, -np.inf
        for column, score in enumerate(scores[row]):
            if score > floor:
                values[size], columns[size] = score, column
                size += 1
                if size == len(values):
                    size = _keep_best(values, columns, size, n)
                    floor = values[size - 1]
        for place in range(_keep_best(values, columns, size, n)):
            best[row, place] = columns[place]
    return best


@compiled
def best_cells(indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, n: int) -> np.ndarray:
    """A mask of the `n` largest positive cells in each row of a CSR array. A tie goes to the lower column."""
    keep = values > 0
    for row in range(len(indptr) - 1):
        first, last = indptr[row], indptr[row + 1]
        if last - first <= n:
            continue
        floor = np.partition(values[first:last], last - first - n)[last - first - n]
        room = n - (values[first:last] > floor).sum()
        last_tied = np.sort(indices[first:last][values[first:last] == floor])[room - 1]
        for cell in range(first, last):
            if values[cell] < floor or (values[cell] == floor and indices[cell] > last_tied):
                keep[cell] = False
    return keep
