"""A row of the feed."""

from datetime import datetime
from typing import TypedDict

from trustgraph.reports.answers import Verdict


class Turn(TypedDict):
    """A user's stored community verdict has turned. In a list of everyone, `at` is null."""

    number: int
    at: datetime | None
    user: str
    before: Verdict
    after: Verdict
