"""What the community's tools report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, TypedDict

import pandas as pd

from trustgraph.core.words import aligned, counted, some_names
from trustgraph.reports.answers import Verdict, View, headline

_LISTED = 5


class Witness(TypedDict):
    user: str
    say: float
    weight: float
    time: datetime | None


class RevertedStatement(TypedDict):
    """Weights, where a negative one is distrust and 0 is none. `time` is that of `after`."""

    target: str
    before: float
    after: float
    time: datetime | None
    ref: str | None


class Complaint(TypedDict):
    """One statement of distrust, with its author's own words. One that is `struck` doesn't count."""

    user: str
    weight: float
    time: datetime | None
    ref: str | None
    reason: str | None
    verified: bool
    struck: bool


class VerdictChange(TypedDict):
    user: str
    before: Verdict
    after: Verdict


@dataclass(frozen=True, eq=False)
class UserReport:
    """The community's view of one user, who is at place `rank` among `users` by standing.

    `why_established` says why the user is `established`, or isn't. `why_heard` says where their `say` comes from: they
    are an `introducer`, or borrow a voice from their `lenders`. `vouchers` and `objectors` have user, say, weight and
    time, where `say` is what the statement counts for, the largest first. `history` has time, standing, verdict,
    chance, vouchers and objectors, and is empty if no statement about the user has a time. `complaints` has user,
    weight, time, ref, reason, verified and struck for each statement of distrust, the newest first. A snapshot holds no
    texts, so only a client's report has them.
    """

    user: str
    verdict: Verdict
    chance: float
    view: View
    reason: str
    standing: float
    rank: int
    users: int
    anchor: bool
    banned: bool
    vetted: bool
    established: bool
    why_established: str
    introducer: bool
    lenders: tuple[str, ...] = field(repr=False)
    why_heard: str
    credibility: float
    say: float
    as_of: pd.Timestamp | None
    vouchers: Annotated[pd.DataFrame, Witness] = field(repr=False)
    objectors: Annotated[pd.DataFrame, Witness] = field(repr=False)
    history: pd.DataFrame = field(repr=False)
    _draw: Callable[["UserReport", bool], str] = field(repr=False)
    complaints: Annotated[pd.DataFrame, Complaint] = field(
        default_factory=lambda: pd.DataFrame(columns=list(Complaint.__annotations__)), repr=False
    )

    def html(self) -> str:
        """The report as one page that needs no network."""
        return self._draw(self, False)

    def _repr_html_(self) -> str:
        return self._draw(self, True)

    def summary(self) -> list[str]:
        return [
            *([f"As of {self.as_of:%Y-%m-%d}."] if self.as_of else []),
            headline(self.verdict, self.chance, self.reason),
            f"{self.user} has a standing of {self.standing:.3g}, at place {self.rank:,} of {self.users:,}. "
            f"Their credibility is {self.credibility:.2g}, and their say {self.say:.2g}.",
            self.why_established,
            self.why_heard,
        ]

    def lines(self) -> list[str]:
        lines = self.summary()
        for noun, table in (("objector", self.objectors), ("voucher", self.vouchers)):
            end = ":" if len(table) else "."
            lines.append(f"{counted(len(table), noun)}, with a say of {table['say'].sum():.3g} in all{end}")
            rows = [
                ("", user, f"say {say:.2g}", f"weight {weight:g}", "" if pd.isna(time) else f"{time:%Y-%m-%d}")
                for user, say, weight, time in table[:_LISTED].to_numpy()
            ]
            lines += aligned(rows)
        lines += self._evidence()
        past = [
            (
                "",
                f"{time:%Y-%m-%d}",
                f"{standing:.3g}",
                verdict,
                "" if pd.isna(chance) else f"{chance:.2f}",
                *map(str, counts),
            )
            for time, standing, verdict, chance, *counts in self.history.to_numpy()
        ]
        return lines + (["Over time:", *aligned([("", *self.history), *past])] if past else [])

    def _evidence(self) -> list[str]:
        """The complaints that say more than the list of objectors does."""
        told = [one for one in self.complaints.itertuples() if one.ref or one.reason or one.verified or one.struck]
        rows = [
            (
                "",
                str(one.user),
                f"weight {one.weight:g}",
                "" if pd.isna(one.time) else f"{one.time:%Y-%m-%d}",
                f"ref {one.ref!s}" if one.ref else "",
                ", ".join(mark for mark in ("verified", "struck") if getattr(one, mark)),
                f"“{one.reason!s}”" if one.reason else "",
            )
            for one in told[: 4 * _LISTED]
        ]
        more = [f"  and {len(told) - len(rows):,} more, which --json lists"] if len(told) > len(rows) else []
        return ["The complaints, the newest first:", *aligned(rows), *more] if rows else []


@dataclass(frozen=True, eq=False)
class WhatIf:
    """What some edits would change: the TRUST_INF edges of `sources` users, and the users in `moves`, as `changes`."""

    sources: int
    added: int
    changed: int
    removed: int
    moves: pd.DataFrame = field(repr=False)

    def lines(self) -> list[str]:
        rows = [
            (
                row["user"],
                f"{row['verdict_before']} → {row['verdict']}",
                f"{row['standing_before']:.3g} → {row['standing']:.3g}",
            )
            for row in self.moves[: 4 * _LISTED].to_dict("records")
        ]
        lines = [
            f"It would change the inferred trust of {counted(self.sources, 'user')}: "
            f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed.",
            f"It would move the standing or verdict of {counted(len(self.moves), 'user')}{':' if rows else '.'}",
            *(aligned([("user", "verdict", "standing"), *rows]) if rows else []),
        ]
        if len(self.moves) > len(rows):
            lines.append(f"and {len(self.moves) - len(rows):,} more")
        return lines


@dataclass(frozen=True)
class VetReport:
    """`users` are those who were newly vetted, or no longer are."""

    vetted: bool
    users: list[str]

    def lines(self) -> list[str]:
        if not self.users:
            return [f"Nothing to do: they are {'vetted already' if self.vetted else 'not vetted'}."]
        return [f"{'Vetted' if self.vetted else 'No longer vetted:'} {some_names(self.users)}."]


@dataclass(frozen=True)
class WithdrawalReport:
    """`items` are those that were newly withdrawn, or reinstated."""

    withdrawn: bool
    items: list[str]

    def lines(self) -> list[str]:
        if not self.items:
            return [f"Nothing to do: they are {'withdrawn already' if self.withdrawn else 'not withdrawn'}."]
        return [f"{'Withdrew' if self.withdrawn else 'Reinstated'} {some_names(self.items)}."]


@dataclass(frozen=True)
class BanReport:
    """`users` are those whose ban began, ended, grew longer or got another reason.

    `removed` counts the TRUST_INF edges that went at once. The `awaited` had no account yet, and now have a banned one.
    """

    banned: bool
    users: list[str]
    removed: int
    awaited: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        if not self.users:
            return [f"Nothing to do: they are {'banned already' if self.banned else 'not banned'}."]
        edges = f", and removed {counted(self.removed, 'TRUST_INF edge')}" if self.banned else ""
        lines = [
            f"{'Banned' if self.banned else 'Unbanned'} {some_names(self.users)}{edges}. The next refresh follows."
        ]
        if self.awaited:
            lines.append(
                f"There was no account {some_names(self.awaited)} yet, so check the spelling. The ban awaits it."
            )
        return lines


@dataclass(frozen=True, eq=False)
class ActionReport:
    """A "strike", a "clear" or an "undo". `users` are those for whom it was news, which may also be items.

    `objectors` are those whose objections are struck or, in the `dry_run` of an undo, would count again. `entry` is its
    key in the log, unless nothing changed. Only a dry run has `verdicts`: user, before and after, for each that turns.
    """

    action: str
    users: list[str]
    objectors: list[str]
    entry: str | None = None
    dry_run: bool = False
    verdicts: Annotated[pd.DataFrame, VerdictChange] = field(
        default_factory=lambda: pd.DataFrame(columns=list(VerdictChange.__annotations__)), repr=False
    )

    def lines(self) -> list[str]:
        if self.action == "undo":
            lines = [f"{'Would undo' if self.dry_run else 'Undid'} that decision."]
        elif self.objectors:
            said = f"the objections of {some_names(self.objectors)} to {some_names(self.users)}"
            undo = f" To undo that: trustgraph undo {self.entry}" if self.entry else ""
            lines = [f"{'Would strike' if self.dry_run else 'Struck'} {said}.{undo}"]
        else:
            lines = ["Nothing to do: no such objection is in force."]
        if not self.dry_run:
            return lines
        rows = [("", user, f"{before} → {after}") for user, before, after in self.verdicts[: 4 * _LISTED].to_numpy()]
        lines.append(f"It would change {counted(len(self.verdicts), 'verdict')}{':' if rows else '.'}")
        return [*lines, *aligned(rows), "This was a dry run: nothing was written."]


@dataclass(frozen=True, eq=False)
class RevertReport:
    """`statements` has target, before, after, time and ref, for each of the user's statements that goes back.

    `before` and `after` are weights, where a negative one is distrust and 0 is none. `time` is that of `after`.
    """

    user: str
    dry_run: bool
    statements: Annotated[pd.DataFrame, RevertedStatement] = field(repr=False)
    # All that the user then says of those targets, for a preview.
    _said: Any = field(default=None, repr=False)

    def said_afterwards(self) -> Any:
        """:meta private:"""
        return self._said

    def lines(self) -> list[str]:
        def said(weight: float) -> str:
            return f"{'trust' if weight > 0 else 'distrust'} {abs(weight):g}" if weight else "nothing"

        if not len(self.statements):
            return [f"Nothing to revert: {self.user}'s statements are as they were then."]
        rows = [
            ("", target, said(before), "→", said(after), f"ref {ref}" if ref else "")
            for target, before, after, _, ref in self.statements.to_numpy()
        ]
        head = f"{'Would revert' if self.dry_run else 'Reverted'} {counted(len(rows), 'statement')} by {self.user}:"
        lines = [head, *aligned(rows)]
        if self.dry_run:
            lines.append("This was a dry run: nothing was written.")
        return lines
