"""Why one user does or doesn't trust another, as data."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from trustgraph.reports.answers import Answer, Side

STATUSES = ("banned", "distrusted", "direct", "opposed", "inferred", "below_cut", "faint", "blocked", "unreached")
_LISTED = 10


def _unjudged() -> Answer:
    return Answer("unknown", float("nan"), "community", (), "too_little", Side(0, 0, ()), None)


@dataclass(frozen=True, eq=False)
class Picture:
    """The part of the graph that a page draws.

    `users` has the columns user, hops (0 for the source), status (one of `STATUSES`, or "source"), weight and
    opposition, with the most important user first. `edges` has source, target, kind (trust, distrust or inferred)
    and weight, and both ends of each edge are among `users`. `focus` is the user asked about, if there is one.
    `left_out` says in a sentence what isn't drawn, and is empty if everything is. `headings` name the
    columns, where those aren't hops.
    """

    title: str
    caption: str
    users: pd.DataFrame
    edges: pd.DataFrame
    focus: str | None = None
    left_out: str = ""
    headings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Explanation:
    """The answer to "should `source` trust `target`?", from today's statements.

    `weight`, `opposition` and `hops` are what inference gives the pair, except that a `direct` pair has its stated
    weight and a `distrusted` one has 0. `vouchers` and `objectors` have the columns user and contribution, and add up
    to the inferred weight and to the opposition. `paths` has path (a list of ids) and contribution, strongest first.
    `stale` is true when the stored TRUST_INF edge, or its absence, no longer matches this answer.

    `verdict`, `chance`, `view` and `reason` are those of `assess`. They and the picture need the whole graph, so a
    client that holds no snapshot reads one when they are first used.
    """

    source: str
    target: str
    status: str
    sentence: str
    weight: float
    opposition: float
    hops: int | None
    stale: bool
    stored_weight: float | None
    vouchers: pd.DataFrame = field(repr=False)
    objectors: pd.DataFrame = field(repr=False)
    paths: pd.DataFrame = field(repr=False)
    _judge: Callable[[], Answer] = field(repr=False, default=_unjudged)
    _draw: Callable[["Explanation", bool], str] = field(repr=False, default=lambda why, notebook: "")

    @property
    def verdict(self) -> str:
        """Trust, caution, avoid or unknown."""
        return self._judge().verdict

    @property
    def chance(self) -> float:
        """The chance that the source's next statement about the target is trust, or NaN."""
        return self._judge().chance

    @property
    def view(self) -> str:
        """Whose view decided: own, circle or community."""
        return self._judge().view

    @property
    def reason(self) -> str:
        """Why that is the verdict."""
        return self._judge().reason

    @property
    def headline(self) -> str:
        """The verdict and its reason, in one line."""
        return self._judge().headline

    def html(self) -> str:
        """The picture, as one page that needs no network."""
        return self._draw(self, False)

    def _repr_html_(self) -> str:
        return self._draw(self, True)

    def lines(self, verdict: bool = True) -> list[str]:
        lines = [self.headline, self.sentence] if verdict else [self.sentence]
        for title, table in (("Vouchers", self.vouchers), ("Objectors", self.objectors), ("Paths", self.paths)):
            rows = [
                (who if isinstance(who, str) else " → ".join(who), part) for who, part in table.to_numpy()[:_LISTED]
            ]
            if rows:
                lines += [f"{title}:", *(f"  {part:9.4g}  {who}" for who, part in rows)]
            if len(table) > _LISTED:
                lines.append(f"  and {len(table) - _LISTED:,} more")
        return lines

    def __str__(self) -> str:
        return f"{self.headline} {self.sentence}"
