"""Seeded communities with cheats in them."""

import numpy as np

import trustgraph as tg
from tests.database import frame

START = 1_500_000_000


def market(seed=0, users=150, statements=1800, dated=True):
    """Those from u000 up to a tenth cheat, and are mostly distrusted. Twenty weeks of trades."""
    rng, rows = np.random.default_rng(seed), {}
    for time in np.sort(rng.uniform(0, 140 * 86400, statements)).round():
        a, b = rng.integers(users // 10, users), rng.integers(users)
        sign = -1 if rng.random() < (0.85 if b < users // 10 else 0.03) else 1
        if a != b:
            rows[a, b] = (f"u{a:03}", f"u{b:03}", sign * int(rng.integers(1, 4)), *[START + time] * dated)
    return list(rows.values())


def snapshot(rows, **options):
    return tg.Snapshot(tg.Matrices.from_frames(edges=frame(rows)), **options)
