"""What a community's operator stores: anchors, introducers and the calibration."""

from trustgraph.core.ids import Ids
from trustgraph.core.remarks import signed
from trustgraph.reports.calibration import CalibrationReport
from trustgraph.snapshot.snapshot import Snapshot
from trustgraph.store import audit
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import find_users, nodes_still_there
from trustgraph.store.state import Store, set_state


def calibrate(store: Store, snapshot: Snapshot, anchors: Ids | None, precision: float | None) -> CalibrationReport:
    """A `precision` of None keeps the stored one."""
    if precision is None and store.calibration:
        precision = store.calibration.precision
    report = snapshot.calibrate(anchors) if precision is None else snapshot.calibrate(anchors, precision)

    def keep(tx: Transaction) -> None:
        tx.rows("state/lock")
        changed = tx.one("roles/anchors_set", "user", nodes=find_users(tx, report.anchors))
        for action in ("unanchor", "anchor"):
            if changed[action]:
                audit.note(tx, audit.Entry(action, **vars(signed(None, None)), users=sorted(changed[action])))
        introducers = nodes_still_there(tx, "user", report.introducers)
        tx.rows("roles/introducers_drop", nodes=introducers)
        tx.rows("roles/introducers_set", nodes=introducers)
        set_state(tx, calibration=report.calibration)
        tx.note(roles=True)

    store.prepare()
    store.write(keep)
    return report
