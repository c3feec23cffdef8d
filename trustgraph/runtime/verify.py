"""Stored edges and verdicts beside a fresh computation: `verify`, and `infer --dry-run`."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from trustgraph.core.checks import Count, checked
from trustgraph.core.progress import task
from trustgraph.inference.differences import Differences, differences
from trustgraph.inference.methods import batches, edges_by_batch, refuse_too_many_edges
from trustgraph.refresh.engines import choose_engine
from trustgraph.refresh.inference_state import InferenceState
from trustgraph.refresh.pipeline import Pipeline, Request
from trustgraph.refresh.plan import Plan, plan_round
from trustgraph.replica.follower import Followed
from trustgraph.reports.inference import Changes, InferenceReport, VerifyReport
from trustgraph.runtime.publishing import Publisher
from trustgraph.schema.edges import InferredEdges
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store.inferred import count_inferred, read_inferred
from trustgraph.store.state import Store

_EXAMPLES = 5


def dry_run(pipeline: Pipeline, request: Request) -> InferenceReport:
    """What `infer` would write. It writes nothing."""
    started, store = time.perf_counter(), pipeline.store()
    plan = _whole_plan(pipeline.follower.scan(), request.settings(store))
    refuse_too_many_edges(plan.state.method, plan.sources, plan.state.most_edges, request.limit(store))
    changes = sum(
        (found.changes for _, found in _compared(store, plan, request.tolerance(store), request.scheduler)), Changes()
    )
    return InferenceReport(
        choose_engine(plan.state, request.engine, request.scheduler),
        plan.state.settings,
        plan.changed,
        len(plan.sources),
        **vars(changes),
        edges=store.read(count_inferred) + changes.added - changes.removed,
        seconds=time.perf_counter() - started,
        dry_run=True,
        unreadable=plan.state.replica.faults.lines(),
    )


def verify(
    pipeline: Pipeline, verdicts: Publisher, sample: int | None, repair: bool, seed: int | None, wait: float
) -> VerifyReport:
    sample = checked("sample", sample, Count | None)
    now = pipeline.follower.scan()
    store, stale_verdicts = now.store, verdicts.count_stale(now) or 0
    plan = _whole_plan(now, store.settings or InferenceSettings())
    plan.state.replica.faults.warn()
    if sample is not None:
        drawn = np.sort(np.random.default_rng(seed).permutation(len(plan.sources))[:sample])
        plan = replace(plan, sources=plan.sources[drawn], stored=plan.stored[drawn])
    ids = np.append(plan.state.users.index.ids, "a node that isn't a user")
    changes, differing = Changes(), set()
    examples: list[str] = []
    for stored, found in _compared(store, plan, plan.state.settings.tolerance, None):
        changes += found.changes
        for what, edges in {"missing": found.missing, "wrong": found.corrected, "extra": stored[found.surplus]}.items():
            differing.update(ids[edges.source])
            shown = edges[: _EXAMPLES - len(examples)]
            examples += [f"{what}: {a} → {b}" for a, b in zip(ids[shown.source], ids[shown.target], strict=True)]
    examples += [f"extra: the node with id(n) = {node} is no longer a user" for node in plan.strays[:1]]
    count = len(differing) + len(plan.strays)
    mended = pipeline.run(Request(repair=frozenset(differing), wait=wait)) if repair and count else None
    if repair and (count or stale_verdicts):
        verdicts.update_if_stored(wait)
    ok, total = repair or not (count or stale_verdicts), len(plan.sources) + len(plan.strays)
    return VerifyReport(
        ok, total, count, changes.added, changes.changed, changes.removed, examples, mended, stale_verdicts
    )


def _whole_plan(now: Followed, settings: InferenceSettings) -> Plan:
    return plan_round(now.store, InferenceState.of(now.replica, settings), also=True)


def _compared(
    store: Store, plan: Plan, tolerance: float, scheduler: str | None
) -> Iterator[tuple[InferredEdges, Differences]]:
    jobs = batches(plan.sources, np.maximum(plan.stored, plan.state.most_edges))
    with task("Comparing", len(plan.sources)) as advance:
        for sources, computed in zip(jobs, edges_by_batch(plan.state.method, jobs, scheduler), strict=True):
            stored, _ = store.read(partial(read_inferred, users=plan.state.users, sources=sources))
            yield stored, differences(stored, computed, tolerance)
            advance(len(sources))
