"""Sums of some users' rows: `voters @ ballots` for CSR arrays, without building the product."""

import numpy as np

from trustgraph.core.kernels import compiled

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]


@compiled
def _add_row(voters: Csr, row: int, ballots: Csr, totals: np.ndarray) -> None:
    (voter_starts, voter_of, weights), (starts, columns, values) = voters, ballots
    for place in range(voter_starts[row], voter_starts[row + 1]):
        voter, weight = voter_of[place], weights[place]
        for cell in range(starts[voter], starts[voter + 1]):
            totals[columns[cell]] += weight * values[cell]


@compiled
def add_votes(voters: Csr, ballots: Csr, totals: np.ndarray) -> None:
    """totals += voters @ ballots."""
    for row in range(len(totals)):
        _add_row(voters, row, ballots, totals[row])


@compiled
def votes_at(voters: Csr, ballots: Csr, width: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(voters @ ballots)[rows, columns]. Each run of equal rows is summed once."""
    votes, totals = np.empty(len(rows), np.float32), np.zeros(width, np.float32)
    first = 0
    for last in range(1, len(rows) + 1):
        if last == len(rows) or rows[last] != rows[first]:
            for pair in range(first, last):
                totals[columns[pair]] = 0
            _add_row(voters, rows[first], ballots, totals)
            for pair in range(first, last):
                votes[pair] = totals[columns[pair]]
            first = last
    return votes
