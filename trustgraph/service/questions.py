"""Routes for a page view. Any token may use them."""

import asyncio
import math
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from fastapi import APIRouter, HTTPException, Query, Request

from trustgraph.core.errors import InputError
from trustgraph.core.ids import as_id, as_ids
from trustgraph.recommending import serving
from trustgraph.recommending.serving import Current, listed, similar_items
from trustgraph.reports.answers import Answer
from trustgraph.reports.plain import plain
from trustgraph.service import shapes
from trustgraph.service.access import hides_objectors
from trustgraph.service.describing import Paged, Results
from trustgraph.service.shapes import Text, failures
from trustgraph.service.workers import ReadyWorkers
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.views.view import View

router = APIRouter(tags=["questions"])


@router.post("/v1/assess", response_model=Results[shapes.Assessment])
async def assess(asked: shapes.AssessRequest, workers: ReadyWorkers, request: Request) -> Any:
    """A verdict on each target, in their order. An unknown target is `unknown`, and no error."""
    source, targets = None if asked.source is None else as_id(asked.source), as_ids(asked.targets)
    for_members = hides_objectors(request)
    return {"results": await workers.quick(lambda: assessments(workers.view, source, targets, for_members))}


def assessments(view: View, source: str | None, targets: list[str], for_members: bool) -> list[dict[str, Any]]:
    answers = view.answers([source] * len(targets), targets, for_members)
    return [assessment(target, answer) for target, answer in zip(targets, answers, strict=True)]


def assessment(target: str, answer: Answer) -> dict[str, Any]:
    return {
        "target": target,
        "verdict": answer.verdict,
        "chance": None if math.isnan(answer.chance) else answer.chance,
        "view": answer.view,
        "reason": answer.reason,
        "evidence": {"ground": answer.ground, "vouchers": answer.vouchers, "objectors": answer.objectors},
    }


@router.get("/v1/explain", response_model=shapes.Why, responses=failures(404))
async def explain(source: Text, target: Text, workers: ReadyWorkers, request: Request) -> Any:
    """Should the source trust the target, and why?"""
    for_members = hides_objectors(request)

    def explained(snapshot: Snapshot) -> dict[str, Any]:
        why = plain((snapshot.without_distrust() if for_members else snapshot).explain(source, target))
        hidden = dict.fromkeys(("status", "sentence", "opposition", "objectors") if for_members else ())
        return assessments(workers.view, source, [target], for_members)[0] | why | hidden

    return await workers.about([source, target], explained)


@router.get("/v1/trusted", response_model=Results[shapes.TrustedUser], responses=failures(404))
async def trusted(
    user: Text, workers: ReadyWorkers, request: Request, limit: Annotated[int, Query(ge=1, le=shapes.MAX_TARGETS)] = 100
) -> Any:
    """Whom a user trusts, directly and then by inference, the largest weight first."""
    listing = partial(_trusted_for_members, workers.view) if hides_objectors(request) else Snapshot.trusted
    return {"results": await workers.about([user], lambda snapshot: plain(listing(snapshot, user, limit)))}


def _trusted_for_members(view: View, snapshot: Snapshot, user: str, limit: int) -> pd.DataFrame:
    """Inference that heeds distrust would show who objects, so the verdict does the filtering."""
    table = snapshot.without_distrust().trusted(user).assign(opposition=np.nan)
    answers = view.answers([user] * len(table), table["user"].tolist(), for_members=True)
    return table[(table["hops"] == 1) | np.array([answer.verdict == "trust" for answer in answers], bool)][:limit]


@router.post(
    "/v1/recommend",
    response_model=Results[shapes.Recommendation],
    response_model_exclude_none=True,
    responses=failures(409),
)
async def recommend(asked: shapes.RecommendRequest, workers: ReadyWorkers, request: Request) -> Any:
    """The best items that the user hasn't rated, best first."""
    user = None if asked.user is None else as_id(asked.user)
    if asked.reasons and asked.n > shapes.MAX_REASONS:
        raise InputError(f"Reasons are given for lists of up to {shapes.MAX_REASONS} items.")
    now = await _current_for(workers, user)
    if hides_objectors(request) and not now.model.hides_objectors:
        raise HTTPException(
            409,
            f"Lists of the model {now.model.name} could tell a member who distrusts whom, so they take a moderator's "
            "token: run `trustgraph train` for the Recommender, whose lists are fit to show.",
        )
    return {"results": await workers.quick(_recommendations, now, user, asked)}


@router.get("/v1/similar", response_model=Results[shapes.SimilarItem], responses=failures(404, 409))
async def similar(item: Text, workers: ReadyWorkers, n: Annotated[int, Query(ge=1, le=shapes.MAX_TARGETS)] = 10) -> Any:
    """The items that are most like this one, the most similar first."""
    now = _current(workers)
    return {"results": await workers.quick(lambda: plain(similar_items(now, item, n)))}


@router.post("/v1/stars", response_model=Results[shapes.Stars], responses=failures(409))
async def stars(asked: shapes.StarsRequest, workers: ReadyWorkers) -> Any:
    """Each item's score, in their order, for a visitor or as a user's circle sees it."""
    now = await _current_for(workers, user := None if asked.user is None else as_id(asked.user))
    return {"results": await workers.quick(lambda: plain(serving.stars(now, asked.items, user)))}


@router.get("/v1/reviewers", response_model=Paged[shapes.Reviewer], responses=failures(409))
async def reviewers(
    item: Text,
    workers: ReadyWorkers,
    user: Text | None = None,
    offset: shapes.Offset = 0,
    limit: Annotated[int, Query(ge=1, le=shapes.MAX_TARGETS)] = 50,
) -> Any:
    """An item's raters, the most worth reading first. Clicks and purchases aren't listed."""
    table = await workers.quick(serving.reviewers, await _current_for(workers, user), item, user)
    return {"total": len(table), "results": plain(table[offset : offset + limit])}


async def _current_for(workers: ReadyWorkers, user: str | None) -> Current:
    """With that user's own edits."""
    if user and workers.live.lists.lack_news_of(user):
        await asyncio.to_thread(workers.live.lists.take_in, workers.view.now.replica)
    return _current(workers)


def _current(workers: ReadyWorkers) -> Current:
    if (now := workers.live.lists.now) is None:
        raise HTTPException(409, "There is no model to recommend with: run `trustgraph train`.")
    return now


def _recommendations(now: Current, user: str | None, asked: shapes.RecommendRequest) -> list[dict[str, Any]]:
    columns = listed(now, [user], asked.n, asked.candidates, asked.exclude, "popular", asked.variety)
    items = columns["item"].tolist()
    reasons = now.model.reasons_for(columns["user"], items) if asked.reasons else [None] * len(items)
    rows = zip(items, columns["score"].tolist(), columns["basis"], reasons, strict=True)
    return [dict(zip(("item", "score", "basis", "reason"), row, strict=True)) for row in rows]
