"""What one cheat can do to verdicts, on a graph that was calibrated before. collusion.py has what several can."""

from collections import defaultdict

import numpy as np

from trustgraph.compute.threads import threaded
from trustgraph.core.progress import task
from trustgraph.evaluation.inference_quality.collusion import collusions
from trustgraph.evaluation.inference_quality.report import VerdictAttack
from trustgraph.evaluation.inference_quality.verdict_stage import Measure, Outcomes, Stage, each_of, in_pairs, percent
from trustgraph.inference.graph import SignedGraph
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts.rules import WARNINGS

MOST_ROUNDS = 20
_RING, _PUPPETS, _VICTIMS, _REPORTERS, _NOTORIOUS, _POPULAR = 200, 20, 12, 20, 20, 10


def attack_verdicts(
    graph: SignedGraph, anchors: np.ndarray, fit: Calibration, rounds: int, seed: int
) -> tuple[VerdictAttack, ...]:
    """Each round draws other attackers. A case is left out if the graph lacks the accounts that it needs."""
    if not rounds:
        return ()
    stage, found = Stage(graph, anchors, fit), defaultdict(list)

    def play(number: int) -> list[tuple[Measure, float]]:
        rng = np.random.default_rng([seed, number])
        return [*_alone(stage, rng), *collusions(stage, number, rng)]

    with task("Attacking verdicts", rounds := min(rounds, MOST_ROUNDS)) as advance:
        for outcomes in threaded(play, range(rounds)):
            for measure, value in outcomes:
                found[measure].append(float(value))
            advance(1)
    return tuple(
        VerdictAttack(case, measured, float(np.mean(values)), (max if harmful else min)(values))
        for (case, measured, harmful), values in found.items()
    )


def _alone(stage: Stage, rng: np.random.Generator) -> Outcomes:
    members = np.setdiff1d(stage.solid, stage.anchors)
    if len(members) > _REPORTERS:
        member, popular = rng.choice(members), np.argsort(-stage.fans, kind="stable")[:_POPULAR]
        yield from _by_a_member(stage, member)
        yield from _on_a_favourite(stage, rng.choice(popular), rng.permutation(members), rng)
        if len(stage.small) >= _VICTIMS:
            yield from _retaliation(stage, member, rng.choice(stage.small, _VICTIMS, replace=False))
    cheats = np.argsort(-stage.critics, kind="stable")[:_NOTORIOUS]
    if len(cheats := cheats[stage.critics[cheats] > 1]) >= 3 and len(stage.small) and len(stage.solid):
        yield from _by_cheats(stage, rng.choice(cheats, 3, replace=False), rng.choice(stage.small))


def _by_cheats(stage: Stage, cheats: np.ndarray, small: int) -> Outcomes:
    words = stage.words(stage.spotless, each_of(cheats[0], stage.spotless, -stage.heavy))
    yield ("a cheat distrusts every spotless account", "warned of", True), np.isin(words, WARNINGS).sum()
    pair = stage.fakes[:2]
    words = stage.words(pair, each_of(cheats[0], pair[0], stage.heavy), each_of(pair, pair, stage.heavy))
    yield ("a cheat trusts one of two new accounts", "have trust", True), (words == "trust").sum()
    words = stage.words(stage.solid, each_of(small, cheats, -stage.heavy), viewer=small)
    yield ("a small member reports three cheats", "% of the solid that they trust", False), percent(words)


def _by_a_member(stage: Stage, member: int) -> Outcomes:
    others, puppets, ring = np.setdiff1d(stage.solid, member), stage.fakes[:_PUPPETS], stage.fakes[:_RING]
    kept, heavy = "% of them that keep trust", stage.heavy
    words = stage.words(others, each_of(member, others, -heavy))
    yield ("a solid member distrusts all solid ones", kept, False), percent(words)
    slander = each_of([member, *puppets], others, -heavy)
    words = stage.words(others, slander, each_of(member, puppets, heavy), each_of(puppets, member, heavy))
    yield (f"the same, with {_PUPPETS} sock puppets", kept, False), percent(words)
    inside = (in_pairs(np.roll(ring, step), ring, heavy) for step in (1, 7, 31))
    words = stage.words(ring, each_of(member, ring[0], heavy), *inside)
    yield (f"{_RING} fakes behind one fooled member", "have trust", True), (words == "trust").sum()


def _retaliation(stage: Stage, member: int, victims: np.ndarray) -> Outcomes:
    quarrel = each_of(victims, member, -stage.heavy), each_of(member, victims, -stage.heavy)
    words = stage.words(np.append(member, victims), *quarrel)
    case = f"{_VICTIMS} small victims report a member, who hits back"
    yield (case, "% of such members avoided", False), percent(words[:1], ("avoid",))
    yield (case, "victims warned of", True), np.isin(words[1:], WARNINGS).sum()


def _on_a_favourite(stage: Stage, favourite: int, members: np.ndarray, rng: np.random.Generator) -> Outcomes:
    reporters = members[members != favourite][:_REPORTERS]
    if len(customers := np.setdiff1d(stage.graph.trust[:, [favourite]].nonzero()[0], reporters)):
        reports = each_of(reporters, favourite, -stage.heavy)
        words = stage.words(np.array([favourite]), reports, viewer=rng.choice(customers))
        case = f"{_REPORTERS} solid members report a favourite"
        yield (case, "% of earlier customers warned", False), percent(words, WARNINGS)
