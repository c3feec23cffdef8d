"""Remove all that we hold on one user."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial

from trustgraph.core.errors import ModelError, QueryError, UnknownIdError
from trustgraph.core.ids import NOT_TEXT, Id, as_id, as_text
from trustgraph.core.remarks import Signature
from trustgraph.inference.methods import BATCH_EDGES
from trustgraph.operations.model_file import forget_in_model
from trustgraph.reports.loading import ForgetReport
from trustgraph.store import audit
from trustgraph.store.editing.forgotten import note_forgotten
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.nodes import find_users, spelled
from trustgraph.store.state import Store
from trustgraph.store.traces import removal_from_a_user

_REFUSALS = 20


def forget(store: Store, user: Id, signature: Signature, wait: float) -> ForgetReport:
    """From the graph and then from its model, which may still hold a user whom the graph has lost.

    It also takes an id that we would refuse to store, as Cypher may have stored it.
    """
    user = as_text(user)
    if NOT_TEXT.search(user.replace("\0", "")):
        as_id(user)  # Neo4j can't be sent this, let alone hold it.
    [user] = store.read(partial(spelled, kind="user", ids=[user]))
    try:
        report = _forget_in_graph(store, user, signature, wait)
    except UnknownIdError:
        if not (model := forget_in_model(store, user)):
            raise
        return ForgetReport(user, True, model=model, remains=_remains(store, deleted=True))
    try:
        return replace(report, model=forget_in_model(store, user))
    except ModelError as error:
        return replace(report, remains=[f"the model, as {str(error).rstrip('.')}", *report.remains])


def _forget_in_graph(store: Store, user: str, signature: Signature, wait: float) -> ForgetReport:
    """It takes the lease, or a round under way could write the user's edges and bookkeeping again."""
    store.read(lambda tx: find_users(tx, [user]))

    def remove_some(tx: Transaction) -> tuple[Counter[str], bool | None]:
        """The edges removed, and whether the node went, or None if there is more to do."""
        if (node := tx.one("history/forget_lock", user=stored)) and owned:
            note_forgotten(tx, lease.store.secret, user, node["banned"])
        rows = tx.rows(
            "history/forget_edges", user=stored, owned=owned, lists=lease.store.wrote_lists, most=BATCH_EDGES
        )
        tx.note(everything=True)
        some = Counter({row["type"]: row["removed"] for row in rows})
        if some.total() == BATCH_EDGES:
            return some, None
        # The node goes with its last edges, so that no edit lands in between.
        node = tx.one("history/forget_user", None, {"ours": removal_from_a_user("user")}, user=stored, owned=owned)
        if node and not (node["deleted"] or node["foreign"]):
            return some, None
        audit.note(tx, audit.Entry("forget", **vars(signature), users=[user]))
        audit.forget_in_log(tx, user)
        return some, not node or node["deleted"]

    removed: Counter[str] = Counter()
    deleted, refusals = None, 0
    with hold_lease(store, wait) as lease:
        # The graph may have been attached while we waited.
        stored, owned = lease.store.mapping.stored_ids([user])[0], not lease.store.attached
        if owned:
            lease.store.index_forgotten()
        while deleted is None:
            try:
                some, deleted = lease.write(remove_some, BATCH_EDGES)
                removed += some
            except QueryError as error:
                # Neo4j adds edges to a hub without its lock, and then refuses to delete it.
                refusals += 1
                if not error.code.endswith("ConstraintValidationFailed") or refusals == _REFUSALS:
                    raise
    return ForgetReport(user, deleted, dict(sorted(removed.items())), remains=_remains(lease.store, deleted))


def _remains(store: Store, deleted: bool) -> list[str]:
    if store.attached:
        places = ["their id, statements, ratings and events, which belong to the graph's owner"]
    elif not deleted:
        places = ["their id, on the node that was kept"]
    else:
        places = [f"their id in the files of another application's index {name}" for name in _other_indexes(store)]
    return [
        *places,
        *["a keyed digest of their id, with the time and any ban, by which replays are refused"] * (not store.attached),
        "their id, wherever you gave it as the author or in the reason of an edit or a ban in others' histories",
        "digests of pairs of ids, by which decided cases are known",
        "what items' factors in a model learned from their ratings, until the next `train`",
        "traces in Neo4j's freed records, index files and transaction log "
        "(a new `trustgraph server backup` leaves them out, and restoring it clears them)",
        "on a server of your own, those traces in its backups too, and its query log",
        "earlier backups, exports and copies of models, and the files that you loaded",
    ]


def _other_indexes(store: Store) -> list[str]:
    names = store.mapping.names()
    with suppress(QueryError):  # Not every role may list indexes, and the user is gone by now.
        rows = store.read(
            lambda tx: tx.rows("history/forget_indexes", label=names["user_label"], property=names["user_id"])
        )
        return [row["name"] for row in rows]
    return ["on users' ids, if there is one"]
