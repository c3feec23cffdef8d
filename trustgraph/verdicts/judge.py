"""Verdicts with their reasons, for any pairs of one graph."""

import logging
from functools import cached_property

import numpy as np
import pandas as pd

from trustgraph.core.calibration import Calibration
from trustgraph.core.ids import IdIndex
from trustgraph.core.reports import counted, some_names
from trustgraph.core.sparse import cells_at, pair_keys
from trustgraph.core.threads import threaded
from trustgraph.inference.graph import Method, SignedGraph
from trustgraph.inference.statuses import is_opposed
from trustgraph.verdicts.community import Community, most_trusted
from trustgraph.verdicts.evidence import Hearing, Witnesses
from trustgraph.verdicts.rules import LEAST_EVIDENCE, chances, verdicts

log = logging.getLogger(__name__)

Answer = tuple[str, float, str]
_NAMED = 3


class Judge:
    """Threads may share one. Until a fit, a graph with no anchors goes by its most trusted users."""

    def __init__(
        self, users: IdIndex, graph: SignedGraph, anchors: np.ndarray, calibration: Calibration | None
    ) -> None:
        self.users, self.graph, self.calibration = users, graph, calibration
        if calibration and calibration.fitted and not len(np.setdiff1d(anchors, graph.banned)):
            log.warning("No anchor is left, so nobody has standing: name others with `calibrate --anchor`.")
        if calibration and (calibration.fitted or len(anchors)):
            self.community = Community(graph, anchors, calibration.scale, calibration.cap)
        else:
            self.community = Community(graph, anchors if len(anchors) else most_trusted(graph))
        self._witnesses = Witnesses(self.community)
        # Position -1 stands for nobody, in `_banned` and `_speaks`.
        self._banned = np.isin(np.arange(graph.size + 1), graph.banned)
        self._doubted = self._banned[:-1].copy()
        self._doubted[self.community.graph.distrust.indices] = True
        self._speaks = np.append(np.diff(graph.trust.indptr + graph.distrust.indptr) > 0, False) & ~self._banned

    @cached_property
    def standing(self) -> pd.DataFrame:
        """User, standing, verdict and chance, by position. Don't change it."""
        return self.standing_of(np.arange(self.graph.size))

    def standing_of(self, users: np.ndarray) -> pd.DataFrame:
        hearing = self._witnesses.of_community(users)
        verdict, chance = self._decided(hearing, users)
        verdict[self._ill_backed(hearing, verdict, np.full(len(users), -1), None)] = "caution"
        columns = {"standing": self.community.standing[users], "verdict": verdict, "chance": chance}
        return pd.DataFrame({"user": self.users.ids[users]} | columns)

    def assess(
        self,
        sources: np.ndarray,
        targets: np.ndarray,
        names: np.ndarray,
        method: Method | None = None,
        discreet: bool = False,
    ) -> list[Answer]:
        """Position -1 is an unknown user, and `names` are the targets' ids. Whom `method` opposes is never trusted.

        `discreet` reasons count objectors, and name none.
        """
        viewers = np.where(self._speaks[sources], sources, -1)
        personal = np.flatnonzero(viewers >= 0)
        blocks = [personal[block] for block in self._witnesses.blocks(viewers[personal])]
        blocks += [np.flatnonzero(viewers < 0)] * (len(personal) < len(viewers))

        def answer(block: np.ndarray) -> list[Answer]:
            return self._answers(viewers[block], targets[block], names[block], method, discreet)

        found: dict[int, Answer] = {}
        for block, answers in zip(blocks, threaded(answer, blocks), strict=True):
            found |= zip(block.tolist(), answers, strict=True)
        for at in np.flatnonzero((sources == targets) & (sources >= 0) & ~self._banned[targets]).tolist():
            found[at] = self._outright("trust", f"{names[at]} is the viewer.")
        return [found[at] for at in range(len(sources))]

    def _answers(
        self, viewers: np.ndarray, targets: np.ndarray, names: np.ndarray, method: Method | None, discreet: bool
    ) -> list[Answer]:
        """For viewers who all have statements, or else are all -1."""
        personal, known = viewers[0] >= 0, targets >= 0
        hearing = self._witnesses.of_pairs(viewers, targets) if personal else self._witnesses.of_community(targets)
        verdict, chance = self._decided(hearing, targets)
        tainted = self._ill_backed(hearing, verdict, viewers, method)
        verdict[tainted] = "caution"
        if personal and method and len(backed := np.flatnonzero(verdict == "trust")):
            verdict[backed[is_opposed(method.pairs(viewers[backed], targets[backed]))]] = "caution"
        friend, foe, critic = (
            personal & known & (cells_at(side, rows, columns) > 0)
            for side, rows, columns in (
                (self.graph.trust, viewers, targets),
                (self.graph.distrust, viewers, targets),
                (self.community.graph.distrust, targets, viewers),
            )
        )
        answers = []
        named = self._named(hearing, len(targets), discreet)
        for at, (b, (objectors, vouchers)) in enumerate(zip(names, named, strict=True)):
            a = self.users.ids[viewers[at]] if personal else "the community"
            if self._banned[targets[at]]:
                answers.append(self._outright("avoid", f"{b} is banned."))
            elif foe[at] or friend[at]:
                word, verb = ("avoid", "distrust") if foe[at] else ("trust", "trust")
                answers.append(self._outright(word, f"{a} has said that they {verb} {b}."))
            elif not known[at]:
                answers.append(("unknown", np.nan, f"There is no user {b}."))
            else:
                heard = critic[at] and not discreet and self.community.say[targets[at]] > 0
                answers.append(
                    (
                        verdict[at],
                        float(chance[at]),
                        _reason(a, b, "tainted" if tainted[at] else verdict[at], vouchers, objectors, heard),
                    )
                )
        return answers

    def _decided(self, hearing: Hearing, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = chances(hearing.amounts, self.calibration)
        verdict, banned = verdicts(hearing.amounts, chance, self.calibration), self._banned[targets]
        verdict[banned], chance[banned] = self._outright("avoid", "")[:2]
        return verdict, chance

    def avoided(self, users: np.ndarray) -> np.ndarray:
        """Whether each one's community verdict is `avoid`. That takes an objector or a ban, which few have."""
        avoided, doubted = np.zeros((2, self.graph.size), bool)
        doubted[users] = self._doubted[users]
        if len(heard := np.flatnonzero(doubted)):
            avoided[heard] = self._decided(self._witnesses.of_community(heard), heard)[0] == "avoid"
        return avoided[users]

    def _ill_backed(
        self, hearing: Hearing, verdict: np.ndarray, viewers: np.ndarray, method: Method | None
    ) -> np.ndarray:
        """Who has `trust` only from those who are distrusted in turn. Else a cheat's fresh account would be trusted."""
        testimony, trusted = self.community.testimony, verdict == "trust"
        vouching = np.flatnonzero(testimony.trusts[hearing.cells] & trusted[hearing.owner])
        owner, witness, say = hearing.owner[vouching], testimony.witness[hearing.cells[vouching]], hearing.say[vouching]
        if method and viewers[0] >= 0 and len(owner):
            say = say * ~np.isin(pair_keys(viewers[owner], witness), pair_keys(*method.halted(np.unique(viewers))))
        # Most have a voucher whom nobody doubts, and then the others needn't be judged.
        unsettled = trusted & (np.bincount(owner, say * ~self._doubted[witness], len(viewers)) < LEAST_EVIDENCE)
        owner, witness, say = (column[unsettled[owner]] for column in (owner, witness, say))
        sound = ~self.avoided(witness) | (cells_at(self.graph.trust, viewers[owner], witness) > 0)
        return unsettled & (np.bincount(owner, say * sound, len(viewers)) < LEAST_EVIDENCE)

    def _outright(self, verdict: str, reason: str) -> Answer:
        return verdict, float(verdict == "trust") if self.calibration and self.calibration.fitted else np.nan, reason

    def _named(self, hearing: Hearing, count: int, discreet: bool) -> list[tuple[str, str]]:
        """Each target's objectors and vouchers who have a say, in words, the weightiest first."""
        testimony = self.community.testimony
        say = hearing.say
        cells, owner, say = (column[say > 0] for column in (hearing.cells, hearing.owner, say))
        side = 2 * owner + testimony.trusts[cells]
        witnesses, counts = (
            testimony.witness[cells[np.lexsort((-self.community.standing[testimony.witness[cells]], -say, side))]],
            np.bincount(side, minlength=2 * count),
        )
        words = [
            some_names(self.users.ids[witnesses[end - size : end][:_NAMED]].tolist(), size)
            for end, size in zip(np.cumsum(counts).tolist(), counts.tolist(), strict=True)
        ]
        if discreet:
            words[::2] = [counted(size, "user") * bool(size) for size in counts[::2].tolist()]
        return list(zip(words[::2], words[1::2], strict=True))


def _reason(viewer: str, target: str, verdict: str, vouchers: str, objectors: str, distrusts_viewer: bool) -> str:
    backed, opposed = (
        f"vouched for by {vouchers or 'nobody with a say'}",
        f"distrusted by {objectors or 'nobody with a say'}",
    )
    if verdict == "unknown":
        words = f"nobody with enough of a say has spoken of {target}"
    elif verdict == "tainted":
        words = f"{target} is vouched for only by users who are distrusted in turn: {vouchers}"
    elif verdict == "trust":
        words = f"{target} is {backed}, and {opposed}"
    else:
        words = (
            f"{target} is {opposed}, and {backed}"
            if objectors
            else f"{target} is {backed}, which is too little to go on"
        )
    return f"As {viewer} sees it, {words}" + (f"; {target} distrusts {viewer}." if distrusts_viewer else ".")
