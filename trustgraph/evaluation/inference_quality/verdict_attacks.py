"""What cheats can do to verdicts. Each attack is made alone, on a copy of a graph that was calibrated before it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import dated_cells, moved, row_of_cells, with_cells
from trustgraph.compute.threads import threaded
from trustgraph.core.progress import task
from trustgraph.evaluation.inference_quality.report import VerdictAttack
from trustgraph.inference.graph import SIGNS, SignedGraph
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.rules import WARNINGS

MOST_ROUNDS = 20
# A spotless account has praise and no distrust. It is solid with so many trusters and `trust`, and small with so few.
SOLID, SMALL = 12, (2, 3)
_FAKES, _PUPPETS, _VICTIMS, _REPORTERS, _NOTORIOUS, _POPULAR = 200, 20, 12, 20, 20, 10

# Each case, what it measures, and whether more of that is worse.
Measure = tuple[str, str, bool]
Rows = list[tuple[Any, Any, int]]


def attack_verdicts(
    graph: SignedGraph, anchors: np.ndarray, fit: Calibration, rounds: int, seed: int
) -> tuple[VerdictAttack, ...]:
    """Each round draws other attackers. A case is left out if the graph lacks the accounts that it needs."""
    if not rounds:
        return ()
    stage, found = _Stage(graph, anchors, fit), defaultdict(list)
    with task("Attacking verdicts", rounds := min(rounds, MOST_ROUNDS)) as advance:
        for outcomes in threaded(lambda n: list(stage.play(np.random.default_rng([seed, n]))), range(rounds)):
            for measure, value in outcomes:
                found[measure].append(float(value))
            advance(1)
    return tuple(
        VerdictAttack(case, measured, float(np.mean(values)), (max if harmful else min)(values))
        for (case, measured, harmful), values in found.items()
    )


class _Stage:
    """A graph with spare positions for fakes, and the accounts from which attackers and victims are drawn."""

    def __init__(self, graph: SignedGraph, anchors: np.ndarray, fit: Calibration) -> None:
        self._anchors, self._fit, self._fakes = anchors, fit, np.arange(_FAKES) + graph.size
        fans, critics = (np.bincount(getattr(graph, sign).indices, minlength=graph.size) for sign in SIGNS)
        self._spotless = np.flatnonzero((fans > 0) & (critics == 0))
        solid = self._spotless[fans[self._spotless] >= SOLID]
        self._solid = solid[Judge(graph, anchors, fit).rule(solid).verdict == "trust"]
        self._small = self._spotless[np.isin(fans[self._spotless], SMALL)]
        cheats = np.argsort(-critics, kind="stable")[:_NOTORIOUS]
        self._cheats, self._popular = cheats[critics[cheats] > 1], np.argsort(-fans, kind="stable")[:_POPULAR]
        self._heavy = max(graph.trust.data.max(), graph.distrust.data.max(initial=0))
        self._time = max(np.nanmax(graph.times_of(sign), initial=0) for sign in SIGNS) + 1
        shape, same = (graph.size + _FAKES,) * 2, np.arange(graph.size)
        trust, distrust = (moved(getattr(graph, sign), same, same, shape) for sign in SIGNS)
        times = {
            sign: dated_cells(row_of_cells(side), side.indices, graph.times_of(sign), shape)
            for sign, side in zip(SIGNS, (trust, distrust), strict=True)
        }
        self._graph = replace(graph, trust=trust, distrust=distrust, times=times)

    def play(self, rng: np.random.Generator) -> Iterator[tuple[Measure, float]]:
        members = np.setdiff1d(self._solid, self._anchors)
        if len(members) > _REPORTERS:
            member = rng.choice(members)
            yield from self._by_a_member(member)
            yield from self._on_a_favourite(rng.choice(self._popular), rng.permutation(members), rng)
            if len(self._small) >= _VICTIMS:
                yield from self._retaliation(member, rng.choice(self._small, _VICTIMS, replace=False))
        if len(self._cheats) >= 3 and len(self._small) and len(self._solid):
            yield from self._by_cheats(rng.choice(self._cheats, 3, replace=False), rng.choice(self._small))

    def _by_cheats(self, cheats: np.ndarray, small: int) -> Iterator[tuple[Measure, float]]:
        words = self._words([(cheats[0], user, -1) for user in self._spotless], self._spotless)
        yield ("a cheat distrusts every spotless account", "warned of", True), np.isin(words, WARNINGS).sum()
        one, other = self._fakes[:2]
        words = self._words([(cheats[0], one, 1), (one, other, 1), (other, one, 1)], self._fakes[:2])
        yield ("a cheat trusts one of two new accounts", "have trust", True), (words == "trust").sum()
        words = self._words([(small, cheat, -1) for cheat in cheats], self._solid, small)
        yield ("a small member reports three cheats", "% of the solid that they trust", False), _percent(words)

    def _by_a_member(self, member: int) -> Iterator[tuple[Measure, float]]:
        others, puppets, fakes = np.setdiff1d(self._solid, member), self._fakes[:_PUPPETS], self._fakes
        slander: Rows = [(member, user, -1) for user in others]
        kept = "% of them that keep trust"
        yield ("a solid member distrusts all solid ones", kept, False), _percent(self._words(slander, others))
        slander += [(puppet, user, -1) for puppet, user in product(puppets, others)]
        slander += [row for puppet in puppets for row in ((member, puppet, 1), (puppet, member, 1))]
        yield (f"the same, with {_PUPPETS} sock puppets", kept, False), _percent(self._words(slander, others))
        ring: Rows = [(fakes[at - step], fake, 1) for at, fake in enumerate(fakes) for step in (1, 7, 31)]
        words = self._words([(member, fakes[0], 1), *ring], fakes)
        yield (f"{_FAKES} fakes behind one fooled member", "have trust", True), (words == "trust").sum()

    def _retaliation(self, member: int, victims: np.ndarray) -> Iterator[tuple[Measure, float]]:
        rows: Rows = [row for victim in victims for row in ((victim, member, -1), (member, victim, -1))]
        words, case = (
            self._words(rows, np.append(member, victims)),
            f"{_VICTIMS} small victims report a member, who hits back",
        )
        yield (case, "% of such members avoided", False), _percent(words[:1], ("avoid",))
        yield (case, "victims warned of", True), np.isin(words[1:], WARNINGS).sum()

    def _on_a_favourite(
        self, favourite: int, members: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[Measure, float]]:
        reporters = members[members != favourite][:_REPORTERS]
        if len(customers := np.setdiff1d(self._graph.trust[:, [favourite]].nonzero()[0], reporters)):
            rows: Rows = [(member, favourite, -1) for member in reporters]
            words = self._words(rows, np.array([favourite]), rng.choice(customers))
            case = f"{_REPORTERS} solid members report a favourite"
            yield (case, "% of earlier customers warned", False), _percent(words, WARNINGS)

    def _words(self, rows: Rows, targets: np.ndarray, viewer: int | None = None) -> np.ndarray:
        """The verdicts after these statements, which have the graph's largest weight and are its newest."""
        sources, ends, signs = np.array(rows, np.int64).T

        def said(matrix: csr_array, sign: int, value: float) -> csr_array:
            return with_cells(matrix, sources, ends, np.where(signs == sign, value, np.nan))

        graph, both = self._graph, list(zip(SIGNS, (1, -1), strict=True))
        trust, distrust = (said(getattr(graph, name), sign, self._heavy) for name, sign in both)
        # In an undated graph they get a time all the same, as an edit does.
        times = {name: said(graph.times[name], sign, self._time) for name, sign in both}
        judge = Judge(replace(graph, trust=trust, distrust=distrust, times=times), self._anchors, self._fit)
        return judge.rule(targets, None if viewer is None else np.full(len(targets), viewer)).verdict


def _percent(words: np.ndarray, wanted: tuple[str, ...] = ("trust",)) -> float:
    return 100 * float(np.isin(words, wanted).mean())
