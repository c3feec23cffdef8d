"""The bodies of cases, accounts, actions, the audit log and tokens."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr

from trustgraph.cases.findings import Kind
from trustgraph.moderation.tokens import Role
from trustgraph.service.shapes import Asked, Assessment, Id, Verdict, Witness
from trustgraph.service.shapes_of_edits import By, Forgotten, Key, Remark, When

MAX_ACCOUNTS = 1000
Name = Literal["ban", "unban", "vet", "unvet", "revert", "dismiss", "withdraw", "reinstate"]


class Reason(BaseModel):
    kind: Kind
    why: str


class Member(BaseModel):
    """An action on the whole case is against its `suspect`s."""

    user: str
    roles: list[str]
    suspect: bool


class Case(BaseModel):
    """`time` is that of its latest evidence, and `since` that at which a burst began, which a revert may go back to."""

    id: str
    kind: Kind
    why: str
    harm: float
    came_back: bool
    time: str | None
    since: str | None
    total_reasons: int
    total_members: int
    reasons: list[Reason]
    members: list[Member]
    items: list[str]


class Cases(BaseModel):
    total: int
    current: Annotated[bool, Field(description="False while the latest edits are still being searched.")]
    results: list[Case]


class Described(Witness):
    verdict: Verdict
    established: bool
    banned: bool


class Witnesses(BaseModel):
    total: int
    say: float
    results: list[Described]


class Neighbour(BaseModel):
    user: str
    verdict: Verdict
    sign: Literal[1, -1]
    direction: Annotated[Literal["about", "by"], Field(description="A statement about the account, or by it.")]


class Period(BaseModel):
    start: str
    vouchers: int
    objectors: int


class Account(Assessment):
    standing: float
    credibility: float
    say: float
    anchor: bool
    banned: bool
    vetted: bool
    established: bool
    why_established: str
    vouchers: Witnesses
    objectors: Witnesses
    neighbours: list[Neighbour]
    period: str
    timeline: list[Period]
    cases: list[str]


class Reasoned(Asked):
    reason: Annotated[Remark, Field(description="It is needed, except in a dry run.")] = None
    by: By = None
    dry_run: Annotated[StrictBool, Field(description="Only say what it would change.")] = False


class Decision(Reasoned):
    """Name users, items or a case. With a case alone, it is for the suspects, or for the items."""

    action: Name
    case: Key | None = None
    users: list[Id] = Field([], max_length=MAX_ACCOUNTS)
    items: list[Id] = Field([], max_length=MAX_ACCOUNTS)
    since: Annotated[When, Field(description="For a revert, as in /v1/revert.")] = None
    arrived_since: When = None
    seen: Annotated[
        Annotated[StrictInt, Field(ge=0)] | None,
        Field(description="From the dry run. If anybody has acted on the same accounts since, the answer is 409."),
    ] = None


class Undoing(Reasoned):
    id: Key


class Entry(BaseModel):
    """`users` and `items` are those for which the action was news. `token` names the token that was used."""

    id: str
    at: str
    action: str
    by: str | None
    token: str | None
    reason: str | None
    users: list[str]
    items: list[str]
    forgotten: int
    case: str | None
    detail: str | None
    undoes: str | None
    undone_by: str | None


class Entries(BaseModel):
    total: int
    results: list[Entry]


class VerdictChange(BaseModel):
    user: str
    before: Verdict
    after: Verdict


class StatementChange(BaseModel):
    source: str
    target: str
    before: float
    after: float


class Preview(BaseModel):
    """`news` are those for whom it would change something. `earlier` are the latest entries about them."""

    news: list[str]
    closes: list[Reason]
    total_verdicts: int
    total_statements: int
    verdicts: list[VerdictChange]
    statements: list[StatementChange]
    newly_established: int
    no_longer_established: int
    seen: int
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


class NamedToken(BaseModel):
    name: str
    role: Role
    made_by: str | None
    made_at: str
    revoked_at: str | None


class NamedTokens(BaseModel):
    results: list[NamedToken]
