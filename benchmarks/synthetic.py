"""Write a synthetic signed graph with ratings, up to the size of Rafailidis and Crestani's sample of Epinions.

    python -m benchmarks.synthetic FOLDER --scale 0.1 --seed 0

Activity and popularity have heavy tails. Users and items belong to taste groups: people mostly trust and rate within
their own, and distrust anywhere. The data is for measuring time and memory; call it synthetic wherever it is reported.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

PAPER_COUNTS = {"users": 119_867, "items": 676_436, "ratings": 12_328_927, "trust": 452_123, "distrust": 92_417}
# Below this, the ratings would fill most of the matrix.
MIN_SCALE = 0.001
GROUPS = 16
OWN_GROUP_SHARE = 0.7


def counts(scale: float) -> dict[str, int]:
    if not MIN_SCALE <= scale <= 1:
        raise ValueError(f"The scale must be from {MIN_SCALE} to 1, not {scale}.")
    return {name: round(count * scale) for name, count in PAPER_COUNTS.items()}


class Crowd:
    """Users or items, numbered group by group, each with a log-normal chance of being drawn."""

    def __init__(self, rng: np.random.Generator, log_chances: np.ndarray) -> None:
        self.rng = rng
        self.size = len(log_chances)
        self.groups = np.arange(self.size) * GROUPS // self.size
        self._ends = np.cumsum(np.exp(log_chances))
        self._group_ends = np.append(0, self._ends)[np.searchsorted(self.groups, np.arange(GROUPS + 1))]

    def draw(self, count: int) -> np.ndarray:
        return self._at(self.rng.uniform(0, self._ends[-1], count))

    def draw_near(self, groups: np.ndarray, own_share: float = OWN_GROUP_SHARE) -> np.ndarray:
        """One member for each given group: from that group with chance `own_share`, and otherwise from any."""
        groups = np.where(self.rng.random(len(groups)) < own_share, groups, self.rng.integers(GROUPS, size=len(groups)))
        return self._at(self.rng.uniform(self._group_ends[groups], self._group_ends[groups + 1]))

    def _at(self, points: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._ends[:-1], points, side="right")


def _distinct(keys: np.ndarray) -> np.ndarray:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]


def _topped_up(rng: np.random.Generator, keys: np.ndarray, total: int, draw: Callable[[int], np.ndarray]) -> np.ndarray:
    """The sorted, distinct keys, with as many new ones drawn as make `total`."""
    while (missing := total - len(keys)) > 0:
        drawn = _distinct(draw(missing + total // 8))
        new = drawn[~np.isin(drawn, keys, assume_unique=True)]
        keys = np.sort(np.concatenate([keys, rng.permutation(new)[:missing]]))
    return keys


def generate(scale: float = 1.0, seed: int = 0) -> tuple[pa.Table, pa.Table]:
    """Tables of edges (source, target, weight ±1) and of ratings (user, item, rating 1 to 5), with no repeated pair."""
    size, rng = counts(scale), np.random.default_rng(seed)
    users, items = size["users"], size["items"]
    activity = rng.normal(size=users)
    speakers, raters = Crowd(rng, 1.7 * activity), Crowd(rng, 1.6 * activity)
    # Those who say much are also much talked about.
    spoken_of = Crowd(rng, 1.4 * activity + 1.2 * rng.normal(size=users))
    catalogue = Crowd(rng, 1.5 * rng.normal(size=items))

    def statements(count: int, own_share: float) -> np.ndarray:
        sources = speakers.draw(count)
        targets = spoken_of.draw_near(speakers.groups[sources], own_share)
        return (sources * users + targets)[sources != targets]

    trust = _topped_up(rng, np.empty(0, np.int64), size["trust"], lambda count: statements(count, OWN_GROUP_SHARE))
    edges = _topped_up(rng, trust, size["trust"] + size["distrust"], lambda count: statements(count, 0))

    def choices(by: np.ndarray) -> np.ndarray:
        return by * items + catalogue.draw_near(raters.groups[by])

    # Every user and every item has a rating, so that the files hold exactly the stated numbers of both.
    firsts = [choices(np.arange(users)), raters.draw_near(catalogue.groups) * items + np.arange(items)]
    rated = _topped_up(
        rng, _distinct(np.concatenate(firsts)), size["ratings"], lambda count: choices(raters.draw(count))
    )
    user, item = np.divmod(rated, items)
    liking = rng.normal(0, 0.4, (GROUPS, GROUPS))[raters.groups[user], catalogue.groups[item]]
    stars = rng.normal(3.9 + liking + rng.normal(0, 0.4, users)[user] + rng.normal(0, 0.4, items)[item], 0.7)

    # Shuffled ids, or a group's members would sit side by side in memory and flatter every kernel.
    user_ids, item_ids = rng.permutation(users), rng.permutation(items)
    source, target = user_ids[np.array(np.divmod(edges, users))]
    return (
        pa.table({"source": source, "target": target, "weight": np.where(np.isin(edges, trust), 1, -1)}),
        pa.table({"user": user_ids[user], "item": item_ids[item], "rating": stars.round().clip(1, 5).astype(np.int8)}),
    )


def write(folder: Path, scale: float = 1.0, seed: int = 0) -> dict[str, Path]:
    """Write the two files, and give them as keyword arguments for `graph.load`."""
    tables = generate(scale, seed)
    folder.mkdir(parents=True, exist_ok=True)
    paths = {kind: folder / f"synthetic-{kind}.csv" for kind in ("edges", "ratings")}
    for table, path in zip(tables, paths.values(), strict=True):
        csv.write_csv(table, path)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where synthetic-edges.csv and synthetic-ratings.csv go")
    parser.add_argument("--scale", type=float, default=1.0, help=f"share of the paper's size, {MIN_SCALE} to 1")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    try:
        paths = write(arguments.folder, arguments.scale, arguments.seed)
    except (ValueError, OSError) as error:
        parser.error(str(error))
    sizes = ", ".join(f"{count:,} {name}" for name, count in counts(arguments.scale).items())
    print(f"Wrote synthetic data to {paths['edges']} and {paths['ratings']}: {sizes}.")


if __name__ == "__main__":
    main()
