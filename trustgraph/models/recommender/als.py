"""Alternating least squares, and the factors that rank items."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import with_values
from trustgraph.compute.threads import spans, threaded

_ROWS_PER_CHUNK = _ROWS_PER_PRODUCT = 8192
STEPS = 3


def solve(
    cells: csr_array,
    other: np.ndarray,
    factors: np.ndarray,
    diagonal: np.ndarray,
    *,
    weight: float | np.ndarray = 1.0,
    anchor: np.ndarray | None = None,
    prior: np.ndarray | None = None,
    steps: int = STEPS,
) -> None:
    """Update `factors` in place, with the values of `cells` as targets. `als_kernel.solve_rows` has the system."""
    from trustgraph.compute.kernels import run
    from trustgraph.models.recommender.als_kernel import solve_rows

    assert cells.shape == (len(factors), len(other)) and factors.shape[1] == other.shape[1] == len(diagonal)
    sample = cells.indices[:: max(1, cells.nnz // 2048)]
    arguments = (
        cells.indptr.astype(np.int64),
        cells.indices.astype(np.int32, copy=False),
        single(cells.data),
        np.full(cells.nnz, weight, np.float32),
        other,
        single(np.square(other[sample]).sum(axis=0) / max(1, len(sample))),
        single(diagonal),
        single(np.empty(0) if anchor is None else anchor),
        single(np.empty((0, 0)) if prior is None else prior),
        factors,
        steps,
    )
    _by_chunk(lambda rows: run(solve_rows, *arguments, rows.start, rows.stop), len(factors), _ROWS_PER_CHUNK)


def solve_heard(
    cells: csr_array, voice: np.ndarray, other: np.ndarray, factors: np.ndarray, ridge: float, steps: int = STEPS
) -> None:
    """`solve` for a ridge regression, in which each cell counts by its voice."""
    heard = with_values(cells, cells.data * voice, np.float32)
    solve(heard, other, factors, np.full(other.shape[1], ridge), weight=voice, steps=steps)


def _by_chunk(work: Callable[[slice], Any], rows: int, size: int = _ROWS_PER_PRODUCT) -> list[Any]:
    return list(threaded(work, [slice(*span) for span in spans(rows, size)]))


def _turned(factors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    turned = np.empty_like(factors)
    _by_chunk(lambda rows: np.matmul(factors[rows], axes, out=turned[rows]), len(factors))
    return turned


def single(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, dtype=np.float32)


def random_factors(rows: int, size: int, rng: np.random.Generator) -> np.ndarray:
    return (rng.random((rows, size), dtype=np.float32) - np.float32(0.5)) * np.float32(0.2)


def fit_list_factors(
    liking: csr_array,
    praise: csr_array,
    users: np.ndarray,
    items: np.ndarray,
    confidence: float,
    ridge: float,
    sweeps: int,
) -> tuple[np.ndarray, np.ndarray]:
    """User and item factors, from the starting `users` and `items`, that minimise

        Σ_seen (1 + confidence) (liking − x·y)² + Σ_unseen (x·y)² + ridge (|X|² + |Y|²).

    That is the users' side. For an item, only `praise` is seen: a cell has the target 1, and counts by its value.

    The unseen cells enter each solve as the other side's Gram matrix. Turning both sides to that matrix's axes
    changes no x·y and makes it diagonal, so a step costs k for each seen cell, and never k² for each row.
    """
    by_user = csr_array(liking * (1 + confidence), dtype=np.float32)
    by_item = csr_array(praise.T.tocsr(), dtype=np.float32)
    heard, by_item = by_item.data * confidence, by_item * (1 + confidence)
    for _ in range(sweeps):
        users, items = _half_sweep(by_item, users, items, heard, ridge)
        items, users = _half_sweep(by_user, items, users, confidence, ridge)
    return users, items


def fold_list_factors(liking: csr_array, items: np.ndarray, confidence: float, ridge: float) -> np.ndarray:
    """The factors of users with these rows of liking. The items must lie on their Gram matrix's axes."""
    users = np.zeros((liking.shape[0], items.shape[1]), dtype=np.float32)
    spread = np.einsum("ik,ik->k", items, items)
    solve(liking * (1 + confidence), items, users, spread + ridge, weight=confidence, steps=items.shape[1] + STEPS)
    return users


def _half_sweep(
    cells: csr_array, fixed: np.ndarray, free: np.ndarray, confidence: float | np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    spread, axes = np.linalg.eigh(
        sum(_by_chunk(lambda rows: (fixed[rows].T @ fixed[rows]).astype(np.float64), len(fixed)))
    )
    fixed, free = _turned(fixed, single(axes)), _turned(free, single(axes))
    solve(cells, fixed, free, np.maximum(spread, 0) + ridge, weight=confidence)
    return fixed, free
