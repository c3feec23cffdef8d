"""Times. Inside trustgraph they are Unix seconds, to the microsecond, and NaN where there is none."""

import time
from datetime import date
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

When: TypeAlias = str | float | date | np.datetime64 | None

DAY = 86_400.0
_DATED_SHARE, _DATED_SPAN = 0.9, 56 * DAY


def rounded(seconds: ArrayLike) -> np.ndarray:
    """The one float for each microsecond, so that times from anywhere compare exactly."""
    return np.round(np.asarray(seconds, np.float64) * 1e6) / 1e6


def now() -> float:
    return float(rounded(time.time()))


def to_seconds(times: pd.Series) -> np.ndarray:
    """Of datetimes. One with no zone is in UTC."""
    instants = pd.to_datetime(times, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.where(np.isnat(instants), np.nan, instants.view(np.int64) / 1e6)


def to_micros(seconds: np.ndarray) -> np.ndarray:
    """Whole microseconds, and 0 where there is no time."""
    return np.round(np.nan_to_num(seconds) * 1e6).astype(np.int64)


def to_datetimes(seconds: np.ndarray) -> pd.DatetimeIndex:
    micros = to_micros(seconds).view("datetime64[us]")
    return pd.DatetimeIndex(np.where(np.isnan(seconds), np.datetime64("NaT", "us"), micros), tz="UTC")


def is_dated(seconds: np.ndarray) -> bool:
    """Whether nine rows in ten have times, over eight weeks or more. So one stamped edit switches nothing."""
    known = seconds[~np.isnan(seconds)]
    return bool(len(known) >= max(_DATED_SHARE * len(seconds), 1) and np.ptp(known) >= _DATED_SPAN)
