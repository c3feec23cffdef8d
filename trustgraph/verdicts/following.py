"""A judge that follows changes of statements and roles at their own cost.

It takes the rounds of a full pass again, for just the users whom a change reaches. What the pass chose for want of a
calibration stays as it is: the anchors, the scale, the cap and the quorum. So does the present, within a limit.
"""

from dataclasses import dataclass, replace

import numpy as np

from trustgraph.compute.growing import RowStore, longer, union, unlike, with_entries
from trustgraph.core.dates import DAY
from trustgraph.inference.amended_flow import AmendedFlow
from trustgraph.inference.flow import Flow
from trustgraph.inference.graph import Amendment
from trustgraph.verdicts.admission import CREDIBLE, Roles
from trustgraph.verdicts.community import repute_of, tallies
from trustgraph.verdicts.evidence import Witnesses
from trustgraph.verdicts.judge import Judge, PairJudge, speaking
from trustgraph.verdicts.reach import heard_unlike
from trustgraph.verdicts.record import Record, Said, said_in
from trustgraph.verdicts.rounds import Restatement, Round, credibility_for, vouching
from trustgraph.verdicts.rules import are_silenced
from trustgraph.verdicts.testimony import Testimony, present_of

# In this time, a statement of late loses 0.3% of its weight.
_PRESENT_SLACK = DAY / 8


@dataclass(frozen=True, eq=False)
class Following:
    """A `judge`, with what it was worked out from. Every version stays as it is, and threads may share it.

    Its arrays may be longer than the graph: users whom nothing touches fill them up, so a new user copies nothing.
    `reputes` are those of the last two `rounds`, and `latest` is when each user last spoke.
    """

    judge: PairJudge
    rounds: tuple[Round, ...]
    roles: Roles
    reputes: tuple[np.ndarray, np.ndarray]
    latest: np.ndarray
    cap: float

    @classmethod
    def of(cls, judge: Judge) -> "Following":
        community, testimony, before = judge.community, judge.community.testimony, judge.community.rounds[-2]
        reputes = repute_of(community.is_vetted, before.standing, before.credibility), judge.witnesses.facts["repute"]
        return cls(judge, community.rounds, community.roles, reputes, testimony.latest, testimony.cap)

    def with_room(self, size: int) -> "Following":
        """For so many users. This is the one step that costs the whole graph, and it is needed only once in a while."""
        judge, witnesses = self.judge, self.judge.witnesses
        if isinstance(witnesses.flow, AmendedFlow) and size <= len(self.latest):
            return self
        size += size // 32
        roles = self.roles.padded(size)
        rounds, reputes = tuple(one.padded(size, roles) for one in self.rounds), self.reputes
        witnesses = replace(
            witnesses,
            record=witnesses.record.padded(size),
            round=rounds[-1],
            facts={name: longer(values, size) for name, values in witnesses.facts.items()},
            flow=AmendedFlow(witnesses.flow) if isinstance(witnesses.flow, Flow) else witnesses.flow,
        )
        judge = PairJudge(
            witnesses, judge.calibration, longer(judge.is_banned, size + 1), longer(judge.speaks, size + 1)
        )
        reputes = longer(reputes[0], size), witnesses.facts["repute"]
        return Following(judge, rounds, roles, reputes, longer(self.latest, size, -np.inf), self.cap)

    def after(self, before: Amendment, change: Amendment, by_rank: np.ndarray | None) -> "Following | None":
        """None if that takes a full pass. There must be room for the change, and no ban may end.

        `before` has what the same speakers said. They include all whose roles change, and all who trust somebody who
        is newly banned. `by_rank` is as for `AmendedFlow`.
        """
        judge, old, graph, places = self.judge, self.judge.witnesses, change.graph, change.places
        speakers, testimony = places[change.speakers], Testimony(graph.in_force, np.zeros(graph.size, bool), self.cap)

        def taken(values: np.ndarray, new: np.ndarray) -> np.ndarray:
            return with_entries(values, speakers, new[change.speakers])

        everyone, in_force = np.arange(graph.size), testimony.graph
        is_banned = taken(judge.is_banned, np.isin(everyone, graph.banned))
        if (is_banned[speakers] & self.roles.is_anchor[speakers]).any():
            return None
        roles = self.roles._replace(
            is_vetted=taken(self.roles.is_vetted, np.isin(everyone, in_force.vetted)),
            is_kept=taken(self.roles.is_kept, np.isin(everyone, in_force.introducers)),
        )
        trust, distrust = (_placed(said, places) for said in said_in(testimony, in_force.shares()))
        # By the last known voices, which mostly still hold.
        trust, speakers_in_order = _with_earning(trust, old.round), np.sort(speakers)
        record = old.record.restated(speakers_in_order, trust, distrust).with_foes(speakers_in_order, places, testimony)
        with_roles = union(unlike(roles.is_vetted, self.roles.is_vetted), unlike(roles.is_kept, self.roles.is_kept))
        news = Restatement(
            old.record, record, speakers_in_order, record.about.unlike(old.record.about), roles, with_roles
        )

        facts = old.facts | {"is_vetted": roles.is_vetted} | _tallied(old.facts, before, change)
        rounds, reputes, facts = self._settled(news, facts, is_banned)
        latest, first = taken(self.latest, testimony.latest), rounds[0]
        present = present_of(latest[first.voices.seated[1:]][first.introducers.members[first.voices.seated[1:]]])
        if present != record.present and abs(present - record.present) > _PRESENT_SLACK:
            return None
        assert isinstance(old.flow, AmendedFlow)
        witnesses = replace(_earning(old, news, rounds[-1]), facts=facts, flow=old.flow.amended(change, by_rank))
        judge = PairJudge(witnesses, judge.calibration, is_banned, taken(judge.speaks, speaking(graph)))
        return Following(judge, rounds, roles, reputes, latest, self.cap)

    def _settled(
        self, news: Restatement, facts: dict[str, np.ndarray], is_banned: np.ndarray
    ) -> tuple[tuple[Round, ...], tuple[np.ndarray, np.ndarray], dict[str, np.ndarray]]:
        """The new rounds, the reputes of the last two, and the facts with the last repute and the disputes."""
        old, record, witnesses = self.rounds, news.record, self.judge.witnesses
        banned, is_anchor, dispute = unlike(is_banned, self.judge.is_banned), news.roles.is_anchor, facts["dispute"]

        def credibility_of(number: int, users: np.ndarray, values: np.ndarray) -> np.ndarray:
            values = np.where(is_anchor[users], 1, values * ~is_banned[users])
            return with_entries(old[number].credibility, users, values)

        rounds = [old[0].after(news, credibility_of(0, banned, np.zeros(len(banned))))]
        for number in range(1, len(old) - 1):
            # Those whose objectors have just become too few are among the targets.
            users = union(record.with_objectors(rounds[-1].reweighed(old[number - 1], record)), news.targets, banned)
            shares = _disputes(rounds[-1], record, users)
            dispute = with_entries(dispute, users, shares) if number == len(old) - 2 else dispute
            credibility = _held(old[number].credibility[users], credibility_for(shares))
            rounds.append(old[number].after(news, credibility_of(number, users, credibility)))

        repute = _repute(self.reputes[0], rounds[-1], old[-2], news)
        then = replace(witnesses, round=old[-2], vouches=None, facts=witnesses.facts | {"repute": self.reputes[0]})
        now = replace(then, record=record, round=rounds[-1], facts=facts | {"repute": repute, "dispute": dispute})
        users = union(record.with_objectors(heard_unlike(now, then)), news.targets)
        users, credibility = union(users, unlike(now.round.credibility, then.round.credibility)), now.round.credibility
        silenced = are_silenced(now, doubted := record.with_objectors(users), self.judge.calibration)
        credibility = credibility[users] * ~np.isin(users, doubted[silenced])
        rounds.append(old[-1].after(news, credibility_of(-1, users, credibility)))
        reputes = repute, _repute(self.reputes[1], rounds[-1], old[-1], news)
        return tuple(rounds), reputes, now.facts | {"repute": reputes[1]}


