"""Remove all that we hold on one user."""

from collections import Counter

from trustgraph.core.ids import Id, as_id
from trustgraph.core.reports import ForgetReport
from trustgraph.inference.methods import BATCH_EDGES
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.ledger import set_marks
from trustgraph.store.nodes import find_users
from trustgraph.store.state import Store


def forget(store: Store, user: Id, wait: float) -> ForgetReport:
    """It takes the lease, or a round under way could write the user's edges and bookkeeping again."""
    user = as_id(user)
    store.read(lambda tx: find_users(tx, [user]))

    def remove_some(tx: Transaction) -> Counter[str]:
        rows = tx.rows("forget_edges", **parameters, most=BATCH_EDGES)
        speakers = {source for row in rows if row["type"] in ("TRUST", "DISTRUST") for source in row["sources"]}
        if lease.store.settings and speakers:
            set_marks(tx, sorted(speakers))
        return Counter({row["type"]: row["removed"] for row in rows})

    removed: Counter[str] = Counter()
    with hold_lease(store, wait) as lease:
        # The graph may have been attached while we waited.
        parameters = {"user": lease.store.mapping.stored_ids([user])[0], "owned": not lease.store.attached}
        while some := lease.write(remove_some, BATCH_EDGES):
            removed += some
        deleted = lease.write(lambda tx: tx.one("forget_user", **parameters)).get("deleted", True)
    return ForgetReport(user, deleted, dict(sorted(removed.items())))
