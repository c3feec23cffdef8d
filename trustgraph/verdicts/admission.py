"""Who is established, and who is an introducer. Both spread from the anchors, along the trust of those who are in."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.growing import longer, union, with_entries
from trustgraph.reports.calibration import FEW_ANCHORS, LEAST_QUORUM
from trustgraph.verdicts.record import Record

# So many established accounts establish another.
VOUCHERS = 2
# Without this floor, a few dozen small trusts would make introducers of a handful of fakes.
LEAST_STANDING = 0.25
CREDIBLE = 0.5
_LARGEST_QUORUM, _ENOUGH_INTRODUCERS = 8, 100


class Roles(NamedTuple):
    """Masks of some users or of all. The `kept` introducers need no quorum, so losing a few doesn't unravel the rest.

    `anchors` counts all of those, and `quorum` is the calibration's, if it holds.
    """

    is_anchor: np.ndarray
    is_vetted: np.ndarray
    is_kept: np.ndarray
    anchors: int
    quorum: int | None

    def among(self, users: np.ndarray) -> "Roles":
        return Roles(self.is_anchor[users], self.is_vetted[users], self.is_kept[users], self.anchors, self.quorum)

    def padded(self, size: int) -> "Roles":
        is_anchor, is_vetted, is_kept = (longer(mask, size) for mask in (self.is_anchor, self.is_vetted, self.is_kept))
        return Roles(is_anchor, is_vetted, is_kept, self.anchors, self.quorum)


class Terms(NamedTuple):
    """By user: who is in from the start, who may get in, and how many votes each has once in."""

    seeds: np.ndarray
    eligible: np.ndarray
    votes: np.ndarray


@dataclass(frozen=True, eq=False)
class Admitted:
    """The `members` have the `needed` votes, from members of an earlier `wave`."""

    terms: Terms
    needed: int
    wave: np.ndarray
    members: np.ndarray

    @classmethod
    def of(cls, trust: csr_array, terms: Terms, needed: int) -> "Admitted":
        from trustgraph.compute.kernels import run
        from trustgraph.verdicts.voices_kernel import spread

        wave = run(spread, trust.indptr.astype(np.int64), trust.indices.astype(np.int32, copy=False), *terms, needed)
        return cls(terms, needed, wave, wave > 0)

    def after(self, record: Record, trusted: np.ndarray, users: np.ndarray, theirs: Terms) -> "Admitted":
        """The `trusted` may have gained or lost trust, and the `users` have these terms now."""
        from trustgraph.compute.kernels import run
        from trustgraph.verdicts.following_kernel import misplaced, spread_again

        differ = [old[users] != new for old, new in zip(self.terms, theirs, strict=True)]
        doubted = union(trusted, users[differ[0] | differ[1]], record.trusted_by(users[differ[2]]))
        terms = Terms(*(with_entries(old, users, new) for old, new in zip(self.terms, theirs, strict=True)))
        rules = record.about.arrays[:3], tuple(terms), self.needed
        if not (len(doubted) and (wrong := run(misplaced, *rules, self.wave, doubted)).any()):
            return replace(self, terms=terms)
        run(spread_again, record.trust.arrays[:3], *rules, wave := self.wave.copy(), doubted[wrong])
        return Admitted(terms, self.needed, wave, wave > 0)

    def padded(self, size: int, blank: Terms) -> "Admitted":
        terms = Terms(*(longer(values, size, fill[0]) for values, fill in zip(self.terms, blank, strict=True)))
        return Admitted(terms, self.needed, longer(self.wave, size), longer(self.members, size))


def for_establishing(roles: Roles, credibility: np.ndarray) -> Terms:
    votes = _votes(roles, credibility >= CREDIBLE, VOUCHERS)
    return Terms(roles.is_anchor | roles.is_vetted, np.ones(len(votes), bool), votes)


def for_introducing(
    roles: Roles, credibility: np.ndarray, standing: np.ndarray, established: np.ndarray, needed: int
) -> Terms:
    eligible = roles.is_anchor | ((credibility >= CREDIBLE) & (standing >= LEAST_STANDING) & established)
    seeds = roles.is_anchor | (roles.is_kept & eligible & bool(roles.quorum))
    # Else one fake who has earned a quorum would help the next in. A small community must go on growing, though.
    may_vote = seeds if roles.quorum and roles.quorum > LEAST_QUORUM else eligible
    return Terms(seeds, eligible, _votes(roles, may_vote, needed))


def introducers(
    trust: csr_array, roles: Roles, credibility: np.ndarray, standing: np.ndarray, established: np.ndarray
) -> Admitted:
    """With no quorum given, it is the largest at which the anchors alone bring in enough. Fakes can't lower that."""
    for needed in [roles.quorum] if roles.quorum else range(_LARGEST_QUORUM, LEAST_QUORUM - 1, -1):
        admitted = Admitted.of(trust, for_introducing(roles, credibility, standing, established, needed), needed)
        if admitted.members.sum() >= _ENOUGH_INTRODUCERS:
            break
    return admitted


def spread_from(trust: csr_array, seeds: np.ndarray, needed: int) -> np.ndarray:
    """The seeds, and in turn all whom so many of those who are in trust."""
    anyone = np.ones(len(seeds), bool)
    return Admitted.of(trust, Terms(seeds, anyone, anyone.astype(np.int16)), needed).members


def _votes(roles: Roles, may_vote: np.ndarray, needed: int) -> np.ndarray:
    return np.where(roles.is_anchor & (roles.anchors < FEW_ANCHORS), np.int16(needed), may_vote)
