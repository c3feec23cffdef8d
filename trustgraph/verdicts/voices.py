"""Introducers have a voice each, and lend a part of it to each established account that they trust."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.growing import NONE, RowStore, cells_by_row, longer, union, unlike, with_entries
from trustgraph.compute.sparse import cells_of_rows, csr_from, pair_keys
from trustgraph.core.dates import DAY
from trustgraph.verdicts.testimony import BUDGET_SPAN

LOAN = 1 / 3
# The least voice of a speaker on a pair that has a verified dealing.
VERIFIED = 0.1
# One introducer's borrowers share these budgets, besides each one's own.
SHARED_OBJECTIONS, SHARED_VOUCHES = 5, 20
MONTH, LAST_MONTH, UNDATED_MONTH = 30 * DAY, 2400.0, -100.0


class VoiceArrays(NamedTuple):
    """For kernels. The first four are by user. A user's span of `lenders` has seats, and `seated` the user in each."""

    credibility: np.ndarray
    has_own_voice: np.ndarray
    seat: np.ndarray
    spans: np.ndarray
    lenders: np.ndarray
    seated: np.ndarray


class Spending(NamedTuple):
    """Statements that draw on budgets."""

    speaker: np.ndarray
    force: np.ndarray
    time: np.ndarray


@dataclass(frozen=True, eq=False)
class Voices:
    """Each introducer has a *seat*, from 1 up, and `seated` has the user in each. `loans` has each user's lenders."""

    credibility: np.ndarray
    has_own_voice: np.ndarray
    seat: np.ndarray
    seated: np.ndarray
    loans: RowStore
    say: np.ndarray

    @classmethod
    def of(
        cls,
        trust: csr_array,
        credibility: np.ndarray,
        is_introducer: np.ndarray,
        is_vetted: np.ndarray,
        established: np.ndarray,
    ) -> "Voices":
        has_own_voice, seated = is_introducer | is_vetted, np.append(-1, np.flatnonzero(is_introducer))
        cells, seats = cells_of_rows(trust.indptr, seated)
        lent = _may_borrow(established, has_own_voice, credibility)[trusted := trust.indices[cells]]
        lenders = csr_from(trusted[lent], seats[lent], np.ones(lent.sum()), (len(credibility), len(seated)))
        seat = np.cumsum(is_introducer, dtype=np.uint32) * is_introducer
        loans = RowStore.of(lenders.indptr, lenders.indices.astype(np.uint32))
        say = _say(has_own_voice, np.diff(lenders.indptr), credibility)
        return cls(credibility, has_own_voice, seat, seated, loans, say)

    def after(
        self,
        users: np.ndarray,
        vouches: tuple[np.ndarray, np.ndarray],
        credibility: np.ndarray,
        is_introducer: np.ndarray,
        is_vetted: np.ndarray,
        established: np.ndarray,
    ) -> "Voices":
        """With the voices of these ascending users shared out again. `vouches` has them, and those who trust them."""
        has_own_voice = with_entries(self.has_own_voice, users, is_introducer[users] | is_vetted[users])
        coming, seats = users[is_introducer[users] & (self.seat[users] == 0)], self.seat[users] * is_introducer[users]
        seats[np.searchsorted(users, coming)] = len(self.seated) + np.arange(len(coming))
        seat, (trusted, truster) = with_entries(self.seat, users, seats), vouches
        lent = is_introducer[truster] & _may_borrow(established[trusted], has_own_voice[trusted], credibility[trusted])
        new, loans = np.sort(pair_keys(trusted[lent], seat[truster[lent]])), self.loans
        if len(changed := union(np.setxor1d(new, pair_keys(*loans.take(users)), assume_unique=True) >> 32)):
            new = new[np.isin(new >> 32, changed)]
            loans = loans.replaced(changed, cells_by_row(changed, new >> 32), new % 2**32)
        say = with_entries(self.say, users, _say(has_own_voice[users], loans.counts(users), credibility[users]))
        return Voices(credibility, has_own_voice, seat, np.append(self.seated, coming), loans, say)

    def padded(self, size: int) -> "Voices":
        own, seat, say = (longer(values, size) for values in (self.has_own_voice, self.seat, self.say))
        return Voices(longer(self.credibility, size, 1), own, seat, self.seated, self.loans.padded(size), say)

    def unlike(self, earlier: "Voices") -> np.ndarray:
        """The users whose voice may differ."""
        names = "credibility", "has_own_voice", "seat"
        return union(self.loans.unlike(earlier.loans), *(unlike(vars(self)[n], vars(earlier)[n]) for n in names))

    @property
    def arrays(self) -> VoiceArrays:
        spans, lenders = self.loans.arrays
        return VoiceArrays(self.credibility, self.has_own_voice, self.seat, spans, lenders, self.seated)

    @cached_property
    def lenders(self) -> csr_array:
        """Users × seats."""
        return self.lenders_among(np.arange(len(self.say)))

    def lenders_among(self, users: np.ndarray) -> csr_array:
        seats, starts = self.loans.take(users)[1], np.append(0, np.cumsum(self.loans.counts(users)))
        cells = np.full(len(seats), LOAN), seats.astype(np.int32), starts.astype(np.int32)
        return csr_array(cells, shape=(len(users), len(self.seated)))

    def lenders_of(self, user: int) -> np.ndarray:
        return self.seated[self.loans.take(np.array([user]))[1]]


