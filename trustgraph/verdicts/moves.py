"""Whose standing or verdict differs between two graphs of the same users, and through which statements."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from trustgraph.core.sparse import csr_from, row_cells
from trustgraph.verdicts.judge import Judge

# Standing has moved if it has halved or doubled, and by at least this much.
LEAST_MOVE = 0.1
_STATEMENTS = 5


def moves(earlier: Judge, later: Judge) -> pd.DataFrame:
    """Those who turned to `avoid` come first, then other new verdicts, each by the size of the move."""
    before, after = earlier.standing, later.standing
    gap = (after["standing"] - before["standing"]).abs()
    turned = before["verdict"] != after["verdict"]
    moved = turned | ((gap >= LEAST_MOVE) & (gap >= np.minimum(before["standing"], after["standing"])))
    shift = (after["chance"] - before["chance"]).abs().fillna(0)
    order = np.lexsort((-gap, -shift, ~turned, ~(turned & (after["verdict"] == "avoid"))))
    users = order[moved.to_numpy()[order]]
    table = after.iloc[users].reset_index(drop=True)
    for column in ("standing", "verdict", "chance"):
        table.insert(list(table).index(column), f"{column}_before", before[column].to_numpy()[users])
    return table.assign(through=_causes(earlier, later, users))


def _causes(earlier: Judge, later: Judge, users: np.ndarray) -> list[list[str]]:
    """A user's own ban, and the statements about them that changed; or else those whose speaker's say changed."""
    ids, (old, new) = later.users.ids, (_signed(judge) for judge in (earlier, later))
    changed, heard = new - old, _heard(later) - _heard(earlier)
    say = np.maximum(earlier.community.say, later.community.say)
    was_banned, is_banned = (set(judge.graph.banned.tolist()) for judge in (earlier, later))

    def of(user: int) -> list[str]:
        banned = (user in is_banned) - (user in was_banned)
        causes, now = (
            [f"{ids[user]} is {'banned' if banned > 0 else 'unbanned'}"] * bool(banned),
            dict(zip(*row_cells(new, user), strict=True)),
        )
        verb = {1: "trusts", -1: "distrusts", 0: "no longer speaks of"}
        speakers = row_cells(changed, user)[0]
        for speaker in speakers[np.argsort(-say[speakers], kind="stable")][:_STATEMENTS]:
            causes += [f"{ids[speaker]} {verb[int(np.sign(now.get(speaker, 0)))]} {ids[user]}"] * bool(say[speaker])
        speakers, shifts = row_cells(heard, user)
        return causes or [
            f"{ids[speakers[at]]} {verb[int(np.sign(now.get(speakers[at], 0)))]} {ids[user]}, "
            f"which now counts for {'more' if shifts[at] > 0 else 'less'}"
            for at in np.argsort(-np.abs(shifts), kind="stable")[:2]
        ]

    return [of(user) for user in users.tolist()]


def _signed(judge: Judge) -> csr_array:
    """Targets × speakers."""
    return (judge.graph.trust - judge.graph.distrust).T.tocsr()


def _heard(judge: Judge) -> csr_array:
    """What each statement counts for: its speaker's standing, and once more while it is recent."""
    community, testimony = judge.community, judge.community.testimony
    cells, targets = testimony.about(np.arange(community.graph.size))
    counts = community.standing[testimony.witness] * (1 + testimony.recency(cells))
    return csr_from(targets, testimony.witness, counts, community.graph.trust.shape)
