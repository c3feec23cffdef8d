"""What a moderator sees of one item."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trustgraph.core.dates import to_datetimes
from trustgraph.schema.matrices import Matrices


@dataclass(frozen=True, eq=False)
class ItemView:
    """`raters` has the user, their rating if any, their clicks or purchases, and the latest time, the newest first."""

    item: str
    withdrawn: bool
    raters: pd.DataFrame


def item_view(data: Matrices, item: str) -> ItemView:
    position, sides = data.items.position(item), []
    for kind, column in (("ratings", "rating"), ("events", "events")):
        matrix = getattr(data, kind)
        cells = np.flatnonzero(matrix.indices == position)
        users = data.users.ids[np.searchsorted(matrix.indptr, cells, side="right") - 1]
        sides.append(pd.DataFrame({"user": users, column: matrix.data[cells], "time": data.times_of(kind)[cells]}))
    raters = pd.concat(sides).groupby("user", as_index=False).max().sort_values("time", ascending=False, kind="stable")
    id = data.items.ids[position]
    return ItemView(id, id in data.withdrawn, raters.assign(time=to_datetimes(raters["time"].to_numpy(float))))
