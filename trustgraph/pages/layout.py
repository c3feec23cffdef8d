"""Where users and edges go: a column for each number of hops, ordered so that few edges cross.

Lengths are pixels, and y grows downward.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from trustgraph.reports.explanations import Picture

# A tall picture grows wider, between these two, so that its edges aren't steep.
WIDTHS = (820, 1200)
MIN_HEIGHT = 260
MIN_COLUMN_WIDTH = 200
HEADING_HEIGHT = 32
ROW_HEIGHT = 34
LANE_HEIGHT = 9
# However many edges pass through a column, their lanes take no more than this.
LANES_HEIGHT = 260
SWEEPS = 12

_STEPS = np.linspace(0, 1, 21)
# Short of a curve's end, where edges merge and their arrowheads would hide each other.
_ARROWHEAD_STEP = -9


@dataclass(frozen=True, eq=False)
class Layout:
    """`users` and each curve are rows of (x, y). A curve joins the centres of the users at its edge's positions."""

    column_width: int
    height: int
    users: np.ndarray
    edges: Sequence[tuple[int, int]]
    curves: list[np.ndarray]


def distances(users: pd.DataFrame) -> pd.Series:
    """The hops to each user of a picture, which are infinite if no path leads there."""
    hops = pd.to_numeric(users["hops"]).astype(float)
    return hops.where((hops > 0) & (users["status"] != "unreached"), np.inf).mask(users["status"] == "source", 0)


def lay_out_picture(picture: Picture) -> Layout:
    columns = np.unique(distances(picture.users), return_inverse=True)[1]
    position = {user: at for at, user in enumerate(picture.users["user"])}
    edges = [(position[edge.source], position[edge.target]) for edge in picture.edges.itertuples()]
    return lay_out(columns.tolist(), edges)


def lay_out_star(inward: Sequence[bool]) -> Layout:
    """A narrow picture of user 0 and, in order, their neighbours. Those with an `inward` edge stand on the left."""
    columns = [1, *(0 if is_inward else 2 for is_inward in inward)]
    edges = [(at, 0) if is_inward else (0, at) for at, is_inward in enumerate(inward, start=1)]
    return lay_out(columns, edges, column_width=70, min_height=0)


def lay_out(
    user_columns: Sequence[int], edges: Sequence[tuple[int, int]], column_width: int = 0, min_height: int = MIN_HEIGHT
) -> Layout:
    """Place users, given each one's column (0, 1, …), and edges between their positions."""
    # An edge that skips a column gets a lane there, so that it never seems to pass through a user.
    # Users and lanes are both "stops", users first.
    column_of = list(user_columns)
    routes = []
    for start, end in edges:
        step = 1 if column_of[end] > column_of[start] else -1
        skipped = range(column_of[start] + step, column_of[end], step)
        routes.append([start, *range(len(column_of), len(column_of) + len(skipped)), end])
        column_of.extend(skipped)

    columns = _ordered(column_of, [link for route in routes for link in pairwise(route)])
    rooms = [_room(np.array(column) < len(user_columns)) for column in columns]
    height = max(min_height, *(room.sum() for room in rooms))
    column_width = column_width or max(MIN_COLUMN_WIDTH, int(np.clip(height, *WIDTHS)) // len(columns))
    places = np.empty((len(column_of), 2))
    for at, (column, room) in enumerate(zip(columns, rooms, strict=True)):
        places[column, 0] = (at + 0.5) * column_width
        places[column, 1] = HEADING_HEIGHT + (np.cumsum(room) - room / 2) * height / room.sum()

    curves = [_curve(places[route], bow, column_width) for route, bow in zip(routes, _bows(edges), strict=True)]
    return Layout(column_width, int(height) + HEADING_HEIGHT + LANE_HEIGHT, places[: len(user_columns)], edges, curves)


def arrowhead(curve: np.ndarray) -> tuple[float, float, float]:
    """Its x and y, and its angle in degrees."""
    x, y = curve[_ARROWHEAD_STEP]
    across, down = curve[_ARROWHEAD_STEP + 1] - curve[_ARROWHEAD_STEP - 1]
    return x, y, np.degrees(np.arctan2(down, across))


def _room(is_user: np.ndarray) -> np.ndarray:
    """The height that each stop of a column needs."""
    return np.where(is_user, ROW_HEIGHT, min(LANE_HEIGHT, LANES_HEIGHT / max((~is_user).sum(), 1)))


def _ordered(column_of: list[int], links: list[tuple[int, int]]) -> list[list[int]]:
    """Each column's stops from the top. Sweeps move each stop to its neighbours' mean height; the best one wins."""
    columns: list[list[int]] = [[] for _ in range(max(column_of) + 1)]
    for stop, column in enumerate(column_of):
        columns[column].append(stop)
    neighbours = defaultdict(list)
    gaps = defaultdict(list)
    for link in links:
        left, right = sorted(link, key=column_of.__getitem__)
        if column_of[left] != column_of[right]:
            neighbours[right, -1].append(left)
            neighbours[left, 1].append(right)
            gaps[column_of[left]].append((left, right))

    level = np.empty(len(column_of))

    def spread_evenly(stops: list[int]) -> None:
        level[stops] = (np.arange(len(stops)) + 0.5) / len(stops)

    def crossings() -> int:
        ends = (level[np.array(gap)].T for gap in gaps.values())
        return sum(int(((left[:, None] < left) & (right[:, None] > right)).sum()) for left, right in ends)

    for stops in columns:
        spread_evenly(stops)
    fewest, best = crossings(), list(columns)
    for sweep in range(SWEEPS):
        side = 1 if sweep % 2 else -1
        for column in range(len(columns))[::-side]:
            wanted = {stop: level[neighbours[stop, side] or [stop]].mean() for stop in columns[column]}
            columns[column] = sorted(wanted, key=wanted.__getitem__)
            spread_evenly(columns[column])
        if (count := crossings()) < fewest:
            fewest, best = count, list(columns)
    return best


def _bows(edges: Sequence[tuple[int, int]]) -> np.ndarray:
    """How far each edge bends aside, so that edges between the same two users don't hide each other."""
    between = defaultdict(list)
    for at, edge in enumerate(edges):
        between[frozenset(edge)].append(at)
    bows = np.zeros(len(edges))
    for group in between.values():
        bows[group] = (np.arange(len(group)) - (len(group) - 1) / 2) * 16
    return bows


def _curve(stops: np.ndarray, bow: float, column_width: float) -> np.ndarray:
    """Points along a route. It is level at each stop, which keeps it clear of the label above."""
    swell = np.sin(np.pi * _STEPS)
    (x, y), (last_x, last_y) = stops[0], stops[-1]
    if x == last_x:
        reach = column_width * (0.12 + 0.26 * min(abs(last_y - y) / (12 * ROW_HEIGHT), 1)) + bow
        return np.column_stack([x + reach * swell, y + (last_y - y) * (1 - np.cos(np.pi * _STEPS)) / 2])
    eased = _STEPS**3 * (10 - 15 * _STEPS + 6 * _STEPS**2)
    pieces = [start + (end - start) * np.column_stack([_STEPS, eased]) for start, end in pairwise(stops)]
    if len(pieces) == 1:
        across = np.array([y - last_y, last_x - x]) * np.sign(last_x - x)
        pieces[0] += np.outer(swell**2, across) * bow / np.hypot(*across)
    return np.concatenate([stops[:1], *(piece[1:] for piece in pieces)])
