"""The bodies of requests and answers. Their docstrings and descriptions are the OpenAPI description's.

What a read token gets is listed field by field, so that a report's new field never reaches members unasked.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, StrictInt, StrictStr

from trustgraph.core.ids import MAX_ID_LENGTH, as_id
from trustgraph.reports.answers import Ground, Side, Verdict, View
from trustgraph.reports.community import UserReport
from trustgraph.service.describing import fields_of

MAX_TARGETS, MAX_REASONS = 1000, 50

_ID_RULE = f"From 1 to {MAX_ID_LENGTH:,} characters once composed (NFC), and no NUL."
Text = Annotated[StrictStr, Field(min_length=1, description=_ID_RULE), AfterValidator(as_id)]
Id = Annotated[
    Annotated[StrictStr, Field(min_length=1)] | StrictInt,
    Field(description=f'{_ID_RULE} 7 means "7". Answers give ids as text.'),
    AfterValidator(as_id),
]
Ids = Annotated[list[Id], Field(max_length=MAX_TARGETS)]
Offset = Annotated[int, Field(ge=0, lt=2**30)]
Chance = Annotated[float | None, Field(description="Of the next statement being trust; null until `calibrate`.")]


class Asked(BaseModel):
    # A misspelt "source" would else get the community's view without a word.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    error: Problem


def failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure} for status in statuses}


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class AssessRequest(Asked):
    source: Annotated[Id | None, Field(description="The viewer. Null, or a newcomer, gets the community's view.")] = (
        None
    )
    targets: Ids


class Evidence(BaseModel):
    """The reason as fields, for your own wording. `ground` is what decided."""

    ground: Ground
    vouchers: Annotated[Side, Field(description="Their `say` is null unless the token may moderate.")]
    objectors: Annotated[Side | None, Field(description="Null unless the token may moderate.")]


class Assessment(BaseModel):
    target: str
    verdict: Verdict
    chance: Chance
    view: Annotated[View, Field(description="Whose view decided.")]
    reason: str
    evidence: Evidence


class Contribution(BaseModel):
    user: str
    contribution: float


class Chain(BaseModel):
    path: list[str]
    contribution: float


class Why(Assessment):
    """Unless the token may moderate, paths ignore distrust, and all that would show an objector is null."""

    source: str
    status: str | None
    sentence: str | None
    weight: float | None
    opposition: float | None
    hops: int | None
    vouchers: list[Contribution]
    objectors: list[Contribution] | None
    paths: list[Chain]


class TrustedUser(BaseModel):
    user: str
    weight: float | None
    kind: str
    hops: int
    opposition: float | None


class RecommendRequest(Asked):
    user: Annotated[Id | None, Field(description="Null, or an unknown user, gets the most liked items.")] = None
    n: Annotated[StrictInt, Field(ge=1, le=MAX_TARGETS)] = 10
    candidates: Annotated[Ids | None, Field(description="List only these. Unrated ones come last.")] = None
    exclude: Ids = []
    variety: Annotated[float, Field(ge=0, le=1, strict=True, description="Draw from further down the ranking.")] = 0
    reasons: Annotated[StrictBool, Field(description=f"Say why each item is listed; for n up to {MAX_REASONS}.")] = (
        False
    )


class Recommendation(BaseModel):
    item: str
    score: float
    basis: Literal["own", "circle", "popularity"]
    reason: Annotated[list[str] | None, Field(description="Up to three lines. Only if it was asked for.")] = None


class StarsRequest(Asked):
    items: Ids
    user: Annotated[Id | None, Field(description="Whose circle to favour. Null, or an unknown user, is a visitor.")] = (
        None
    )


class Stars(BaseModel):
    item: str
    stars: Annotated[float | None, Field(description="Null if nobody has rated it.")]
    raters: int


class Reviewer(BaseModel):
    user: str
    rating: float
    why: Literal["own", "friend", "inferred", "voice", "unknown", "foe"]


class SimilarItem(BaseModel):
    item: str
    similarity: float


@fields_of(UserReport, without=("users", "as_of", "history"))
class Report(BaseModel):
    chance: Chance


class RingMember(BaseModel):
    ring: int
    user: str
    standing: float
    verdict: Verdict
    entries: Annotated[list[str], Field(description="The outsiders who trust this member.")]


class Move(BaseModel):
    user: str
    verdict_before: Verdict
    verdict: Verdict
    standing_before: float | None
    standing: float
    through: list[str]
