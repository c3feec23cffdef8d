"""A moderator's work, as the API and the console both do it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from fastapi import HTTPException

from trustgraph.cases.findings import Finding, ids_in_evidence
from trustgraph.cases.queue import Case, Queue
from trustgraph.changes.kinds import end_of_ban, kind_of
from trustgraph.core.errors import ConflictError, InputError, UnknownIdError
from trustgraph.core.ids import as_id, as_ids
from trustgraph.editing import forget
from trustgraph.moderation import accounts, previews
from trustgraph.moderation.actions import Action, count_seen, in_words
from trustgraph.moderation.history import complaints
from trustgraph.moderation.reverting import Cutoff
from trustgraph.moderation.tokens import Token
from trustgraph.reports.forgetting import ForgetReport
from trustgraph.service.access import signature
from trustgraph.service.shapes_of_cases import MAX_ACCOUNTS, Decision
from trustgraph.service.workers import Workers
from trustgraph.store import audit
from trustgraph.store.audit import Entry


@dataclass(frozen=True, eq=False)
class Plan:
    """An action, and the findings that it closes."""

    action: Action
    closes: list[Finding]


class Moderator:
    def __init__(self, workers: Workers, token: Token) -> None:
        self.workers, self.token = workers, token

    async def queue(self) -> tuple[Queue, bool]:
        """Also whether it has every edit so far."""
        queue, is_current = await self.workers.in_neo4j(self.workers.live.cases.queue)
        if queue is None:
            raise HTTPException(503, "The service is still looking for cases; try again.")
        return queue, is_current

    async def case(self, id: str, users: list[str] | None = None) -> Case:
        """If it has been decided, the error says by whom."""
        if case := (await self.queue())[0].case(id):
            return case
        if entries := (await self.log(users=users or [], in_case=id, limit=1))[1]:
            raise ConflictError(f"This case is closed: {in_words(entries[0])}. Nothing was changed.")
        raise UnknownIdError("There is no such case, or its evidence has gone.")

    async def account(self, user: str) -> tuple[accounts.Account, list[Case]]:
        found = await self.workers.about([user], lambda snapshot: accounts.account(snapshot, user))
        said = await self.workers.in_neo4j(complaints, self.workers.live.store, user)
        found = replace(found, report=replace(found.report, complaints=said))
        queue = (await self.workers.in_neo4j(self.workers.live.cases.queue))[0]
        return found, queue.cases_of(found.report.user) if queue else []

    async def log(self, **filters: Any) -> tuple[int, list[Entry]]:
        return await self.workers.in_neo4j(self.workers.live.store.read, lambda tx: audit.search(tx, **filters))

    async def plan(self, asked: Decision) -> Plan:
        name, users, items = asked.action, as_ids(asked.users), as_ids(asked.items)
        closes: list[Finding] = []
        if users if kind_of(name) == "item" else items:
            raise InputError("Withdrawing and reinstating take items, and every other action takes users.")
        who, until = signature(self.token, asked.by, asked.reason), end_of_ban(name, asked.until)
        author = None if asked.author is None else as_id(asked.author)
        action = Action(name, items or users, who, seen=asked.seen, until=until, author=author)
        if name == "revert":
            action = replace(action, cutoff=Cutoff.of(asked.since, asked.arrived_since))
        if asked.case:
            action, closes = await self._on_case(action, asked.case)
        elif name == "dismiss":
            queue, _ = await self.queue()
            cases = [case for user in users for case in queue.cases_of(user)]
            closes = list(dict.fromkeys(finding for case in cases for finding in case.findings_on(users)))
        if not action.ids or (name == "dismiss" and not closes):
            raise InputError("There is no open case to dismiss." if action.ids else "Choose whom this is for.")
        if name != "dismiss" and len(action.ids) > MAX_ACCOUNTS:
            raise InputError(f"One action takes up to {MAX_ACCOUNTS:,} accounts: choose some of them.")
        evidence = np.unique(np.concatenate([np.empty(0, np.int64), *(finding.evidence for finding in closes)]))
        return Plan(replace(action, evidence=evidence.tolist(), in_evidence=ids_in_evidence(closes)), closes)

    async def _on_case(self, action: Action, id: str) -> tuple[Action, list[Finding]]:
        named = list(action.ids) if action.kind == "user" else []
        case = await self.case(id, named)
        if action.name == "clear" and not action.ids:
            raise InputError("Name the accounts to clear, as a case may hold both sides.")
        whole = case.items if action.kind == "item" else list(case.roles) if action.name == "dismiss" else case.suspects
        action = replace(action, ids=action.ids or whole, case=case.id, others=list(case.roles))
        if action.seen is None:
            # Counted while the case is still open, so a decision that comes between is never taken as seen.
            seen = await self.workers.in_neo4j(self.workers.live.store.read, lambda tx: count_seen(tx, action))
            action, case = replace(action, seen=seen), await self.case(id, named)
        return action, case.findings_on(*([[], action.ids] if action.kind == "item" else [action.ids, []]))

    async def preview(self, action: Action) -> previews.Preview:
        store = self.workers.live.store
        return await self.workers.about(
            list(action.ids), lambda snapshot: previews.preview(store, snapshot, action), True
        )

    async def preview_of_forgetting(self, user: str) -> tuple[ForgetReport, previews.Preview]:
        effects = await self.preview(Action("forget", [user], signature(self.token)))
        return await self.workers.in_neo4j(
            forget.preview, self.workers.live.store, self.workers.live.snapshot, user
        ), effects

    async def act(self, action: Action) -> Entry:
        check_reason(action.signature.reason)
        return await self.workers.write(self.workers.live.act, action, many=True)

    async def preview_of_undo(self, id: str) -> tuple[Entry, previews.Preview]:
        return await self.workers.slow(lambda snapshot: previews.preview_of_undo(self.workers.live.store, snapshot, id))

    async def undo(self, id: str, reason: str | None, by: str | None = None) -> Entry:
        check_reason(reason)
        return await self.workers.write(self.workers.live.undo, id, signature(self.token, by, reason), many=True)


def check_reason(reason: str | None) -> None:
    if not (reason or "").strip():
        raise InputError("Give a reason, for the log.")
