"""What a member may be given about themselves."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal, TypedDict

import pandas as pd

from trustgraph.reports.answers import Verdict


class OwnStatement(TypedDict):
    time: datetime | None
    what: Literal["trust", "distrust", "retract"]
    target: str
    weight: float | None
    ref: str | None
    reason: str | None
    verified: bool
    state: Literal["stands", "ended", "reverted"]


class OwnRating(TypedDict):
    item: str
    rating: float
    time: datetime | None


class OwnEvent(TypedDict):
    item: str
    count: float
    time: datetime | None


@dataclass(frozen=True, eq=False)
class MemberData:
    """What a user has said, past statements too, and rated, and what the community makes of them.

    `verdict` and `reason` are those that members get. Nothing here tells who objects, so a ban comes without its
    reason. `statements` has time, what, target, weight, ref, reason, verified and state. `ratings` has item, rating
    and time, and `events` item, count and time.
    """

    user: str
    verdict: Verdict
    reason: str
    banned: bool
    banned_at: datetime | None
    banned_until: datetime | None
    statements: Annotated[pd.DataFrame, OwnStatement] = field(repr=False)
    ratings: Annotated[pd.DataFrame, OwnRating] = field(repr=False)
    events: Annotated[pd.DataFrame, OwnEvent] = field(repr=False)
