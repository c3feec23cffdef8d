"""What a community's operator stores: bans, vetting, anchors and the calibration."""

from trustgraph.core.calibration import CalibrationReport
from trustgraph.core.findings import BanReport, VetReport
from trustgraph.core.ids import Ids, as_ids
from trustgraph.core.remarks import author, remark
from trustgraph.inference.methods import BATCH_EDGES
from trustgraph.operations.community.snapshot import Snapshot
from trustgraph.store import roles
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_users
from trustgraph.store.state import Store, set_state


def set_bans(store: Store, users: Ids, banned: bool, by: str | None, reason: str | None) -> BanReport:
    ids, by, reason = as_ids(users), author(by), remark("reason", reason)
    changed = store.write_to("user", ids, lambda tx, nodes: roles.set_bans(tx, nodes, banned, by, reason))
    return BanReport(banned, changed, drop_inferred_at(store, ids if banned else []))


def drop_inferred_at(store: Store, banned: list[str]) -> int:
    def drop_some(tx: Transaction) -> int:
        dropped = tx.one("bans_drop_inferred", nodes=find_users(tx, banned), most=BATCH_EDGES)
        tx.note(inferred=dropped["sources"])
        return dropped["removed"]

    removed = 0
    while banned and (some := store.write(drop_some)):
        removed += some
    return removed


def set_vetted(store: Store, users: Ids, vetted: bool) -> VetReport:
    ids = as_ids(users)
    return VetReport(vetted, store.write_to("user", ids, lambda tx, nodes: roles.set_role(tx, "vetted", nodes, vetted)))


def calibrate(store: Store, snapshot: Snapshot, anchors: Ids | None, precision: float | None) -> CalibrationReport:
    """A `precision` of None keeps the stored one."""
    if precision is None and store.calibration:
        precision = store.calibration.precision
    report = snapshot.calibrate(anchors) if precision is None else snapshot.calibrate(anchors, precision)

    def keep(tx: Transaction) -> None:
        tx.rows("state_lock")
        tx.rows("anchors_set", nodes=find_users(tx, report.anchors))
        set_state(tx, calibration=report.calibration)
        tx.note(roles=True)

    store.prepare()
    store.write(keep)
    return report
