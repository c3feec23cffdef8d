"""Giving and ending bans. A user has one at a time, and those before it are in the history.

One that has run out keeps its label until `end_expired`, so every reader must look at its end.
"""

from collections.abc import Mapping
from itertools import takewhile

from trustgraph.core.dates import now
from trustgraph.core.remarks import Signature
from trustgraph.store.editing import history
from trustgraph.store.editing.history import Version
from trustgraph.store.gateway import Transaction
from trustgraph.store.state import Store

# By node number: the ban that a user is to have, or None.
Wanted = Mapping[int, Version | None]
_RAN_OUT = Signature(reason="The ban ran out.")


def bans_in_force(tx: Transaction, nodes: list[int]) -> dict[int, Version]:
    return {ban.source: ban for ban in history.read_standing_bans(tx, nodes) if not _has_run_out(ban)}


def for_banning(tx: Transaction, nodes: list[int], signature: Signature, ends: float | None) -> Wanted:
    """Those for whom it is news. A second ban adds its reason, and never shortens the first."""
    standing, wanted, ends = bans_in_force(tx, nodes), {}, ends and round(ends, 3)
    past = history.read_past(tx, list(standing), list(standing)) if standing else {}
    for node in nodes:
        ban = Version(node, node, "ban", by=signature.by, reason=signature.reason, ends=ends)
        if old := standing.get(node):
            ban = ban.changed(reason=ban.reason or old.reason, ends=ends and old.ends and max(ends, old.ends))
            unbroken = takewhile(lambda version: version.what != "unban", reversed(past.get(old.subject, [])))
            if ban.ends == old.ends and ban.reason in (one.reason for one in (old, *unbroken) if one.what == "ban"):
                continue
        wanted[node] = ban
    return wanted


def for_unbanning(tx: Transaction, nodes: list[int]) -> Wanted:
    return dict.fromkeys(bans_in_force(tx, nodes))


def for_undoing(tx: Transaction, nodes: list[int], action: str, at: float, signature: Signature) -> Wanted:
    """The bans that stood before the "ban" or the "unban" of that time. The history may have lost one."""
    ended = (version for versions in history.read_past(tx, nodes, nodes).values() for version in versions)
    earlier = {ban.source: ban for ban in ended if ban.what == "ban" and ban.noted == at}
    lost = [node for node in nodes if node not in earlier]
    wanted = dict(for_unbanning(tx, lost) if action == "ban" else for_banning(tx, lost, signature, None))
    wanted |= for_unbanning(tx, [node for node, ban in earlier.items() if _has_run_out(ban)])
    return wanted | {node: ban for node, ban in earlier.items() if not _has_run_out(ban)}


def set_bans(tx: Transaction, wanted: Wanted, signature: Signature, at: float) -> list[str]:
    """The caller has locked the nodes. Returns their ids."""
    if not wanted:
        return []
    past = []
    for old in history.read_standing_bans(tx, list(wanted)):
        end, who = (old.ends or at, _RAN_OUT) if _has_run_out(old) else (at, signature)
        past.append(old.changed(until=end, noted=end))
        if _has_run_out(old) or not wanted[old.source]:
            past.append(Version(old.source, old.source, "unban", 1.0, end, end, who.by, who.reason, noted=end))
    history.add_past(tx, past)
    tx.note(roles=True, outdates=True)
    return tx.one("roles/bans_set", "user", bans=[{"node": node} | _stored(ban, at) for node, ban in wanted.items()])[
        "ids"
    ]


def end_expired(store: Store) -> None:
    """Whoever stores a value does this first, as Cypher takes every value for stale while such a ban is there."""

    def end(tx: Transaction) -> None:
        tx.rows("nodes/lock", nodes=sorted(nodes))
        expired = [ban.source for ban in history.read_standing_bans(tx, nodes) if _has_run_out(ban)]
        set_bans(tx, dict.fromkeys(expired), _RAN_OUT, now())

    if nodes := store.read(lambda tx: tx.one("roles/bans_expired"))["nodes"]:
        store.write(end)


def _has_run_out(ban: Version) -> bool:
    return ban.ends is not None and ban.ends <= now()


def _stored(ban: Version | None, at: float) -> dict[str, object]:
    if ban is None:
        return {}
    return {"since": round(at * 1e6), "ends": ban.ends and round(ban.ends * 1e6), "by": ban.by, "reason": ban.reason}
