"""The bodies of cases, accounts, actions, the audit log and tokens."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, StrictBool, StrictInt, StrictStr

from trustgraph.cases.findings import Kind
from trustgraph.core.dates import to_datetimes
from trustgraph.moderation import accounts, previews
from trustgraph.moderation.tokens import Role, Token
from trustgraph.reports.community import Complaint, UserReport
from trustgraph.reports.plain import plain
from trustgraph.service.describing import Paged, fields_of
from trustgraph.service.shapes import Asked, Assessment, Id
from trustgraph.service.shapes_of_edits import By, Forgotten, Key, Remark, Until, When
from trustgraph.store import audit

MAX_ACCOUNTS, MAX_CASES = 1000, 100
Name = Literal["ban", "unban", "vet", "unvet", "revert", "dismiss", "withdraw", "reinstate", "strike", "clear"]
_FROM_SECONDS = BeforeValidator(lambda seconds: plain(to_datetimes(np.array([seconds]))[0]))


class Reason(BaseModel):
    """A pile-on has two `readings`, "mob" and "cheat", each with the facts that speak for it."""

    kind: Kind
    why: str
    readings: dict[str, list[str]]


class Member(BaseModel):
    """An action on the whole case is against its `suspect`s. It is open while any member or item is `undecided`."""

    user: str
    roles: list[str]
    suspect: bool
    undecided: bool


class Case(BaseModel):
    """`time` is that of its latest evidence, and `since` that at which a burst began, which a revert may go back to."""

    id: str
    kind: Kind
    why: str
    harm: float
    came_back: bool
    backlog: Annotated[bool, Field(description="It has had no evidence for 30 days.")]
    closed: bool
    time: Annotated[str | None, _FROM_SECONDS]
    since: Annotated[str | None, _FROM_SECONDS]
    total_reasons: int
    total_members: int
    reasons: list[Reason]
    members: list[Member]
    items: list[str]
    undecided_items: list[str]


class Cases(Paged[Case]):
    current: Annotated[bool, Field(description="False while the latest edits are still being searched.")]


class Witnesses(Paged[accounts.Described]):
    say: float


@fields_of(UserReport, without=("user", "rank", "users", "as_of", "history"))
@fields_of(accounts.Account, without=("report", "answer", "why_established", "why_heard", "trusts", "distrusts"))
class Account(Assessment):
    vouchers: Witnesses
    objectors: Witnesses
    complaints: Paged[Complaint]
    cases: list[str]


class Reasoned(Asked):
    reason: Annotated[Remark, Field(description="It is needed, except in a dry run.")] = None
    by: By = None
    dry_run: Annotated[StrictBool, Field(description="Only say what it would change.")] = False


class Decision(Reasoned):
    """Name users, items or cases. With cases alone, it is for the suspects, or for the items."""

    action: Name
    case: Key | None = None
    cases: list[Key] = Field([], max_length=MAX_CASES)
    users: list[Id] = Field([], max_length=MAX_ACCOUNTS)
    items: list[Id] = Field([], max_length=MAX_ACCOUNTS)
    since: Annotated[When, Field(description="For a revert, as in /v1/revert.")] = None
    arrived_since: When = None
    until: Until = None
    author: Annotated[Id | None, Field(description="For a strike: who objects to the one account in `users`.")] = None
    seen: Annotated[
        Annotated[StrictInt, Field(ge=0)] | None,
        Field(description="From the dry run. If anybody has acted since, or a clearing has a new objector, it is 409."),
    ] = None


class Undoing(Reasoned):
    id: Key


@fields_of(audit.Entry, without=("aliases",))
class Entry(BaseModel):
    """`users` and `items` are those for which the action was news. `token` names the token that was used."""

    at: Annotated[str, _FROM_SECONDS]


@fields_of(previews.Preview, without=("said", "established"))
class Preview(BaseModel):
    """`news` are those for whom it would change something. `earlier` are the latest entries about them."""

    closes: list[Reason]
    total_verdicts: int
    total_statements: int
    newly_established: int
    no_longer_established: int
    earlier: list[Entry]


class ForgettingPreview(Preview, Forgotten):
    """What forgetting would remove and leave, and whose verdicts that would change."""


class Outcome(BaseModel):
    """A dry run has the preview, and an action its entry in the log, unless it changed nothing."""

    preview: Preview | None = None
    entry: Entry | None = None


class NewToken(Asked):
    name: Annotated[StrictStr, Field(max_length=60)]
    role: Role


class Secret(NewToken):
    token: Annotated[str, Field(description="It can't be had again.")]


@fields_of(Token, without=("digest",))
class NamedToken(BaseModel):
    made_at: str
    revoked_at: str | None
