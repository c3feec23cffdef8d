"""The axes of charts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

_MOST_TICKS = 6


@dataclass(frozen=True)
class Axis:
    """Numbers or times from `low` to `high` along `length` pixels. `ticks` has the label of each marked value."""

    low: Any
    high: Any
    length: int
    ticks: dict[Any, str]

    def at(self, value: Any) -> float:
        return self.length * ((value - self.low) / (self.high - self.low)) if self.high > self.low else 0


def number_axis(low: float, high: float, length: int, least_step: float = 0) -> Axis:
    """Widened to round numbers. Labels have no sign, as a chart counts objections downward."""
    rough = max((high - low) / _MOST_TICKS, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    ticks = [count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)]
    return Axis(ticks[0], ticks[-1], length, {tick: f"{abs(tick):g}" for tick in ticks})


def time_axis(first: pd.Timestamp, last: pd.Timestamp, length: int) -> Axis:
    form = "%Y-%m-%d" if (last - first).days >= _MOST_TICKS else "%d %b %H:%M"
    return Axis(first, last, length, {time: f"{time:{form}}" for time in pd.date_range(first, last, _MOST_TICKS)})


def bar_axis(labels: Sequence[str], length: int) -> Axis:
    """For bars at 0, 1, …. Spare room keeps a few bars from growing fat, and the last is labelled if that fits."""
    room, last = max(len(labels), 8), len(labels) - 1
    marked = (0, last) if last > room / 3 else (0,)
    return Axis(-0.5, room - 0.5, length, {at: labels[at] for at in marked})