def _placed(said: Said, places: np.ndarray) -> Said:
    said = said._replace(speaker=places[said.speaker], target=places[said.target])
    return said.at(np.argsort(said.speaker, kind="stable"))


def _with_earning(trust: Said, last: Round) -> Said:
    return trust.with_earning(last.voices.say, last.introducers.members)


def _tallied(facts: dict[str, np.ndarray], before: Amendment, change: Amendment) -> dict[str, np.ndarray]:
    users, counted = union(before.places, change.places), {}
    old, new = (tallies(some.graph, some.graph.in_force) for some in (before, change))
    for name in new:
        counts = facts[name][users]
        counts[np.searchsorted(users, before.places)] -= old[name]
        counts[np.searchsorted(users, change.places)] += new[name]
        counted[name] = with_entries(facts[name], users, counts)
    return counted


def _disputes(last: Round, record: Record, users: np.ndarray) -> np.ndarray:
    shares, disputed = np.zeros(len(users)), record.with_objectors(users)
    if len(disputed):
        about = RowStore.of(np.append(0, np.cumsum(record.about.counts(disputed))), *record.about.take(disputed, 6)[1:])
        shares[np.searchsorted(users, disputed)] = last.disputes(about, record.present)
    return shares


def _held(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A credibility that has hardly moved stays, unless it has reached or left a value at which rules turn."""
    from trustgraph.verdicts.following_kernel import SLACK

    stays = (abs(new - old) < SLACK * old) & (np.maximum(old, new) < 1) & ((old >= CREDIBLE) == (new >= CREDIBLE))
    return np.where(stays, old, new)


def _repute(repute: np.ndarray, now: Round, then: Round, news: Restatement) -> np.ndarray:
    users = union(unlike(now.standing, then.standing), unlike(now.credibility, then.credibility), news.with_roles)
    return with_entries(
        repute, users, repute_of(news.roles.is_vetted[users], now.standing[users], now.credibility[users])
    )


def _earning(old: Witnesses, news: Restatement, last: Round) -> Witnesses:
    """The witnesses of the last round, with what vouches earn under its voices."""
    assert old.vouches is not None
    record, revoiced = news.record, last.voices.unlike(old.round.voices)
    turned = unlike(last.introducers.members, old.round.introducers.members)
    muted = revoiced[(last.voices.say[revoiced] > 0) != (old.round.voices.say[revoiced] > 0)]
    if len(speakers := union(muted, record.trusters(turned)[1])):
        record = record.restated(speakers, _with_earning(record.vouches(speakers), last), record.objections(speakers))
    speakers = union(speakers, news.speakers, revoiced)
    refunded, spent = (vouching(some.vouches(speakers)) for some in (news.before, record))
    return replace(
        old, record=record, round=last, vouches=old.vouches.after(old.round.voices, refunded, last.voices, spent)
    )
