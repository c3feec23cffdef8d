"""Introducers have a voice each, and lend a part of it to each established account that they trust."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.growing import RowStore
from trustgraph.compute.sparse import cells_of_rows, csr_from, row_cells
from trustgraph.core.dates import DAY
from trustgraph.verdicts.testimony import BUDGET_SPAN

LOAN = 1 / 3
# The least voice of a speaker on a pair that has a verified dealing.
VERIFIED = 0.1
# One introducer's borrowers share these budgets, besides each one's own.
SHARED_OBJECTIONS, SHARED_VOUCHES = 5, 20
MONTH, LAST_MONTH, UNDATED_MONTH = 30 * DAY, 2400.0, -100.0


class VoiceArrays(NamedTuple):
    """For kernels. The first five are by user. A user's span of `lenders` has seats, and `seated` the user in each."""

    credibility: np.ndarray
    has_own_voice: np.ndarray
    seat: np.ndarray
    first_lender: np.ndarray
    lenders_end: np.ndarray
    lenders: np.ndarray
    seated: np.ndarray


BY_USER = VoiceArrays._fields[:5]


class Voices:
    """Each introducer has a *seat*, from 1 up. `lenders` is users × seats."""

    def __init__(
        self,
        trust: csr_array,
        credibility: np.ndarray,
        is_introducer: np.ndarray,
        is_vetted: np.ndarray,
        established: np.ndarray,
    ) -> None:
        has_own_voice, self.seated = is_introducer | is_vetted, np.append(-1, np.flatnonzero(is_introducer))
        cells, seats = cells_of_rows(trust.indptr, self.seated)
        lent = (established & ~has_own_voice & (credibility > 0))[trusted := trust.indices[cells]]
        shape = len(credibility), len(self.seated)
        self.lenders = csr_from(trusted[lent], seats[lent], np.full(lent.sum(), LOAN), shape)
        starts = self.lenders.indptr.astype(np.uint32)
        self.say = np.where(has_own_voice, 1, np.minimum(np.diff(starts) * LOAN, 1)) * credibility
        self.arrays = VoiceArrays(
            credibility,
            has_own_voice,
            seat=np.cumsum(is_introducer, dtype=np.uint32) * is_introducer,
            first_lender=starts[:-1],
            lenders_end=starts[1:],
            lenders=self.lenders.indices.astype(np.uint32),
            seated=self.seated,
        )

    def lenders_of(self, user: int) -> np.ndarray:
        return self.seated[row_cells(self.lenders, user)[0]]


@dataclass(frozen=True, eq=False)
class SharedBudget:
    """What each seat's borrowers have `spent` in each of the `months` and around it. The last stands for all later."""

    size: float
    months: np.ndarray
    spent: RowStore

    @classmethod
    def of(
        cls, size: float, voices: Voices, speakers: np.ndarray, force: np.ndarray, time: np.ndarray
    ) -> "SharedBudget":
        borrowed = np.flatnonzero(np.diff(voices.lenders.indptr)[speakers])
        speakers, when = speakers[borrowed], _month(time[borrowed])
        months = np.append(np.unique(when), np.inf)
        amounts, shape = force[borrowed] * voices.arrays.credibility[speakers], (len(voices.say), len(months))
        by_month = (voices.lenders.T @ csr_from(speakers, np.searchsorted(months, when), amounts, shape)).toarray()
        spent = by_month @ _are_near(months)
        return cls(float(size), months, RowStore.of(np.arange(len(spent) + 1) * len(months), spent.ravel()))

    @property
    def arrays(self) -> tuple[Any, ...]:
        return self.size, self.months, *self.spent.arrays

    def after(self, voices: Voices, speakers: np.ndarray, force: np.ndarray, time: np.ndarray) -> "SharedBudget":
        """With more statements, at the cost of their speakers' lenders alone. What they replace isn't refunded."""
        loans, statement = cells_of_rows(voices.lenders.indptr, np.where(speakers < len(voices.say), speakers, -1))
        if not len(loans):
            return self
        seats, row = np.unique(voices.lenders.indices[loans], return_inverse=True)
        more, columns = np.zeros((len(seats), len(self.months))), np.searchsorted(self.months, _month(time[statement]))
        np.add.at(more, (row, columns), LOAN * force[statement] * voices.arrays.credibility[speakers[statement]])
        spent = self.spent.arrays[1][self.spent.cells(seats)[0]] + (more @ _are_near(self.months)).ravel()
        counts = np.full(len(seats), len(self.months))
        return replace(self, spent=self.spent.replaced(len(voices.seated), seats, counts, spent))


def _month(time: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(time), np.clip(np.floor(time / MONTH), 0, LAST_MONTH), UNDATED_MONTH)


def _are_near(months: np.ndarray) -> np.ndarray:
    reach = BUDGET_SPAN / MONTH
    return (months[:, None] <= months + reach) & (months <= months[:, None] + reach)
