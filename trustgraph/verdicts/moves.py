"""Whose standing or verdict differs between two graphs of the same users, and through which statements."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.compute.sparse import cells_at, csr_from, row_cells
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.rounds import STOP
from trustgraph.verdicts.rules import WARNINGS, WORST_FIRST
from trustgraph.verdicts.testimony import LATELY

# Standing has moved if it has halved or doubled, and by at least this much.
LEAST_MOVE = 0.1
# A cause is named if it did this share of what the largest did.
_STATEMENTS, _LEAST_SHARE = 5, 0.1


def moves(earlier: Judge, later: Judge, ids: np.ndarray, told: pd.DataFrame | None = None) -> pd.DataFrame:
    """Those who turned to `avoid` come first, then other new verdicts, each by the size of the move.

    `told` has, by position, turns that the earlier graph may not show: the verdict `before`, and when it turned.
    """
    before, after = earlier.everyone, later.everyone
    unseen = pd.Index([], np.int64)
    if told is not None:
        was, now = (table["verdict"].to_numpy()[told.index] for table in (before, after))
        unseen, before = told.index[(was == now) & (told["before"] != now)], before.copy()
        before.loc[unseen, ["standing", "chance"]] = np.nan
        before.loc[unseen, "verdict"] = told.loc[unseen, "before"]
    gap = (after["standing"] - before["standing"]).abs()
    turned = before["verdict"] != after["verdict"]
    moved = turned | ((gap >= LEAST_MOVE) & (gap >= np.minimum(before["standing"], after["standing"])))
    shift = (after["chance"] - before["chance"]).abs().fillna(0)
    order = np.lexsort((-gap.fillna(0), -shift, ~turned, ~(turned & (after["verdict"] == "avoid"))))
    users = order[moved.to_numpy()[order]]
    table = pd.DataFrame({"user": ids[users]})
    for column in ("standing", "verdict", "chance"):
        table[f"{column}_before"], table[column] = before[column].to_numpy()[users], after[column].to_numpy()[users]
    through, is_unseen = np.empty(len(users), object), np.isin(users, unseen)
    causes = _causes(earlier, later, ids, users[~is_unseen], table[~is_unseen])
    if told is not None:
        causes += _unrecorded_causes(later, ids, told.loc[users[is_unseen]])
    for row, own in zip(np.argsort(is_unseen, kind="stable"), causes, strict=True):
        through[row] = own
    return table.assign(through=through)


def _unrecorded_causes(judge: Judge, ids: np.ndarray, told: pd.DataFrame) -> list[list[str]]:
    """What changed isn't known, so this names the statements that do most for the verdict now."""
    users, causes = told.index.to_numpy(), []
    words = _effects(judge, users)["words"]
    for row, (user, at) in enumerate(zip(users, told["at"], strict=True)):
        speakers, effects = row_cells(words, row)
        verb, towards = ("distrusts", -effects) if judge.everyone["verdict"][user] in WARNINGS else ("trusts", effects)
        best = [place for place in np.argsort(-towards, kind="stable")[:_STATEMENTS] if towards[place] > 0]
        causes.append(
            [
                f"edits that left no history, as in Cypher, by {at:%Y-%m-%d %H:%M} UTC",
                *(f"{ids[speakers[place]]} {verb} {ids[user]}" for place in best),
            ]
        )
    return causes


def _causes(earlier: Judge, later: Judge, ids: np.ndarray, users: np.ndarray, table: pd.DataFrame) -> list[list[str]]:
    """A user's own ban, or else the statements whose effect grew or shrank most in the direction of the move."""
    old, new = _effects(earlier, users), _effects(later, users)
    shifts = {kind: (new[kind] - old[kind]).tocsr() for kind in new}
    shifts["standing objections"] = new["objections"]
    was_banned, is_banned = (np.isin(users, judge.graph.banned) for judge in (earlier, later))
    causes: list[list[str]] = [[] for _ in users]
    statements: list[tuple[int, int, float]] = []
    moved = zip(table["verdict_before"], table["verdict"], table["standing"] - table["standing_before"], strict=True)
    for at, move in enumerate(moved):
        if was_banned[at] != is_banned[at]:
            causes[at].append(f"{ids[users[at]]} is {'banned' if is_banned[at] else 'unbanned'}")
        else:
            statements += [(at, speaker, effect) for speaker, effect in _strongest(shifts, at, *move)]

    rows, speakers = np.array([statement[:2] for statement in statements], np.int64).reshape(-1, 2).T
    said = (cells_at(_signed(judge, users), rows, speakers) for judge in (earlier, later))
    for (at, speaker, effect), was, now in zip(statements, *said, strict=True):
        verb = "trusts" if now > 0 else "distrusts" if now else "no longer speaks of"
        words = f"{ids[speaker]} {verb} {ids[users[at]]}"
        if was == now and not effect:
            words += ", with less praise against it now"
        elif was == now:
            words += f", which now counts for {'more' if effect * now > 0 else 'less'}"
        causes[at].append(words)
    return causes


def _strongest(
    shifts: dict[str, csr_array], row: int, verdict_before: str, verdict: str, growth: float
) -> list[tuple[int, float]]:
    """The speakers who did most for one user's move, each with the shift of their effect."""
    rise = WORST_FIRST.index(verdict) - WORST_FIRST.index(verdict_before)
    kinds = ["words", "standing"] if rise else ["standing"]
    if rise < 0 and verdict in WARNINGS:  # Where no objection grew, it is the praise that has faded or gone.
        kinds = ["objections", "standing objections"]
    for kind in kinds:
        speakers, effects = row_cells(shifts[kind], row)
        towards = effects * np.sign(rise or growth)
        if (most := towards.max(initial=0)) > 0:
            best = np.argsort(-towards, kind="stable")[:_STATEMENTS]
            shifted = np.zeros(len(effects)) if kind == "standing objections" else effects
            return [(speakers[at], shifted[at]) for at in best if towards[at] >= _LEAST_SHARE * most]
    return []


def _signed(judge: Judge, users: np.ndarray) -> csr_array:
    """These users × speakers."""
    return (judge.graph.trust - judge.graph.distrust).T.tocsr()[users]


def _effects(judge: Judge, users: np.ndarray) -> dict[str, csr_array]:
    """These users × speakers: what each statement does for its target. In words, it counts twice while recent."""
    community, testimony = judge.community, judge.community.testimony
    cells, owner = testimony.about(users)
    witness, trusts = testimony.speaker[cells], testimony.trusts(cells)
    counts = judge.witnesses.of_community(users).counts
    shares = cells_at(community.graph.shares(), witness, users[owner]) * trusts
    effects = {
        "objections": -counts * ~trusts,
        "words": np.where(trusts, counts, -counts) * (1 + testimony.recency(cells, LATELY)),
        "standing": (1 - STOP) * (community.standing * community.credibility)[witness] * shares,
    }
    shape = len(users), community.graph.size
    return {kind: csr_from(owner, witness, values, shape) for kind, values in effects.items()}