def _may_borrow(established: np.ndarray, has_own_voice: np.ndarray, credibility: np.ndarray) -> np.ndarray:
    return established & ~has_own_voice & (credibility > 0)


def _say(has_own_voice: np.ndarray, lenders: np.ndarray, credibility: np.ndarray) -> np.ndarray:
    return np.where(has_own_voice, 1, np.minimum(lenders * LOAN, 1)) * credibility


@dataclass(frozen=True, eq=False)
class SharedBudget:
    """What each seat's borrowers have `spent` around each of the `months`, and in it. The last month is endless."""

    size: float
    months: np.ndarray
    spent: RowStore

    @classmethod
    def of(cls, size: float, voices: Voices, said: Spending) -> "SharedBudget":
        said = _borrowed(voices, said)
        months = np.append(np.unique(_month(said.time)), np.inf)
        return cls._with(size, months, _by_month(voices, said, months, len(voices.seated)).toarray())

    @classmethod
    def _with(cls, size: float, months: np.ndarray, by_month: np.ndarray) -> "SharedBudget":
        starts = np.arange(len(by_month) + 1) * len(months)
        return cls(float(size), months, RowStore.of(starts, (by_month @ _are_near(months)).ravel(), by_month.ravel()))

    @property
    def arrays(self) -> tuple[Any, ...]:
        return self.size, self.months, *self.spent.arrays[:2]

    def after(self, old_voices: Voices, refunded: Spending, voices: Voices, said: Spending) -> "SharedBudget":
        """At the cost of these speakers' lenders alone."""
        refunded, said, seats = _borrowed(old_voices, refunded), _borrowed(voices, said), len(voices.seated)
        if not (len(said.speaker) or len(refunded.speaker)) and seats == len(self.spent):
            return self
        months, known = np.union1d(self.months, _month(said.time)), len(self.spent)
        more = _by_month(voices, said, months, seats) - _by_month(old_voices, refunded, months, seats)
        if len(months) > len(self.months):
            by_month = more.toarray()
            by_month[:known, np.searchsorted(months, self.months)] += self.rows(np.arange(known))[1]
            return self._with(self.size, months, by_month)
        if not len(rows := union(np.flatnonzero(np.diff(more.indptr)), np.arange(known, seats))):
            return self
        by_month = more[rows].toarray()
        by_month[rows < known] += self.rows(rows[rows < known])[1]
        cells = (by_month @ _are_near(months)).ravel(), by_month.ravel()
        return replace(self, spent=self.spent.replaced(rows, np.full(len(rows), len(months)), *cells, size=seats))

    def strained_unlike(self, earlier: "SharedBudget") -> np.ndarray:
        """The earlier seats whose borrowers can afford another share of what they say."""
        if self is earlier:
            return NONE
        seats, columns = np.arange(len(earlier.spent)), np.searchsorted(self.months, earlier.months)
        if len(self.months) == len(earlier.months) and len(self.spent) == len(seats):
            seats = self.spent.unlike(earlier.spent)
        now, then = (
            np.maximum(spent, self.size) for spent in (self.rows(seats)[0][:, columns], earlier.rows(seats)[0])
        )
        return seats[(abs(now - then) > 1e-9).any(axis=1)]

    def rows(self, seats: np.ndarray) -> list[np.ndarray]:
        """Seats × months, for each column of `spent`."""
        return [column.reshape(-1, len(self.months)) for column in self.spent.take(seats)[1:]]


def _borrowed(voices: Voices, said: Spending) -> Spending:
    cells = np.flatnonzero(voices.loans.counts(said.speaker))
    return Spending(*(column[cells] for column in said))


def _by_month(voices: Voices, said: Spending, months: np.ndarray, seats: int) -> csr_array:
    """Seats × months."""
    speakers = union(said.speaker)
    cells = np.searchsorted(speakers, said.speaker), np.searchsorted(months, _month(said.time))
    amounts = csr_from(*cells, said.force * voices.credibility[said.speaker], (len(speakers), len(months)))
    lenders = voices.lenders_among(speakers)
    lenders.resize((len(speakers), seats))
    return (lenders.T @ amounts).tocsr()


def _month(time: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(time), np.clip(np.floor(time / MONTH), 0, LAST_MONTH), UNDATED_MONTH)


def _are_near(months: np.ndarray) -> np.ndarray:
    reach = BUDGET_SPAN / MONTH
    return (months[:, None] <= months + reach) & (months <= months[:, None] + reach)
