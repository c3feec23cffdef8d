"""Why one user does or doesn't trust another, and the same in numbers for many pairs."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from trustgraph.core.errors import InputError
from trustgraph.core.explanations import Explanation
from trustgraph.core.ids import Id, as_id
from trustgraph.core.progress import task
from trustgraph.core.settings import InferenceSettings
from trustgraph.files import read_pairs
from trustgraph.inference import method_for
from trustgraph.inference.differences import differences
from trustgraph.inference.statuses import pair_statuses, reaches_in
from trustgraph.operations.explain.pictures import pair_picture
from trustgraph.operations.explain.sentences import Context, sentence
from trustgraph.operations.explain.viewpoint import Viewpoint
from trustgraph.operations.refresh.survey import read_graph
from trustgraph.pages import render
from trustgraph.store.gateway import Transaction
from trustgraph.store.inferred import read_inferred
from trustgraph.store.nodes import spelled
from trustgraph.store.state import Store

PATHS = 5


def explain(store: Store, source: Id, target: Id) -> Explanation:
    return store.ask(partial(_explain, store.settings or InferenceSettings(), as_id(source), as_id(target)))


def _explain(settings: InferenceSettings, source_id: str, target_id: str, tx: Transaction) -> Explanation:
    source_id, target_id = spelled(tx, "user", [source_id, target_id])
    view = Viewpoint(tx, settings, source_id)
    view.include([target_id])
    status, weight, opposition, hops = view.statuses(view.users.index.positions(target_id)).iloc[0]
    chain = []
    if status in ("faint", "blocked"):
        chain = view.chain(target_id, view.dead_ends() if status == "faint" else np.empty(0, int))
    view.include([*chain, *view.users.index.ids[view.halted()]])

    users, source, target = view.users.index, view.source, view.users.index.position(target_id)
    vouchers, objectors, paths, quota = [], [], [(chain, 0.0)] if chain else [], None
    if status != "self":
        evidence = view.method.evidence(source, target, PATHS)
        vouchers, objectors = (
            [(users.ids[user], part) for user, part in side] for side in (evidence.vouchers, evidence.objectors)
        )
        paths += [(users.ids[path].tolist(), part) for path, part in evidence.paths]
        quota = evidence.quota and (users.ids[evidence.quota[0]], evidence.quota[1])

    stored, _ = read_inferred(tx, view.users, np.array([source]))
    stored, computed = stored[stored.target == target], view.method.edges(np.array([source]))
    stale = any(vars(differences(stored, computed[computed.target == target], settings.tolerance).changes).values())
    foes = [user for user in chain[1:] if view.graph.distrust[source, users.position(user)]]
    halted = [users.ids[user] for user in view.halted() if users.ids[user] in chain or view.graph.trust[user, target]]
    context = Context(settings, view.method.max_hops, source in view.graph.sources(), foes, sorted(halted), quota)
    why = Explanation(
        source_id,
        target_id,
        status,
        "",
        float(weight),
        float(opposition),
        int(hops) or None,
        stale,
        float(stored.weight[0]) if len(stored) else None,
        _table(vouchers, "user"),
        _table(objectors, "user"),
        _table(paths, "path"),
    )
    why = replace(why, sentence=sentence(why, context))
    return replace(why, _draw=partial(render, pair_picture(view, why)))


def _table(rows: list[Any], first: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[first, "contribution"]).astype({"contribution": float})


def score(store: Store, pairs: Any, options: dict[str, Any]) -> pd.DataFrame:
    asked = read_pairs(pairs, **options) if isinstance(pairs, str | PathLike | pd.DataFrame) else _listed(pairs)
    settings = store.settings or InferenceSettings()
    with task("Scoring pairs"):
        users, graph = store.ask(partial(read_graph, settings=settings))
        sources, targets = users.index.positions(asked.to_numpy().ravel()).reshape(-1, 2).T
        method = method_for(graph, settings)
        found = pair_statuses(graph, settings, method, sources, targets, reaches_in(graph, method.max_hops))
    return pd.concat([asked, found.drop(columns="hops")], axis=1)


def _listed(pairs: Any) -> pd.DataFrame:
    rows = []
    for pair in pairs if isinstance(pairs, Iterable) else [pairs]:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise InputError(f"Each pair must be (source, target), not {pair!r:.80}.")
        rows.append([as_id(id) for id in pair])
    return pd.DataFrame(rows, columns=["source", "target"])
