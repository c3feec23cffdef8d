"""Routes for all that the console does, for teams with tools of their own."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request

from trustgraph.cases.case import Case
from trustgraph.cases.findings import Finding, Kind
from trustgraph.moderation import tokens
from trustgraph.moderation.previews import Preview
from trustgraph.moderation.records import log_filters
from trustgraph.reports.plain import plain
from trustgraph.service import shapes_of_cases as shapes
from trustgraph.service.access import Caller, require_own_token, requires, signature
from trustgraph.service.describing import Paged, Results
from trustgraph.service.moderator import Moderator
from trustgraph.service.questions import assessment
from trustgraph.service.shapes import MAX_TARGETS, Offset, Text, failures
from trustgraph.service.shapes_of_edits import Remark, Stored
from trustgraph.service.workers import ReadyWorkers

router = APIRouter(tags=["moderation"], dependencies=requires("moderate"), responses=failures(403, 404, 409))
Words = Annotated[Remark, Query()]
_OWN_TOKEN = [Depends(require_own_token)]
_IN_A_LIST = slice(10)


async def _moderator(workers: ReadyWorkers, token: Caller) -> Moderator:
    return Moderator(workers, token)


async def _page(offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=MAX_TARGETS)] = 50) -> slice:
    return slice(offset, offset + limit)


AsModerator = Annotated[Moderator, Depends(_moderator)]
Page = Annotated[slice, Depends(_page)]


@router.get("/v1/cases", response_model=shapes.Cases)
async def list_cases(moderator: AsModerator, page: Page, kind: Kind | None = None, backlog: bool | None = None) -> Any:
    """The open cases, the most harmful first and the backlog last, each with its first ten reasons and members."""
    queue, is_current = await moderator.queue()
    listed = await moderator.workers.quick(
        lambda: [_case(case, _IN_A_LIST) for case in queue.cases(kind, page, backlog)]
    )
    return {"total": queue.count(kind, backlog), "current": is_current, "results": listed}


@router.get("/v1/case", response_model=shapes.Case)
async def one_case(id: shapes.Key, moderator: AsModerator, page: Page) -> Any:
    """One case, with a page of its reasons and of its members. If it is decided and its evidence gone, it is 409."""
    return _case(await moderator.case(id, also_closed=True), page)


@router.get("/v1/account", response_model=shapes.Account)
async def account(user: Text, moderator: AsModerator, page: Page) -> Any:
    """The community's view of one account, with a page of its vouchers, of its objectors and of the complaints."""
    found, cases = await moderator.account(user)
    sides = {
        name: {"total": len(table), "say": table["say"].sum(), "results": plain(table[page])}
        for name, table in (("vouchers", found.vouchers), ("objectors", found.objectors))
    }
    more = {"neighbours": plain(found.neighbours), "timeline": plain(found.timeline), "period": found.period}
    more["complaints"] = {"total": len(found.report.complaints), "results": plain(found.report.complaints[page])}
    more["cases"] = [case.id for case in cases]
    return vars(found.report) | assessment(found.report.user, found.answer) | sides | more


@router.post("/v1/actions", response_model=shapes.Outcome)
async def act(asked: shapes.Decision, moderator: AsModerator, page: Page) -> Any:
    """Act on accounts, items or cases. A case stays open until all of its undecided members and items are decided."""
    plan = await moderator.plan(asked)
    if asked.dry_run:
        return {"preview": _preview(await moderator.preview(plan.action), plan.closes, page)}
    return {"entry": await moderator.act(plan.action)}


@router.post("/v1/undo", response_model=shapes.Outcome)
async def undo(asked: shapes.Undoing, moderator: AsModerator, page: Page) -> Any:
    """Undo an entry of the log. A case that it closed is open again."""
    if asked.dry_run:
        return {"preview": _preview((await moderator.preview_of_undo(asked.id))[1], [], page)}
    return {"entry": await moderator.undo(asked.id, asked.reason, asked.by)}


@router.get("/v1/forget", response_model=shapes.ForgettingPreview)
async def preview_forgetting(user: Text, moderator: AsModerator, page: Page) -> Any:
    """What forgetting a user would change. That can't be undone."""
    report, effects = await moderator.preview_of_forgetting(user)
    return plain(report) | _preview(effects, [], page)


@router.get("/v1/audit", response_model=Paged[shapes.Entry])
async def audit(
    moderator: AsModerator,
    page: Page,
    containing: Words = None,
    user: Text | None = None,
    by: Words = None,
    action: Words = None,
    since: Annotated[str | None, Query(max_length=60)] = None,
) -> Any:
    """The log of moderators' actions, the newest first. `containing` is part of a reason, a name or an id."""
    filters = log_filters(containing, user, by, action, since)
    total, entries = await moderator.log(offset=page.start, limit=page.stop - page.start, **filters)
    return {"total": total, "results": entries}


@router.get("/v1/tokens", response_model=Results[shapes.NamedToken], dependencies=_OWN_TOKEN)
async def list_tokens(workers: ReadyWorkers) -> Any:
    """The named tokens, revoked ones too."""
    return {"results": plain(await workers.in_neo4j(tokens.list_tokens, workers.live.store))}


@router.post("/v1/tokens", response_model=shapes.Secret, dependencies=_OWN_TOKEN)
async def create_token(asked: shapes.NewToken, workers: ReadyWorkers, token: Caller, request: Request) -> Any:
    """Make a named token. Other copies of the service take it within a second."""
    secret = await workers.write(tokens.create_token, workers.live.store, asked.name, asked.role, signature(token))
    await workers.in_neo4j(request.app.state.access.read_again)
    return vars(asked) | {"token": secret}


@router.delete("/v1/tokens", response_model=Stored, dependencies=_OWN_TOKEN)
async def revoke_token(name: Text, workers: ReadyWorkers, token: Caller, reason: Words = None) -> Any:
    """It answers once every copy of the service refuses the token."""
    await workers.write(tokens.revoke_token, workers.live.store, name, signature(token, reason=reason))
    return {"result": "removed"}


def _reasons(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    def worded(finding: Finding) -> dict[str, list[str]]:
        return {reading: list(map("".join, facts)) for reading, facts in finding.readings.items()}

    return [{"kind": finding.kind, "why": "".join(finding.why), "readings": worded(finding)} for finding in findings]


def _case(case: Case, page: slice) -> dict[str, Any]:
    suspects, undecided, members = set(case.suspects), set(case.open_users), list(case.roles.items())
    as_they_are = "id", "kind", "why", "harm", "came_back", "backlog", "closed", "time", "since", "items"
    return {name: getattr(case, name) for name in as_they_are} | {
        "total_reasons": len(case.findings),
        "total_members": len(members),
        "reasons": _reasons(case.findings[page]),
        "undecided_items": case.open_items,
        "members": [
            {"user": user, "roles": roles, "suspect": user in suspects, "undecided": user in undecided}
            for user, roles in members[page]
        ],
    }


def _preview(found: Preview, closes: list[Finding], page: slice) -> dict[str, Any]:
    return vars(found) | {
        "closes": _reasons(closes[page]),
        "total_verdicts": len(found.verdicts),
        "total_statements": len(found.statements),
        "verdicts": plain(found.verdicts[page]),
        "statements": plain(found.statements[page]),
        "newly_established": found.established[0],
        "no_longer_established": found.established[1],
    }
