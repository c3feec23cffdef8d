"""Verdicts for any pairs of one graph. Every interface gets its word from `PairJudge.rule`."""

import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from trustgraph.inference.graph import SignedGraph
from trustgraph.reports.calibration import Calibration
from trustgraph.verdicts.anchors import anchors_or_none
from trustgraph.verdicts.community import Community
from trustgraph.verdicts.evidence import Hearing, Witnesses
from trustgraph.verdicts.rules import WARNINGS, after_silencing, chances, first_word, grounds, verdicts

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Rulings:
    """For each pair: the word, the chance, whose `view` it is, and the `ground` that decided, as in `Answer`."""

    verdict: np.ndarray
    chance: np.ndarray
    view: np.ndarray
    ground: np.ndarray
    hearing: Hearing


class PairJudge:
    """Rules on the pairs that it is asked about, and offers nothing about the graph as a whole. Threads may share one.

    In the masks `is_banned` and `speaks`, position -1 stands for nobody.
    """

    def __init__(
        self, witnesses: Witnesses, calibration: Calibration | None, is_banned: np.ndarray, speaks: np.ndarray
    ) -> None:
        self.witnesses, self.calibration, self.is_banned, self.speaks = witnesses, calibration, is_banned, speaks
        self._fitted = bool(calibration and calibration.fitted)

    def viewers(self, sources: np.ndarray) -> np.ndarray:
        """-1 for those who get the community's view: the unknown, the banned, and all who have made no statement."""
        return np.where(self.speaks[sources], sources, -1)

    def rule(self, targets: np.ndarray, viewers: np.ndarray | None = None, for_members: bool = False) -> Rulings:
        """The community's view, or else that of `viewers` who have all made statements. Target -1 is unknown.

        In rulings `for_members`, warnings and chances are the community's. Else a viewer could find out who objects, by
        trusting or distrusting a suspect and asking again.
        """
        if viewers is None:
            rulings = self._on(self.witnesses.of_community(targets, for_members))
        else:
            rulings = self._as_seen_by(viewers, targets, for_members)
        self._overrule(rulings, self.is_banned[targets], "avoid", "community", "banned")
        rulings.chance[targets < 0], rulings.ground[targets < 0] = np.nan, "no_such_user"
        if for_members:
            rulings.chance.round(1, out=rulings.chance)
        return rulings

    def favour_oneself(self, rulings: Rulings, same: np.ndarray) -> None:
        """Where the viewer is the target."""
        self._overrule(rulings, same & ~np.isin(rulings.ground, ("banned", "no_such_user")), "trust", "own", "self")

    def warned_anchors(self) -> np.ndarray:
        anchors = np.flatnonzero(self.witnesses.facts["is_anchor"])
        return anchors[np.isin(self.rule(anchors).verdict, WARNINGS)]

    def _on(self, hearing: Hearing) -> Rulings:
        chance = chances(hearing.amounts, self.calibration)
        verdict = verdicts(hearing.amounts, chance, self.calibration)
        ground = first_word({"backing": verdict == "trust", "too_little": verdict == "unknown"}, "objections")
        return Rulings(verdict, chance, np.array(["community"], object).repeat(len(chance)), ground, hearing)

    def _as_seen_by(self, viewers: np.ndarray, targets: np.ndarray, for_members: bool) -> Rulings:
        own = self._on(self.witnesses.of_pairs(viewers, targets, for_members))
        amounts = own.hearing.amounts
        trusted, distrusted = amounts["own for"] > 0, amounts["own against"] > 0
        # It only leads to `caution`, so the ground needn't have been earned.
        overtaken = trusted & ~distrusted & (own.ground == "objections") & np.any([*grounds(amounts).values()], axis=0)
        personal = amounts["near for"] + amounts["near against"] > 0
        if for_members:
            shared = self._on(self.witnesses.of_community(targets))
            warned = np.isin(shared.verdict, WARNINGS)
            own.verdict[warned], own.ground[warned], own.chance[:] = shared.verdict[warned], "objections", shared.chance
            personal &= ~warned
        elif len(far := np.flatnonzero(~personal)):
            # The viewer's foes, and those who judge alike, can change a word too.
            personal[far] = own.verdict[far] != self._on(self.witnesses.of_community(targets[far])).verdict
        own.view[personal] = "circle"
        self._overrule(own, trusted & ~overtaken, "trust", "own", "own_statement")
        own.verdict[overtaken], own.view[overtaken], own.ground[overtaken] = "caution", "own", "later_objections"
        self._overrule(own, distrusted, "avoid", "own", "own_statement")
        return own

    def _overrule(self, rulings: Rulings, where: np.ndarray, verdict: str, view: str, ground: str) -> None:
        rulings.verdict[where], rulings.view[where], rulings.ground[where] = verdict, view, ground
        certainty = 1.0 if verdict == "trust" else 0.0
        rulings.chance[where] = certainty if self._fitted else np.nan


class Judge(PairJudge):
    """The judge of one whole graph. Until a fit, a graph with no anchors goes by some that are chosen afresh."""

    def __init__(self, graph: SignedGraph, anchors: np.ndarray, calibration: Calibration | None) -> None:
        warn_of_gaps(graph, anchors, calibration)
        are_given = len(anchors) > 0 or bool(calibration and calibration.had_fit)
        anchors = anchors if are_given else anchors_or_none(graph)
        self.graph, is_banned = graph, np.isin(np.arange(graph.size + 1), graph.banned)
        speaks = np.append(speaking(graph), False)
        while True:
            self.community = after_silencing(Community(graph, anchors, calibration if are_given else None), calibration)
            super().__init__(Witnesses.of(self.community), calibration, is_banned, speaks)
            if are_given or not len(warned := self.warned_anchors()):
                break
            anchors = np.setdiff1d(anchors, warned)
        del self.community.testimony.by_target  # The witnesses have these arrays, and may move them to make room.

    @cached_property
    def everyone(self) -> pd.DataFrame:
        """Standing, verdict and chance, by position. Don't change it."""
        rulings = self.rule(np.arange(self.graph.size))
        return pd.DataFrame({"standing": self.community.standing, "verdict": rulings.verdict, "chance": rulings.chance})

    def avoided(self) -> np.ndarray:
        """Those whose community verdict is `avoid`. That takes an objector or a ban, which few have."""
        doubted = np.union1d(self.graph.banned, self.community.graph.distrust.indices)
        return doubted[self.rule(doubted).verdict == "avoid"]


def warn_of_gaps(graph: SignedGraph, anchors: np.ndarray, calibration: Calibration | None) -> None:
    if calibration and calibration.outdated:
        log.warning("The calibration is from an earlier release, so verdicts have no chance: run `calibrate`.")
    if calibration and calibration.fitted and not len(np.setdiff1d(anchors, graph.banned)):
        log.warning("No anchor is left, so nobody has standing: name others with `calibrate --anchor`.")


def speaking(graph: SignedGraph) -> np.ndarray:
    """A mask of those who have made a statement, and aren't banned."""
    return (np.diff(graph.trust.indptr + graph.distrust.indptr) > 0) & ~np.isin(np.arange(graph.size), graph.banned)
