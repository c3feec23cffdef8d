"""The best cells of each row of scores. A heap of its own compiles in a tenth of the time that NumPy's sorts take."""

import numpy as np

from trustgraph.compute.kernels import compiled

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]
# Each column's row of the factors or -1, the factors, and the length of each column's.
Factors = tuple[np.ndarray, np.ndarray, np.ndarray]
_ROUNDING = 1.001


@compiled(inline="always")
def _beats(value: float, column: int, other_value: float, other_column: int) -> bool:
    return value > other_value or (value == other_value and column < other_column)


@compiled
def _replace_worst(values: np.ndarray, columns: np.ndarray, size: int, value: float, column: int) -> None:
    """In a heap of `size` whose first cell is the worst."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and _beats(values[child], columns[child], values[child + 1], columns[child + 1]):
            child += 1
        if _beats(values[child], columns[child], value, column):
            break
        values[at], columns[at], at = values[child], columns[child], child
    values[at], columns[at] = value, column


@compiled
def _empty_heap(values: np.ndarray, columns: np.ndarray, floor: float) -> None:
    for at in range(len(values)):
        values[at], columns[at] = floor, -1


@compiled
def _sort_heap(values: np.ndarray, columns: np.ndarray) -> None:
    """Best first."""
    for size in range(len(values) - 1, 0, -1):
        value, column = values[size], np.int64(columns[size])
        values[size], columns[size] = values[0], columns[0]
        _replace_worst(values, columns, size, value, column)


@compiled
def best_columns(scores: np.ndarray, n: int) -> np.ndarray:
    """Each row's `n` best columns, best first. Cells of -inf are left out, and short rows end in -1."""
    best, values = np.empty((len(scores), n), np.int32), np.empty(n, np.float64)
    for row in range(len(scores)):
        columns = best[row]
        _empty_heap(values, columns, -np.inf)
        for column in range(scores.shape[1]):
            if scores[row, column] > values[0]:
                _replace_worst(values, columns, n, np.float64(scores[row, column]), column)
        _sort_heap(values, columns)
    return best


@compiled(fastmath={"reassoc", "contract"})
def best_with_factors(
    sums: np.ndarray, vectors: np.ndarray, scales: np.ndarray, groups: np.ndarray, columns_side: Factors, n: int
) -> np.ndarray:
    """`best_columns` of (sums + each row's vector · each column's factors) × the scales of the row's group.

    The best cells' scores are left in `sums`. A product is at most that of the two lengths, so few are worked out.
    """
    (slots, factors, lengths), width = columns_side, sums.shape[1]
    best, values, most = np.empty((len(sums), n), np.int32), np.empty(n, np.float64), np.empty(width, np.float32)
    for row in range(len(sums)):
        columns, scores, vector, scale = best[row], sums[row], vectors[row], scales[groups[row]]
        squares, floor = 0.0, -np.inf
        for k in range(len(vector)):
            squares += np.float64(vector[k]) ** 2
        reach = np.float32(squares**0.5 * _ROUNDING)
        for column in range(width):  # A loop of its own can be vectorized.
            most[column] = (scores[column] + reach * lengths[column]) * scale[column]
        _empty_heap(values, columns, floor)
        for column in range(width):
            if most[column] > floor:
                product = np.float32(0)
                if slots[column] >= 0:
                    slot = np.uint32(slots[column])
                    for k in range(factors.shape[1]):
                        product += vector[k] * factors[slot, k]
                scores[column] = (scores[column] + product) * scale[column]
                if scores[column] > floor:
                    _replace_worst(values, columns, n, np.float64(scores[column]), column)
                    floor = values[0]
        _sort_heap(values, columns)
    return best


@compiled
def best_of_product(left: Csr, right: Csr, width: int, users: np.ndarray, barred: Csr, n: int) -> Csr:
    """The `n` largest positive cells in each row of left @ right, without the row's user or their row of `barred`."""
    starts, places = np.empty(len(users) + 1, np.int32), np.empty(len(users) * n, np.int32)
    kept, totals = np.empty(len(users) * n, np.float32), np.zeros(width, np.float32)
    values, columns, reached, filled = np.empty(n, np.float64), np.empty(n, np.int32), np.empty(width + 1, np.int32), 0
    for row in range(len(users)):
        starts[row], count = filled, 0
        for place in range(left[0][row], left[0][row + 1]):
            inner, weight = left[1][place], left[2][place]
            for cell in range(right[0][inner], right[0][inner + 1]):
                column, more = right[1][cell], weight * right[2][cell]
                reached[count] = column
                count += (totals[column] == 0) & (more > 0)
                totals[column] += more
        totals[users[row]] = 0
        for cell in range(barred[0][users[row]], barred[0][users[row] + 1]):
            totals[barred[1][cell]] = 0
        _empty_heap(values, columns, 0.0)
        for at in range(count):
            column, value = reached[at], np.float64(totals[reached[at]])
            if _beats(value, column, values[0], columns[0]):
                _replace_worst(values, columns, n, value, np.int64(column))
            totals[column] = 0
        for at in range(n):
            if columns[at] >= 0:
                places[filled], kept[filled] = columns[at], values[at]
                filled += 1
    starts[len(users)] = filled
    return starts, places[:filled], kept[:filled]


@compiled
def best_cells(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, n: int) -> np.ndarray:
    """A mask of the `n` largest positive cells in each row of a CSR array. A tie goes to the lower column."""
    keep, best, places = values > 0, np.empty(n, np.float64), np.empty(n, np.int32)
    for row in range(len(starts) - 1):
        _empty_heap(best, places, 0.0)
        for cell in range(starts[row], starts[row + 1]):
            if _beats(values[cell], columns[cell], best[0], places[0]):
                _replace_worst(best, places, n, np.float64(values[cell]), np.int64(columns[cell]))
        for cell in range(starts[row], starts[row + 1]):
            keep[cell] &= not _beats(best[0], places[0], values[cell], columns[cell])
    return keep
