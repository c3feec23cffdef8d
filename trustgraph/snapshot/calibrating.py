"""Choosing the anchors to calibrate by, and testing the fit."""

from dataclasses import replace

import numpy as np

from trustgraph.core.checks import checked, number
from trustgraph.core.errors import InputError
from trustgraph.core.ids import Ids
from trustgraph.pages.findings import calibration_page
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.snapshot.state import GraphState
from trustgraph.verdicts.anchors import chosen_anchors
from trustgraph.verdicts.backtest import backtest
from trustgraph.verdicts.fitting import calibrate, with_quorum, with_standing


def calibration_of(state: GraphState, anchors: Ids | None, precision: float, tested: bool = True) -> CalibrationReport:
    precision = checked("precision", precision, number(ge=0.5, lt=1))
    given = np.unique(state.anchors if anchors is None else state.users.positions(anchors))
    usable, choose = np.setdiff1d(given, state.graph.banned), anchors is None and not len(given)
    if anchors is not None and len(usable) < max(len(given), 1):
        raise InputError("Name one anchor or more, and none who is banned.")
    # Choosing again would let accounts that came later take over.
    if not len(usable) and (len(given) or (state.calibration and state.calibration.had_fit)):
        raise InputError("The anchors are all banned or gone: name others, with --anchor or anchors=.")
    named = anchors is not None or (not choose and (not state.calibration or state.calibration.named_anchors))
    usable, quality = chosen_anchors(state.graph) if choose else usable, None
    while True:
        fit = replace(calibrate(state.graph, usable, precision), named_anchors=named)
        fit, judge = with_quorum(state.graph, usable, fit)
        if not (len(warned := judge.warned_anchors()) and choose):
            break
        usable = np.setdiff1d(usable, warned)
    if fit.fitted and tested:
        heard = with_standing(state.graph, usable)
        quality = backtest(heard, usable if named else None, precision, fit.split).quality
    anchors, introducers, warned_of = (
        tuple(state.users.ids[some]) for some in (usable, judge.community.is_introducer, warned)
    )
    return CalibrationReport(fit, anchors, choose, quality, introducers, warned_of, calibration_page)


def with_calibration(state: GraphState, report: CalibrationReport) -> GraphState:
    anchors, introducers = np.unique(state.users.positions(report.anchors)), state.users.find(report.introducers)
    graph = replace(state.graph, introducers=np.sort(introducers[introducers >= 0]))
    return replace(state, graph=graph, anchors=anchors, calibration=report.calibration)


def calibrated(state: GraphState, precision: float) -> GraphState:
    """Nobody reads the report, so the fit isn't tested."""
    return with_calibration(state, calibration_of(state, None, precision, tested=False))
