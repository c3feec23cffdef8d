"""Why an item is on a list, in a few true lines that a shopper may see. Only the user's own friends are named."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from trustgraph.compute.sparse import cells_at, row_cells, row_of_cells, values_at
from trustgraph.core.dates import DAY
from trustgraph.core.ids import IdIndex
from trustgraph.core.words import counted, some_names
from trustgraph.models.recommender.lists.signals import Crowd

MOST_LINES, MANY, LATELY = 3, 10, 90 * DAY
_LEAST_SHARE = 0.1
# Who the voters are, when there is one and when there are several.
_VOTERS = {
    "alike": ("Someone who chose what you chose", "People who chose what you chose"),
    "co_trust": ("Someone who trusts whom you trust", "People who trust whom you trust"),
    "inferred": ("Someone whom a friend of yours trusts", "People whom your friends trust"),
}


class Fans(NamedTuple):
    """How many unbanned members have `rated` an item as liked or `chosen` it, and how many of both `lately`."""

    rated: int = 0
    chosen: int = 0
    lately: int = 0

    @property
    def liked(self) -> str:
        return "liked" if not self.chosen else "liked or chosen" if self.rated else "chosen"

    def popularity(self, is_recent: bool) -> str:
        """Counts are of people, and not of what they are heard as."""
        count, when = (self.lately, " lately") if is_recent and self.lately else (self.rated + self.chosen, "")
        if not count:
            return "Nobody has liked it yet."
        who = "Many people" if count >= MANY else counted(count, "member")
        return f"{who} {'has' if count == 1 else 'have'} {self.liked} it{when}."


def reason_lines(
    crowd: Crowd, users: IdIndex, items: IdIndex, user: int, item: int, parts: pd.DataFrame | None
) -> list[str]:
    """`parts` is the table of `explain`, or None for a visitor or an unknown item, whose position is -1."""
    fans = Fans(*crowd.once(Fans, lambda: _fans(crowd))[:, item].tolist()) if item >= 0 else Fans()
    if parts is None:
        return [fans.popularity(bool(crowd.half_life))]
    totals = parts.groupby("signal")["contribution"].sum().sort_values(ascending=False, kind="stable")
    signals = totals.index[totals > _LEAST_SHARE * max(np.max(totals.to_numpy(), initial=0), 1e-12)]
    causes, lines = parts[(parts["contribution"] > 0) & (parts["kind"] != "rest")], list[str]()
    for signal in signals:
        ids = causes["id"][causes["signal"] == signal].tolist()
        if signal == "friends":
            lines += _of_friends(ids, cells_at(crowd.lists.events, users.find(ids), np.full(len(ids), item)) > 0)
        elif signal == "factors":
            lines += _of_own_items(crowd, items, user, ids)
        elif signal == "friend_factors":
            lines.append(f"It suits the taste of {'people' if ids[1:] else 'someone'} whom you trust.")
        elif signal in _VOTERS:
            lines.append(f"{_VOTERS[signal][len(ids) > 1]} {'have' if ids[1:] else 'has'} {fans.liked} it.")
        elif signal == next(one for one in signals if one in ("popular", "recent")):
            lines.append(fans.popularity(signal == "recent"))
    return lines[:MOST_LINES] or [fans.popularity(False)]


def _of_friends(ids: list[str], by_event: np.ndarray) -> Iterator[str]:
    if liking := [id for id, chose in zip(ids, by_event, strict=True) if not chose]:
        yield f"{some_names(liking)}, whom you trust, {'like' if liking[1:] else 'likes'} it."
    if choosing := [id for id in ids if id not in liking]:
        yield f"{some_names(choosing)}, whom you trust, chose it."


def _of_own_items(crowd: Crowd, items: IdIndex, user: int, ids: list[str]) -> Iterator[str]:
    own, liking = row_cells(crowd.lists.liking, user)
    liked, chosen = set(items.ids[own[liking >= 1]]), set(items.ids[row_cells(crowd.lists.events, user)[0]])
    if named := [id for id in ids if id in liked][:2]:
        yield f"It goes with {some_names(named)}, which you {'liked' if chosen.isdisjoint(named) else 'chose'}."


def _fans(crowd: Crowd) -> np.ndarray:
    """The fields of `Fans` × items."""
    liking = crowd.lists.liking
    likes = (liking.data >= 1) & ~crowd.lists.banned[row_of_cells(liking)]
    is_late = values_at(crowd.lists.times, liking) >= crowd.signals["recent"].present(crowd) - LATELY
    return np.array([crowd.by_item(likes & mask) for mask in (~crowd.is_event, crowd.is_event, is_late)], np.int64)
