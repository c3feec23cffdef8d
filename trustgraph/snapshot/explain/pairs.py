"""Why one user does or doesn't trust another."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.inference.differences import differences
from trustgraph.reports.explanations import Explanation
from trustgraph.schema.edges import InferredEdges
from trustgraph.snapshot.explain.sentences import Context, sentence
from trustgraph.snapshot.explain.viewpoint import Viewpoint

PATHS = 5


def explain(view: Viewpoint, target_id: str, stored_edges: Callable[[], InferredEdges] | None = None) -> Explanation:
    """All but the verdict and the picture. `stored_edges` gives the source's TRUST_INF, by the view's positions."""
    settings = view.settings
    view.include([target_id])
    target_id = view.index.ids[view.index.position(target_id)]
    status, weight, opposition, hops = view.statuses(view.index.positions(target_id)).iloc[0]
    chain = []
    if status in ("faint", "blocked"):
        chain = view.chain(target_id, view.dead_ends() if status == "faint" else np.empty(0, int))
    cut_chain = view.chain(target_id, np.empty(0, int), despite_bans=True) if status == "unreached" else []
    view.include([*chain, *cut_chain, *view.index.ids[view.halted()]])

    users, source, target = view.index, view.source, view.index.position(target_id)
    vouchers, objectors, paths, quota = [], [], [(chain, 0.0)] if chain else [], None
    if status not in ("self", "banned"):
        evidence = view.method.evidence(source, target, PATHS)
        vouchers, objectors = (
            [(users.ids[user], part) for user, part in side] for side in (evidence.vouchers, evidence.objectors)
        )
        paths += [(users.ids[path].tolist(), part) for path, part in evidence.paths]
        quota = evidence.quota and (users.ids[evidence.quota[0]], evidence.quota[1])

    stale, stored_weight = False, None
    if stored_edges:
        stored, computed = (
            edges[edges.target == target] for edges in (stored_edges(), view.method.edges(np.array([source])))
        )
        stale = any(vars(differences(stored, computed, settings.tolerance).changes).values())
        stored_weight = float(stored.weight[0]) if len(stored) else None
    banned = [user for user in (target_id, view.source_id, *cut_chain) if users.position(user) in view.graph.banned]
    foes = [user for user in chain[1:] if view.graph.distrust[source, users.position(user)]]
    halted = [users.ids[user] for user in view.halted() if users.ids[user] in chain or view.graph.trust[user, target]]
    context = Context(
        settings, view.method.max_hops, source in view.graph.sources(), foes, sorted(halted), quota, banned
    )
    why = Explanation(
        view.source_id,
        target_id,
        status,
        "",
        float(weight),
        float(opposition),
        int(hops) or None,
        stale,
        stored_weight,
        _table(vouchers, "user"),
        _table(objectors, "user"),
        _table(paths, "path"),
    )
    return replace(why, sentence=sentence(why, context))


def _table(rows: list[Any], first: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[first, "contribution"]).astype({"contribution": float})
