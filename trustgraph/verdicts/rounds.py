"""One round of working out who has a say: from credibility to standing, admission and voices, and on to disputes."""

from dataclasses import dataclass, replace

import numpy as np

from trustgraph.compute.growing import RowStore, longer, union, unlike
from trustgraph.core.dates import DAY
from trustgraph.verdicts import admission
from trustgraph.verdicts.admission import Admitted, Roles
from trustgraph.verdicts.record import Record, Said
from trustgraph.verdicts.testimony import recency
from trustgraph.verdicts.voices import SharedBudget, Spending, Voices

STOP = 0.15
# At this share of opposition, credibility is gone.
DISCREDITED = 0.3
BENEFIT_OF_DOUBT = 2.0
_HALF_LIFE = 90 * DAY


@dataclass(frozen=True, eq=False)
class Restatement:
    """From one record to the next: the `speakers` whose statements may differ, and the `targets` of those that do.

    Only the users `with_roles` may have other `roles` now.
    """

    before: Record
    record: Record
    speakers: np.ndarray
    targets: np.ndarray
    roles: Roles
    with_roles: np.ndarray


@dataclass(frozen=True, eq=False)
class Round:
    """All that follows from one credibility. `arriving` is what each user gets from the `standing` of the others.

    A full pass cuts its walks short, so only the share that came `in_time` for it counts as standing.
    """

    standing: np.ndarray
    arriving: np.ndarray
    in_time: np.ndarray
    established: Admitted
    introducers: Admitted
    voices: Voices
    objections: SharedBudget

    @property
    def credibility(self) -> np.ndarray:
        return self.voices.credibility

    def disputes(self, about: RowStore, present: float) -> np.ndarray:
        """For each row. The largest objector is left out, so that nobody can take another's say alone."""
        from trustgraph.compute.kernels import run
        from trustgraph.verdicts.voices_kernel import disputes

        spans, speakers, trusts, force, _, time, verified = about.arrays[:7]
        forces = [force, force * recency(time, present, _HALF_LIFE)] if present > -np.inf else [force]
        known = self.voices.arrays, self.objections.arrays, spans, trusts
        return np.max([run(disputes, *known, (speakers, f, time, verified), BENEFIT_OF_DOUBT) for f in forces], axis=0)

    def after(self, news: Restatement, credibility: np.ndarray) -> "Round":
        """The round for the new record and this credibility, at the cost of what they change."""
        record, credited = news.record, unlike(credibility, self.credibility)
        standing, arriving, moved = self._pushed(news, credibility, union(news.speakers, credited))

        users = union(credited, news.with_roles)
        terms = admission.for_establishing(news.roles.among(users), credibility[users])
        established = self.established.after(record, news.targets, users, terms)
        users = union(users, unlike(established.members, self.established.members))

        asked, quorum = union(users, moved), self.introducers.needed
        amounts = credibility[asked], standing[asked], established.members[asked]
        terms = admission.for_introducing(news.roles.among(asked), *amounts, quorum)
        introducers = self.introducers.after(record, news.targets, asked, terms)
        turned = unlike(introducers.members, self.introducers.members)

        users = union(users, turned, record.trusted_by(turned), news.targets)
        members = introducers.members, news.roles.is_vetted, established.members
        voices = self.voices.after(users, record.trusters(users), credibility, *members)

        users = union(news.speakers, voices.unlike(self.voices))
        refunded, spent = (objecting(some.objections(users)) for some in (news.before, record))
        objections = self.objections.after(self.voices, refunded, voices, spent)
        return Round(standing, arriving, self.in_time, established, introducers, voices, objections)

    def reweighed(self, earlier: "Round", record: Record) -> np.ndarray:
        """Those about whom the same statements may count for another amount than in an earlier version."""
        revoiced = self.voices.unlike(earlier.voices)
        strained = self.borrowers(self.objections.strained_unlike(earlier.objections), record)
        return union(record.trusted_by(revoiced), record.distrusted_by(union(revoiced, strained)))

    def borrowers(self, seats: np.ndarray, record: Record) -> np.ndarray:
        trusted = union(record.trusted_by(self.voices.seated[seats]))
        return trusted[self.voices.loans.counts(trusted) > 0]

    def padded(self, size: int, roles: Roles) -> "Round":
        """With more users, whom nothing touches."""
        none, one, zero = np.zeros(1, bool), np.ones(1), np.zeros(1)
        roles = roles._replace(is_anchor=none, is_vetted=none, is_kept=none)
        blank = admission.for_introducing(roles, one, zero, none, self.introducers.needed)
        return replace(
            self,
            standing=longer(self.standing, size),
            arriving=longer(self.arriving, size),
            in_time=longer(self.in_time, size, 1),
            established=self.established.padded(size, admission.for_establishing(roles, one)),
            introducers=self.introducers.padded(size, blank),
            voices=self.voices.padded(size),
        )

    def _pushed(
        self, news: Restatement, credibility: np.ndarray, givers: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Standing, what is arriving, and who may have moved."""
        from trustgraph.compute.kernels import run
        from trustgraph.verdicts.following_kernel import push

        if not len(givers := givers[self.standing[givers] > 0]):
            return self.standing, self.arriving, givers
        standing, arriving, reached = self.standing.copy(), self.arriving.copy(), []
        for record, heeded, sign in ((news.before, self.credibility, -1), (news.record, credibility, 1)):
            giver, target, share = record.trust.take(givers, 2)
            np.add.at(arriving, target, sign * (1 - STOP) * standing[giver] * heeded[giver] * share)
            reached.append(target)
        users = credibility, standing, arriving, self.in_time
        return standing, arriving, run(push, news.record.trust.arrays[:3], 1 - STOP, users, union(*reached))


def credibility_for(dispute: np.ndarray) -> np.ndarray:
    return np.maximum(1 - (dispute / DISCREDITED) ** 2, 0)


def objecting(said: Said) -> Spending:
    return Spending(said.speaker, said.force, said.time)


def vouching(said: Said) -> Spending:
    cells = np.flatnonzero(said.earning)
    return Spending(said.speaker[cells], said.earning[cells], said.time[cells])
