"""The bodies of edits and of their answers."""

from abc import abstractmethod
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr

from trustgraph.changes import kinds
from trustgraph.core.remarks import MAX_REF_LENGTH, MAX_REMARK_LENGTH
from trustgraph.moderation.tokens import Token
from trustgraph.reports.forgetting import ForgetReport
from trustgraph.service.access import SERVICE, signature
from trustgraph.service.describing import fields_of
from trustgraph.service.shapes import Asked, Id
from trustgraph.tables.rows import MAX_WEIGHT

MAX_EDITS = 1000
# Neo4j can index no longer one.
_LONGEST_STORED_ID = 8192

When = Annotated[StrictStr, Field(max_length=60)] | Annotated[float, Field(strict=True)] | None
Time = Annotated[
    When,
    Field(description="ISO 8601 or Unix seconds; by default now. With one, the edit yields to a newer stored one."),
]
Key = Annotated[StrictStr, Field(pattern="^[0-9a-f]{16}$")]
Remark = Annotated[StrictStr, Field(max_length=MAX_REMARK_LENGTH)] | None
Ref = Annotated[StrictStr, Field(max_length=MAX_REF_LENGTH)] | None
Until = Annotated[When, Field(description="When a ban ends by itself: ISO 8601 or Unix seconds.")]
By = Annotated[Remark, Field(description=f'Who acts; by default the name of the token, or "{SERVICE}".')]


class Edited(Asked):
    @abstractmethod
    def edit(self, token: Token) -> kinds.Change: ...


class Statement(Edited):
    source: Id
    target: Id
    weight: Annotated[
        float, Field(strict=True, ge=-MAX_WEIGHT, le=MAX_WEIGHT, description="Negative is distrust, and 0 retracts.")
    ]
    time: Time = None
    by: By = None
    ref: Annotated[
        Ref | StrictInt, Field(description="The dealing. Dealings add up, and the same ref corrects one.")
    ] = None
    reason: Annotated[Remark, Field(description="The speaker's words. Only moderators get them, and the ref.")] = None
    verified: Annotated[StrictBool, Field(description="You vouch for the dealing, as for a paid order.")] = False

    def edit(self, token: Token) -> kinds.Change:
        who, sign = signature(token, self.by, self.reason), -1 if self.weight < 0 else 1
        moderator = who if token.may("moderate") and not self.weight else None
        evidence = self.ref, None if moderator else self.reason, self.verified
        return kinds.statement(
            self.source, self.target, abs(self.weight), sign, self.time, who.by, *evidence, moderator
        )


class Rating(Edited):
    user: Id
    item: Id
    rating: Annotated[float, Field(strict=True, ge=-1e12, le=1e12)]
    time: Time = None

    def edit(self, token: Token) -> kinds.Change:
        return kinds.rating(self.user, self.item, self.rating, self.time)


class Event(Edited):
    user: Id
    item: Id
    time: Time = None

    def edit(self, token: Token) -> kinds.Change:
        return kinds.event(self.user, self.item, self.time)


class Signed(Asked):
    reason: Remark = None
    by: By = None


class Item(Signed):
    item: Id
    time: Time = None


class Account(Signed):
    user: Id
    time: Time = None


class Ban(Account):
    until: Until = None


class Stating(Statement):
    kind: Literal["statement"]


class Rated(Rating):
    kind: Literal["rating"]


class Interaction(Event):
    kind: Literal["event"]


class Unrating(Event):
    kind: Literal["unrate"]

    def edit(self, token: Token) -> kinds.Change:
        return kinds.no_rating(self.user, self.item, self.time)


class OnAccount(Ban, Edited):
    kind: Literal["ban", "unban", "vet", "unvet"]

    def edit(self, token: Token) -> kinds.Change:
        return kinds.role(self.kind, self.user, signature(token, self.by, self.reason), self.time, self.until)


class Withdrawal(Item, Edited):
    kind: Literal["withdraw", "reinstate"]

    def edit(self, token: Token) -> kinds.Change:
        return kinds.role(self.kind, self.item, signature(token, self.by, self.reason), self.time)


class Edits(Asked):
    edits: Annotated[
        list[Annotated[Stating | Rated | Unrating | Interaction | OnAccount | Withdrawal, Field(discriminator="kind")]],
        Field(max_length=MAX_EDITS),
    ]


class Stored(BaseModel):
    """The last three were skipped.

    What is stored is newer than an `older` edit, a revert has undone a `reverted` one before, and a `forgotten` one is
    from before a user of its was forgotten.
    """

    result: Literal["added", "replaced", "removed", "unchanged", "older", "reverted", "forgotten"]


class Revert(Signed):
    user: Id
    since: Annotated[When, Field(description="Undo the edits whose own time is this or later.")] = None
    arrived_since: Annotated[When, Field(description="Undo those that came since, whatever time they claim.")] = None
    dry_run: StrictBool = False


class AnyAccount(Signed):
    """Its id may be one that other routes refuse, as Cypher can store any."""

    user: Annotated[StrictStr, Field(max_length=_LONGEST_STORED_ID)] | StrictInt
    redact: list[Key] = Field([], max_length=MAX_EDITS, description="Mentions from the preview, to take the id out of.")
    ban: Annotated[StrictBool, Field(description="Keep a ban, which holds if they come back.")] = False


@fields_of(ForgetReport, without=("model", "dry_run"))
class Forgotten(BaseModel):
    """The edges removed, by type, and each place that may still hold the user.

    With `statements_kept`, the graph is attached, so that its owner's data stays. If they are `banned`, that holds.
    If they were `warned` of, they could come back with a clean record unless you keep a `ban`.
    """
