"""The database's factions. They go on from those that are stored, so that their numbers last."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from trustgraph.core.checks import checked
from trustgraph.core.dates import When
from trustgraph.core.errors import InputError, some_of
from trustgraph.core.ids import Ids
from trustgraph.replica.follower import Followed
from trustgraph.reports.balance import BalanceReport
from trustgraph.reports.loading import ExportReport
from trustgraph.runtime.runtime import Runtime
from trustgraph.snapshot.factions import factions_of
from trustgraph.snapshot.gephi import export_gephi
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store.findings import read_groups
from trustgraph.store.properties import read_properties


@dataclass(frozen=True, eq=False)
class Camps:
    """A search in the `snapshot` of `now`. `earlier` are the stored factions, if they have this `resolution`."""

    now: Followed
    snapshot: Snapshot
    resolution: float
    earlier: pd.DataFrame | None

    @classmethod
    def of(cls, runtime: Runtime, resolution: float | None, as_of: When = None, for_storing: bool = False) -> "Camps":
        """A `resolution` of None is the stored one."""
        now, snapshot = runtime.current(for_storing)
        store, users, earlier = now.store, now.replica.users, None
        if resolution is None or resolution == store.resolution:
            resolution, numbers = store.resolution, store.ask(lambda tx: read_groups(tx, "faction", users))
            earlier = pd.DataFrame({"user": users.index.ids, "faction": numbers})[numbers > 0]
        return cls(now, snapshot.as_of(as_of), resolution, earlier)

    def table(self) -> pd.DataFrame:
        return self.snapshot.factions(self.resolution, earlier=self.earlier)

    def balance(self) -> BalanceReport:
        return self.snapshot.balance(self.resolution, earlier=self.earlier)

    def export(
        self,
        path: str | Path,
        users: Ids | None,
        hops: int,
        faction: int | None,
        overwrite: bool,
        properties: str | Sequence[str] | bool,
    ) -> ExportReport:
        named = [properties] if isinstance(properties, str) else properties or []
        state, keys = self.snapshot.state, None if named is True else list(checked("properties", named, Sequence[str]))

        def numbers() -> np.ndarray:
            return factions_of(state, self.resolution, self.earlier).numbers

        def owners(ids: list[str]) -> pd.DataFrame:
            table = self.now.store.ask(lambda tx: read_properties(tx, ids, keys))
            if missing := [key for key in keys or () if key not in table]:
                seen = self.now.store.ask(lambda tx: read_properties(tx, ids[:1000], None)).columns.tolist()
                raise InputError(
                    f"None of these users has {missing[0]!r}; they have {some_of(seen, 30) or 'no other'}."
                )
            return table

        return export_gephi(state, path, users, hops, faction, overwrite, numbers, owners)
