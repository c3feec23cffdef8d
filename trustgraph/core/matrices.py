"""The sparse matrices that models learn from."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from trustgraph.core.ids import IdIndex
from trustgraph.core.settings import InferenceSettings


@dataclass(frozen=True, eq=False, repr=False)
class Matrices:
    """A graph as float64 CSR arrays, on one index of users and one of items, both sorted by id.

    `ratings` and `events` are users × items. A stored 0 in `ratings` is a rating, so go by the stored cells and
    never by `!= 0`. `trust`, `inferred` and `distrust` are users × users, with positive weights and no diagonal.
    `settings` says how `inferred` was made, and is None where no inference has run.
    """

    users: IdIndex
    items: IdIndex
    ratings: csr_array
    events: csr_array
    trust: csr_array
    inferred: csr_array
    distrust: csr_array
    settings: InferenceSettings | None = None

    def __repr__(self) -> str:
        cells = (f"{getattr(self, name).nnz:,} {name}" for name in ("ratings", "events", "trust", "inferred", "distrust"))
        return f"Matrices({len(self.users):,} users, {len(self.items):,} items, {', '.join(cells)})"
