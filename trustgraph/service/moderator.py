"""A moderator's work, as the API and the console both do it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastapi import HTTPException

from trustgraph.cases.case import Case
from trustgraph.cases.findings import Finding, ids_in_evidence
from trustgraph.cases.queue import Outcome, Queue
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

# These store their evidence. Any other action decides a case only by changing what it rests on.
_SETTLING = ("ban", "vet", "dismiss", "withdraw")
_RECENT_REASONS, _RECENT_ENTRIES = 4, 30


@dataclass(frozen=True, eq=False)
class Plan:
    """An action, and what it does to the `cases` that it is for."""

    action: Action
    cases: Sequence[Case] = ()
    outcome: Outcome | None = None

    @property
    def closes(self) -> list[Finding]:
        return self.outcome.closes if self.outcome else []


class Moderator:
    def __init__(self, workers: Workers, token: Token) -> None:
        self.workers, self.token = workers, token

    async def queue(self) -> tuple[Queue, bool]:
        """Also whether it has every edit so far."""
        queue, is_current = await self.workers.in_neo4j(self.workers.live.cases.queue)
        if queue is None:
            raise HTTPException(503, "The service is still looking for cases; try again.")
        return queue, is_current

    async def case(self, id: str, users: Sequence[str] = (), also_closed: bool = False) -> Case:
        """If it has been decided, the error says by whom."""
        if (case := (await self.queue())[0].case(id)) and (also_closed or not case.closed):
            return case
        if entries := (await self.log(users=[*users, *(case.roles if case else ())], in_case=id, limit=1))[1]:
            raise ConflictError(f"This case is closed: {in_words(entries[0], signature(self.token))}.")
        raise UnknownIdError("There is no such open case: its evidence may have gone.")

    async def recent_reasons(self, action: str) -> list[str]:
        """Those that this token gave for the same action."""
        entries = (await self.log(action=action, by=self.token.name, limit=_RECENT_ENTRIES))[1]
        return list(dict.fromkeys(entry.reason for entry in entries if entry.reason))[:_RECENT_REASONS]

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
        if users if kind_of(name) == "item" else items:
            raise InputError("Withdrawing and reinstating take items, and every other action takes users.")
        who, until = signature(self.token, asked.by, asked.reason), end_of_ban(name, asked.until)
        author = None if asked.author is None else as_id(asked.author)
        action = Action(name, items or users, who, seen=asked.seen, until=until, author=author)
        if name == "revert":
            action = replace(action, cutoff=Cutoff.of(asked.since, asked.arrived_since))
        cases: Sequence[Case] = ()
        if ids := list(dict.fromkeys([*filter(None, [asked.case]), *asked.cases])):
            action, cases = await self._on_cases(action, ids)
        elif name == "dismiss":
            queue = (await self.queue())[0]
            cases = [case for user in users for case in queue.cases_of(user) if user in case.open_users]
        if not action.ids:
            raise InputError("Choose whom this is for" + (", as the evidence is not one-sided." if cases else "."))
        if name == "dismiss" and not cases:
            raise InputError("There is no open case to dismiss.")
        if name != "dismiss" and len(action.ids) > MAX_ACCOUNTS:
            raise InputError(f"One action takes up to {MAX_ACCOUNTS:,} accounts: choose some of them.")
        if not cases or name not in _SETTLING:
            return Plan(action, cases)
        whole = [item for case in cases for item in case.items] if name == "dismiss" and not users else []
        named = ([], action.ids) if action.kind == "item" else (action.ids, whole)
        outcome = await self.workers.quick((await self.queue())[0].deciding, cases, *named)
        action = replace(action, evidence=outcome.evidence.tolist(), in_evidence=ids_in_evidence(outcome.touches))
        return Plan(action, cases, outcome)

    async def _on_cases(self, action: Action, ids: list[str]) -> tuple[Action, list[Case]]:
        async def open_cases(named: Sequence[str]) -> list[Case]:
            queue = (await self.queue())[0]
            found = await self.workers.quick(lambda: list(map(queue.case, ids)))
            return [
                case if case and not case.closed else await self.case(id, named)
                for id, case in zip(ids, found, strict=True)
            ]

        def all_of(field: str) -> list[str]:
            return list(dict.fromkeys(id for case in cases for id in getattr(case, field)))

        cases = await open_cases(named := action.ids if action.kind == "user" else [])
        if action.name == "clear" and not action.ids:
            raise InputError("Name the accounts to clear, as a case may hold both sides.")
        whole = all_of("items" if action.kind == "item" else "roles" if action.name == "dismiss" else "suspects")
        action = replace(action, ids=action.ids or whole, case=None if ids[1:] else cases[0].id, others=all_of("roles"))
        if action.seen is None:
            # Counted while the cases are still open, so a decision that comes between is never taken as seen.
            seen = await self.workers.in_neo4j(self.workers.live.store.read, lambda tx: count_seen(tx, action))
            action, cases = replace(action, seen=seen), await open_cases(named)
        return action, cases

    async def preview(self, action: Action) -> previews.Preview:
        live = self.workers.live
        return await self.workers.heavy(lambda: previews.preview(live.store, live.current_view(), action))

    async def preview_of_forgetting(self, user: str) -> tuple[ForgetReport, previews.Preview]:
        effects = await self.preview(Action("forget", [user], signature(self.token)))
        return await self.workers.in_neo4j(
            forget.preview, self.workers.live.store, self.workers.live.current_view, user
        ), effects

    async def act(self, action: Action) -> Entry | None:
        """None if it changed nothing, and so isn't logged."""
        check_reason(action.signature.reason)
        entry = await self.workers.write(self.workers.live.act, action, many=True)
        return entry if entry.users or entry.items or action.evidence else None

    async def preview_of_undo(self, id: str) -> tuple[Entry, previews.Preview]:
        live = self.workers.live
        return await self.workers.heavy(lambda: previews.preview_of_undo(live.store, live.current_view(), id))

    async def undo(self, id: str, reason: str | None, by: str | None = None) -> Entry:
        check_reason(reason)
        return await self.workers.write(self.workers.live.undo, id, signature(self.token, by, reason), many=True)


def check_reason(reason: str | None) -> None:
    if not (reason or "").strip():
        raise InputError("Give a reason, for the log.")
