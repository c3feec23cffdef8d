"""What a community's operator stores: anchors and the calibration."""

from trustgraph.core.ids import Ids
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_users
from trustgraph.store.state import Store, set_state


def calibrate(store: Store, snapshot: Snapshot, anchors: Ids | None, precision: float | None) -> CalibrationReport:
    """A `precision` of None keeps the stored one."""
    if precision is None and store.calibration:
        precision = store.calibration.precision
    report = snapshot.calibrate(anchors) if precision is None else snapshot.calibrate(anchors, precision)

    def keep(tx: Transaction) -> None:
        tx.rows("state/lock")
        tx.rows("roles/anchors_set", nodes=find_users(tx, report.anchors))
        set_state(tx, calibration=report.calibration)
        tx.note(roles=True)

    store.prepare()
    store.write(keep)
    return report
