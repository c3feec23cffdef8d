"""The statements in force, by speaker and by target, in rows that can be replaced."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.growing import RowStore, cells_by_row, union
from trustgraph.compute.sparse import pair_keys, row_of_cells
from trustgraph.verdicts.testimony import LATELY, Testimony, earning, recency


class Said(NamedTuple):
    """Statements of one sign, ordered by speaker. Only trust has a `share`, and a force with which it is `earning`."""

    speaker: np.ndarray
    target: np.ndarray
    share: np.ndarray
    force: np.ndarray
    time: np.ndarray
    verified: np.ndarray
    earning: np.ndarray

    def with_earning(self, say: np.ndarray, is_introducer: np.ndarray) -> "Said":
        """An introducer has no `trust` to earn, so a vouch for one costs nothing."""
        counted = ((say[self.speaker] > 0) | self.verified) & ~is_introducer[self.target]
        return self._replace(earning=earning(self.speaker, self.force, self.time, counted))

    def at(self, cells: np.ndarray) -> "Said":
        return Said(*(column[cells] for column in self))


def said_in(testimony: Testimony, trust_shares: csr_array) -> tuple[Said, Said]:
    """Trust, which earns nothing yet, and distrust."""
    graph, praise = testimony.graph, testimony.graph.trust.nnz

    def side(cells: slice, targets: np.ndarray, shares: np.ndarray) -> Said:
        columns = testimony.force[cells], testimony.time[cells], testimony.verified[cells]
        return Said(
            testimony.speaker[cells], targets.astype(np.int32, copy=False), shares, *columns, np.zeros(len(shares))
        )

    return (
        side(slice(praise), graph.trust.indices, trust_shares.data),
        side(slice(praise, None), graph.distrust.indices, np.zeros(graph.distrust.nnz)),
    )


@dataclass(frozen=True, eq=False)
class Record:
    """`trust` and `distrust` go by speaker, with the columns of `Said`. `foes` also has the objections that are struck.

    `about` goes by target, trust first. It has the columns of `Testimony.by_target`, and then what each is earning.
    """

    trust: RowStore
    distrust: RowStore
    foes: RowStore
    about: RowStore
    present: float

    @classmethod
    def of(cls, testimony: Testimony, trust: Said, distrust: Said) -> "Record":
        graph, earned = testimony.graph, np.append(trust.earning, distrust.earning)[testimony.in_order_of_targets]
        sides = RowStore.of(graph.trust.indptr, *trust[1:]), RowStore.of(graph.distrust.indptr, *distrust[1:])
        about = RowStore(*testimony.by_target.arrays, earned)
        return cls(*sides, RowStore.pattern_of(graph.foes), about, testimony.present)

    def padded(self, size: int) -> "Record":
        trust, distrust, foes, about = (
            rows.padded(size) for rows in (self.trust, self.distrust, self.foes, self.about)
        )
        return Record(trust, distrust, foes, about, self.present)

    def vouches(self, speakers: np.ndarray) -> Said:
        return Said(*self.trust.take(speakers))

    def objections(self, speakers: np.ndarray) -> Said:
        return Said(*self.distrust.take(speakers))

    def trusted_by(self, speakers: np.ndarray) -> np.ndarray:
        return self.trust.take(speakers, 1)[1]

    def distrusted_by(self, speakers: np.ndarray) -> np.ndarray:
        return self.distrust.take(speakers, 1)[1]

    def trusters(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The target and the speaker of each vouch for these."""
        target, speaker, trusts = self.about.take(targets, 2)
        return target[trusts], speaker[trusts]

    def with_objectors(self, targets: np.ndarray) -> np.ndarray:
        """Those among these who have two or more."""
        spans, _, trusts = self.about.arrays[:3]
        targets = targets[spans[targets, 1] > spans[targets, 0] + 1]
        return targets[~trusts[spans[targets, 1] - 2]]

    def with_foes(self, speakers: np.ndarray, places: np.ndarray, testimony: Testimony) -> "Record":
        """As in a testimony of just these ascending speakers, whose users have these places here."""
        foes = testimony.graph.foes
        pairs = np.sort(pair_keys(places[row_of_cells(foes)], places[foes.indices]))
        if np.array_equal(pairs, pair_keys(*self.foes.take(speakers))):
            return self
        return replace(self, foes=self.foes.replaced(speakers, cells_by_row(speakers, pairs >> 32), pairs % 2**32))

    def restated(self, speakers: np.ndarray, trust: Said, distrust: Said) -> "Record":
        """These ascending speakers now say just this."""
        sides, targets = [], []
        for rows, new in ((self.trust, trust), (self.distrust, distrust)):
            old = Said(*rows.take(speakers))
            targets.append(_targets_changed(old, new))
            is_same = not len(targets[-1]) and np.array_equal(old.share, new.share)
            sides.append(rows if is_same else rows.replaced(speakers, cells_by_row(speakers, new.speaker), *new[1:]))
        about = self._about(union(*targets), speakers, Said(*map(np.append, trust, distrust)), len(trust.speaker))
        return replace(self, trust=sides[0], distrust=sides[1], about=about)

    def _about(self, targets: np.ndarray, speakers: np.ndarray, said: Said, praise: int) -> RowStore:
        if not len(targets):
            return self.about
        old, cells = self.about.take(targets), np.flatnonzero(np.isin(said.target, targets))
        said, stays = said.at(cells), ~np.isin(old[1], speakers)
        times = recency(said.time, self.present, LATELY), np.fmax(said.time, -np.inf)
        new = said.target, said.speaker, cells < praise, said.force, *times, said.verified, said.earning
        target, speaker, trusts, *others = (np.append(some[stays], more) for some, more in zip(old, new, strict=True))
        order = np.argsort(pair_keys(2 * target + ~trusts, speaker), kind="stable")
        columns = (column[order] for column in (speaker, trusts, *others))
        return self.about.replaced(targets, cells_by_row(targets, target), *columns)


def _targets_changed(old: Said, new: Said) -> np.ndarray:
    keys = (pair_keys(said.speaker, said.target) for said in (old, new))
    _, was, stays = np.intersect1d(*keys, assume_unique=True, return_indices=True)  # type: ignore[call-overload]
    same = np.fmax(old.time[was], -np.inf) == np.fmax(new.time[stays], -np.inf)
    for name in ("force", "verified", "earning"):
        same &= getattr(old, name)[was] == getattr(new, name)[stays]
    return np.append(np.delete(old.target, was[same]), np.delete(new.target, stays[same]))
