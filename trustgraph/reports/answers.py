"""A verdict on one pair, with its reason in words and in fields."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from trustgraph.core.sentences import Sentence

Verdict = Literal["trust", "caution", "avoid", "unknown"]
View = Literal["own", "circle", "community"]
Ground = Literal[
    "banned", "self", "own_statement", "later_objections", "objections", "backing", "too_little", "no_such_user"
]


@dataclass(frozen=True)
class Side:
    """The witnesses on one side who have any say: how many, their `say` in all, and the weightiest three.

    `latest` is the time of their newest statement, if any has one.
    """

    count: int
    say: float | None
    witnesses: tuple[str, ...]
    latest: datetime | None = None


@dataclass(frozen=True)
class Answer:
    """`sentence` is the reason, and `ground` what decided. An answer for members has no `objectors`, and no say."""

    verdict: Verdict
    chance: float
    view: View
    sentence: Sentence
    ground: Ground
    vouchers: Side
    objectors: Side | None

    @property
    def reason(self) -> str:
        return "".join(self.sentence)

    @property
    def headline(self) -> str:
        return headline(self.verdict, self.chance, self.reason)


def headline(verdict: str, chance: float, reason: str) -> str:
    return f"Verdict: {verdict}{'' if math.isnan(chance) else f' (chance of trust {chance:.2f})'}. {reason}"
