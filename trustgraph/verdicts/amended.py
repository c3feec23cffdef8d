"""A judge that hears new statements and bans at once, each by its speaker's last known say.

What they do to anyone's standing, credibility, lenders or circle, or to their speaker's earlier vouches,
is left to the next whole `Judge`.
"""

from copy import copy

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.growing import Growing, RowStore, longer
from trustgraph.compute.sparse import empty_csr, row_of_cells
from trustgraph.inference.graph import Amendment, SignedGraph
from trustgraph.verdicts.evidence import SILENCED_BY_A_BAN
from trustgraph.verdicts.judge import Judge, PairJudge
from trustgraph.verdicts.testimony import Testimony
from trustgraph.verdicts.voices import SharedBudget


def with_room(judge: Judge) -> PairJudge:
    """The same judge, whose first amendment needn't copy its arrays."""
    nobody, nothing = np.empty(0, np.int64), empty_csr((0, 0))
    return amended(judge, Amendment(SignedGraph(nothing, nothing), nobody, nobody, judge.graph.size), nobody, nobody)


def amended(judge: PairJudge, change: Amendment, targets: np.ndarray, banned: np.ndarray) -> PairJudge:
    """A judge that knows of the change. No ban ends here.

    `targets` are the positions of those about whom a statement has changed, and `banned` those of the banned.
    """
    witnesses, graph, speakers = copy(judge.witnesses), change.graph.in_force, change.places[change.speakers]
    newcomers = np.ones(change.size - len(witnesses.by_user["credibility"].values))
    witnesses.by_user = {
        name: values.plus(newcomers) if name == "credibility" else values.padded(change.size)
        for name, values in witnesses.by_user.items()
    }
    news = Testimony(graph, np.zeros(graph.size, bool), witnesses.cap)
    news.present, about = witnesses.present, change.places[np.append(graph.trust.indices, graph.distrust.indices)]
    trusts, is_new = news.trusts(np.arange(len(about))), np.isin(about, targets)
    earning = news.earning(np.flatnonzero(trusts & ~witnesses.by_user["is_introducer"].values[about]))
    rows = news.by_target.beside(earning[news.in_order_of_targets])
    witnesses.testimony = _with_testimony(witnesses.testimony, rows, change, np.union1d(targets, about[~trusts]))

    def spending(budget: SharedBudget, force: np.ndarray, cells: np.ndarray) -> SharedBudget:
        return budget.after(witnesses.voices, change.places[news.speaker[cells]], force[cells], news.time[cells])

    objections, vouches = witnesses.budgets
    witnesses.budgets = spending(objections, news.force, is_new & ~trusts), spending(vouches, earning, is_new & trusts)
    trust, distrust = (
        _with_rows(said, change, side) for said, side in zip(witnesses.said, (graph.trust, graph.foes), strict=True)
    )
    witnesses.said = trust, distrust

    is_banned, speaks = (longer(mask, change.size + 1) for mask in (judge.is_banned, judge.speaks))
    speaks[speakers] = np.diff(change.graph.trust.indptr + change.graph.distrust.indptr)[change.speakers] > 0
    if not is_banned[banned].all():
        is_banned[banned] = True
        for name in SILENCED_BY_A_BAN:
            witnesses.by_user[name] = Growing(witnesses.by_user[name].values * ~is_banned[:-1])
    speaks &= ~is_banned
    return PairJudge(witnesses, judge.calibration, is_banned, speaks)


def _with_rows(said: RowStore, change: Amendment, side: csr_array) -> RowStore:
    targets, counts = change.places[side.indices], np.diff(side.indptr)[change.speakers]
    in_order = targets[np.lexsort((targets, row_of_cells(side)))]
    return said.replaced(change.size, change.places[change.speakers], counts, in_order)


def _with_testimony(testimony: RowStore, news: RowStore, change: Amendment, targets: np.ndarray) -> RowStore:
    """New rows for these targets. They include all of the speakers' foes, as objections share a budget."""
    speakers = change.places[change.speakers]
    cells, about = news.cells(np.flatnonzero(np.isin(change.places, targets)))
    speaker, *columns = (column[cells] for column in news.arrays[1:])

    cells, owners = testimony.cells(targets)
    old = testimony.arrays[1:]
    staying = ~np.isin(old[0][cells], speakers)
    cells, owners = cells[staying], np.append(owners[staying], change.places[about])
    order = np.argsort(owners, kind="stable")
    joined = (
        np.append(before[cells], new)[order]
        for before, new in zip(old, (change.places[speaker], *columns), strict=True)
    )
    counts = np.bincount(np.searchsorted(targets, owners), minlength=len(targets))
    return testimony.replaced(change.size, targets, counts, *joined)
