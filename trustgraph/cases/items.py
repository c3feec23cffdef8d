"""Findings on items: praise, or blame, that comes at once and from accounts that nobody knows."""

from collections.abc import Iterator

import numpy as np
from scipy.special import bdtrc

from trustgraph.cases.bursts import LEAST_BURST, find_bursts
from trustgraph.cases.findings import ITEM, Evidence, Finding, digests, evidence_of, freshness, harm
from trustgraph.cases.scene import Scene
from trustgraph.compute.sparse import row_of_cells
from trustgraph.core.dates import DAY, now
from trustgraph.core.sentences import Item, within
from trustgraph.schema.matrices import Matrices

_SPAN = 7 * DAY
# So many items may be flagged by chance alone, and none whose crowd is likelier than the second figure.
_FALSE_ALARMS, _MOST_CHANCE = 0.1, 1e-3
# A rating is strong in this share of the scale, at either end. The scale leaves out the extreme hundredth.
_STRONG, _EXTREME = 0.25, 0.01
_HARDLY_ANY_SAY = 0.01
_RUN_DOWN = "gave bottom ratings to"


def pushed(scene: Scene, data: Matrices) -> Iterator[Finding]:
    """`data` has the scene's users."""
    ratings, sides = data.ratings.data, {"events": {"clicked or bought": np.ones(data.events.nnz, bool)}}
    if len(ratings):
        low, high = np.quantile(ratings, [_EXTREME, 1 - _EXTREME])
        reach = _STRONG * (high - low)
        sides["ratings"] = {"gave top ratings to": ratings >= high - reach}
        sides["ratings"] |= {_RUN_DOWN: ratings <= low + reach} if reach else {}
    for kind, masks in sides.items():
        matrix, times = getattr(data, kind), data.times_of(kind)
        raters, items = row_of_cells(matrix), matrix.indices
        for words, rows in masks.items():
            yield from _pushes(scene, data, words, raters[rows], items[rows], times[rows])


def _pushes(
    scene: Scene, data: Matrices, words: str, raters: np.ndarray, items: np.ndarray, times: np.ndarray
) -> Iterator[Finding]:
    """An item's crowd is tested against the share that such accounts have among other items' raters."""
    is_dated = (times <= now()).any()
    times = times if is_dated else np.zeros(len(times))
    present = float(np.quantile(times[times <= now()], 0.999)) if is_dated else -np.inf
    unproven = ~scene.established[raters]
    crowds = np.array([unproven & (scene.community.repute[raters] < _HARDLY_ANY_SAY), unproven])
    totals, most_chance = crowds.sum(axis=1), min(_FALSE_ALARMS / max(len(data.items), 1), _MOST_CHANCE)
    for burst in find_bursts(items, times, _SPAN, present):
        size, sizes = len(burst.rows), crowds[:, burst.rows].sum(axis=1)
        chances = bdtrc(sizes - 1, size, (totals - sizes + 1) / (len(raters) - size + 2))
        best = int(np.where(sizes >= LEAST_BURST, chances, 1).argmin())
        if sizes[best] < LEAST_BURST or chances[best] > most_chance:
            continue
        rows, name = burst.rows[crowds[best, burst.rows]], data.items.ids[burst.owner]
        crowd, (start, end) = raters[rows], times[rows[[0, -1]]] if is_dated else (np.nan, np.nan)
        who = "no trusted member vouches for any of them" if best == 0 else "none of them is established"
        when = f" {within(end - start)}" if is_dated else ""
        said = evidence_of("pushed", scene.digests[crowd], digests(np.array([scene.aliases["item"].of(name)], object)))
        # An item that was run down is the victim, so nothing is to be decided about it.
        about_item = [] if words == _RUN_DOWN else [Evidence(~said, *np.full((2, len(crowd)), ITEM))]
        yield Finding(
            "pushed",
            name,
            (f"{len(crowd):,} accounts {words} ", Item(name), f"{when}, and {who}."),
            harm(freshness(np.array(end), present) * len(crowd) / (size + LEAST_BURST), size),
            {"pushed the item": crowd},
            suspects=crowd,
            links=crowd,
            evidence=Evidence.joined([Evidence(said, crowd, crowd), *about_item]),
            in_evidence=scene.ids[crowd],
            time=end,
        )
