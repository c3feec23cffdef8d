"""One user's history, and going back in it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from trustgraph.core.dates import When, now, to_datetimes
from trustgraph.core.errors import InputError
from trustgraph.core.findings import RevertReport
from trustgraph.core.ids import Id, as_id
from trustgraph.core.remarks import author, remark
from trustgraph.core.tables.times import one_time
from trustgraph.store import history as stored
from trustgraph.store.gateway import Transaction
from trustgraph.store.history import Version
from trustgraph.store.links import write_pairs
from trustgraph.store.nodes import find_users, read_nodes
from trustgraph.store.pairs import Pairs
from trustgraph.store.state import Store

COLUMNS = ["time", "arrived", "what", "source", "target", "weight", "state", "by", "reason"]


def history(store: Store, user: Id) -> pd.DataFrame:
    def read(tx: Transaction) -> list[tuple[object, ...]]:
        [node] = find_users(tx, [as_id(user)])
        past = sorted(stored.versions_of(tx.one("past_at", node=node)["versions"]), key=lambda some: some.noted)
        versions = [*past, *stored.read_standing_at(tx, node), *stored.read_standing_bans(tx, [node])]
        ids = _ids(tx, {end for some in versions for end in (some.source, some.target)})
        return [_row(some, ids) for some in versions if {some.source, some.target} <= ids.keys()]

    table = pd.DataFrame(store.ask(read), columns=COLUMNS).astype(dict.fromkeys(("time", "arrived", "weight"), float))
    table = table.sort_values(["time", "arrived", "source", "target"], na_position="first", ignore_index=True)
    return table.assign(**{name: to_datetimes(table[name].to_numpy()) for name in ("time", "arrived")})


def _ids(tx: Transaction, nodes: set[int]) -> dict[int, str]:
    users = read_nodes(tx, "user", list(nodes))
    return dict(zip(users.numbers.tolist(), users.index.ids, strict=True))


def _row(version: Version, ids: dict[int, str]) -> tuple[object, ...]:
    what, target, weight = version.what, None, None
    if what == "statements":
        what = {1: "trust", -1: "distrust", 0: "retract"}[np.sign(version.weight)]
        target, weight = ids[version.target], abs(version.weight) or None
    state: str | None = "reverted" if version.reverted else "stands" if version.until is None else "ended"
    state = None if what in ("unban", "revert") else state
    return version.time, version.arrived, what, ids[version.source], target, weight, state, version.by, version.reason


def revert(
    store: Store, user: Id, since: When, arrived_since: When, dry_run: bool, by: str | None, reason: str | None
) -> RevertReport:
    user, by, reason = as_id(user), author(by), remark("reason", reason)
    if (since is None) == (arrived_since is None):
        raise InputError("Give one time to go back to: either by the edits' own times, or by when they arrived.")
    start = one_time(arrived_since if since is None else since)
    store.refuse_unless_writable()

    def is_undone(version: Version) -> bool:
        """One that lacks the time counts as the oldest."""
        time = version.arrived if since is None else version.time
        return time is not None and time >= start

    def go_back(tx: Transaction, nodes: list[int]) -> pd.DataFrame:
        [node] = nodes
        if not dry_run:
            tx.rows("nodes_lock", nodes=[node])
        past, arrival = stored.read_past(tx, [node]), now()
        chains = {pair: list(versions) for pair, versions in past.items() if versions[0].what == "statements"}
        for version in stored.read_standing_at(tx, node):
            if version.source == node:
                chains.setdefault((node, version.target), []).append(version.changed(noted=arrival))
        ids = _ids(tx, {target for _, target in chains} | {node})
        ways = {pair: way for pair in chains if pair[1] in ids and (way := _way_back(chains[pair], is_undone))}
        rows = [(ids[pair[1]], last.weight, first.weight, first.time) for pair, (last, first) in ways.items()]
        table = pd.DataFrame(sorted(rows), columns=["target", "before", "after", "time"])
        table = table.astype(dict.fromkeys(table.columns[1:], float))
        if ways and not dry_run:
            values, sources = table["after"].replace(0, np.nan).to_numpy(), np.full(len(table), ids[node], object)
            columns = sources, table["target"].to_numpy(object), values, table["time"].to_numpy()
            write_pairs(tx, store, Pairs("statements", *columns, overrules=True, restores=True, by=by))
            wanted = {pair: _reverted(chains[pair], is_undone, arrival) for pair in ways}
            note = Version(node, node, "revert", 1.0, arrival, arrival, by, reason, noted=arrival)
            stored.write_past(tx, past, wanted | {(node, node): [*past.get((node, node), ()), note]})
        return table.assign(time=to_datetimes(table["time"].to_numpy()))

    if dry_run:
        return RevertReport(user, True, store.read(lambda tx: go_back(tx, find_users(tx, [user]))))
    return RevertReport(user, False, store.write_to("user", [user], go_back))


def _way_back(chain: list[Version], is_undone: Callable[[Version], bool]) -> tuple[Version, Version] | None:
    """What a pair has now and what it gets back, if those differ. A weight of 0 is nothing."""
    nothing, believed = Version(0, 0, "statements", 0.0), [some for some in chain if not some.reverted]
    # A statement that has ended with no successor was deleted in Cypher, which isn't ours to undo.
    if not believed or not is_undone(believed[-1]) or (believed[-1].weight and believed[-1].until is not None):
        return None
    earlier = next((some for some in reversed(believed) if not is_undone(some)), nothing)
    last, earlier = (some if some.weight else nothing for some in (believed[-1], earlier))
    return None if (last.weight, last.time) == (earlier.weight, earlier.time) else (last, earlier)


def _reverted(chain: list[Version], is_undone: Callable[[Version], bool], arrival: float) -> list[Version]:
    """An undone version stood from its arrival until the next one's, whatever time it claimed."""
    ends = [*(some.arrived or arrival for some in chain[1:]), arrival]
    return [
        some.changed(reverted=True, until=end) if is_undone(some) and not some.reverted else some
        for some, end in zip(chain, ends, strict=True)
    ]
