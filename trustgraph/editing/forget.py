"""Remove all that we hold on one user."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from trustgraph.core.checks import checked
from trustgraph.core.errors import InputError, ModelError, QueryError, UnknownIdError
from trustgraph.core.ids import NOT_TEXT, Id, as_id, as_text
from trustgraph.core.remarks import Signature
from trustgraph.recommending.model_file import forget_in_model
from trustgraph.replica.file import clear_replica_file
from trustgraph.reports.forgetting import ForgetReport, Mention
from trustgraph.store import audit
from trustgraph.store.editing import erasing
from trustgraph.store.editing.forgotten import set_ban_of_absent
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.nodes import find_users, nodes_still_there, spelled
from trustgraph.store.state import Store
from trustgraph.store.strikes import objectors
from trustgraph.verdicts.rules import WARNINGS
from trustgraph.views.view import View


def preview(
    store: Store, view: Callable[[], View], user: Id, redact: str | Sequence[str] = (), ban: bool = False
) -> ForgetReport:
    user = _as_stored(store, user)

    def read(tx: Transaction) -> tuple[erasing.Erasure, list[str]]:
        find_users(tx, [user])
        return erasing.foresee(tx, store, user), _chosen(tx, user, redact)

    erasure, chosen = store.read(read)
    report = _report(
        store,
        user,
        replace(erasure, banned=True, banned_until=None) if ban else erasure,
        _is_warned_of(store, view, user),
    )
    return replace(report, dry_run=True, mentions=[one for one in report.mentions if one.id not in chosen])


def forget(
    store: Store,
    view: Callable[[], View],
    user: Id,
    signature: Signature,
    wait: float,
    redact: str | Sequence[str] = (),
    ban: bool = False,
) -> ForgetReport:
    """From the graph and then from its model, which may still hold a user whom the graph has lost.

    The id is also taken out of the log's entries to `redact`. Those, and a `ban`, can be chosen afterwards too.
    """
    user = _as_stored(store, user)
    chosen = store.read(partial(_chosen, user=user, redact=redact))

    def note(tx: Transaction) -> None:
        erasing.redact(tx, user, chosen)
        own = replace(signature, reason=erasing.without_id(signature.reason, user))
        audit.note(tx, audit.Entry("forget", **vars(own), forgotten=1, detail="with a ban" if ban else None))

    try:
        store.read(lambda tx: find_users(tx, [user]))
    except UnknownIdError:
        clear_replica_file(store)  # They may have been deleted in Cypher.
        ban = ban and store.write(lambda tx: set_ban_of_absent(tx, store.secret, user, True))
        if chosen or ban:
            store.write(note)
        if not ((model := forget_in_model(store, user)) or chosen or ban):
            raise
        return replace(_report(store, user, erasing.Erasure(Counter(), deleted=True, banned=ban)), model=model)
    warned = _is_warned_of(store, view, user)
    with hold_lease(store, wait) as lease:
        try:
            erasure = erasing.erase(lease, user, note, ban)
        finally:
            clear_replica_file(store)
    report = _report(lease.store, user, erasure, warned)  # The graph may have been attached while we waited.
    try:
        return replace(report, model=forget_in_model(store, user))
    except ModelError as error:
        return replace(report, remains=[f"the model, as {str(error).rstrip('.')}", *report.remains])


def _as_stored(store: Store, user: Id) -> str:
    """It also takes an id that we would refuse to store, as Cypher may have stored it."""
    user = as_text(user)
    if NOT_TEXT.search(user.replace("\0", "")):
        as_id(user)  # Neo4j can't be sent this, let alone hold it.
    return store.read(partial(spelled, kind="user", ids=[user]))[0]


def _chosen(tx: Transaction, user: str, redact: str | Sequence[str]) -> list[str]:
    ids = checked("redact", [redact] if isinstance(redact, str) else redact, Sequence[str])
    mentions = {entry.id for entry in erasing.find_mentions(tx, user)} if ids else set()
    if unknown := [id for id in ids if id not in mentions]:
        raise InputError(f"The log has no entry {unknown[0]!r:.40} that holds this id: choose from the preview's.")
    return list(dict.fromkeys(ids))


def _is_warned_of(store: Store, view: Callable[[], View], user: str) -> bool:
    """Only an objector makes it worth the whole graph's verdicts."""
    if not store.read(lambda tx: any(objectors(tx, node) for node in nodes_still_there(tx, "user", [user]))):
        return False
    return view().answers([None], [user])[0].verdict in WARNINGS


def _report(store: Store, user: str, erasure: erasing.Erasure, warned: bool = False) -> ForgetReport:
    mentions = [
        Mention(one.id, datetime.fromtimestamp(one.at, UTC), one.action, [*one.users, *one.items], one.by, one.reason)
        for one in store.read(partial(erasing.find_mentions, user=user))
    ]
    return ForgetReport(
        user,
        erasure.deleted,
        dict(sorted(erasure.removed.items())),
        remains=_remains(store, erasure.deleted),
        statements_kept=store.attached,
        banned=erasure.banned,
        mentions=mentions,
        warned=warned,
        banned_until=datetime.fromtimestamp(erasure.banned_until, UTC)
        if erasure.banned and erasure.banned_until
        else None,
    )


def _remains(store: Store, deleted: bool) -> list[str]:
    if store.attached:
        places = ["their id, statements, ratings and events, which belong to the graph's owner"]
    elif not deleted:
        places = ["their id, on the node that was kept"]
    else:
        places = [f"their id in the files of another application's index {name}" for name in _other_indexes(store)]
    return [
        *places,
        "a keyed digest of their id, with the time and any ban, by which replays and older backups are known",
        "their id, wherever you gave it as the author of an edit, or in a reason that you didn't choose to redact",
        "digests of pairs of ids, by which decided cases are known",
        "what items' factors in a model learned from their ratings, until the next `train`",
        "traces in Neo4j's freed records, index files and transaction log "
        "(a new `trustgraph server backup` leaves them out, and restoring it clears them)",
        "on a server of your own, those traces in its backups too, and its query log",
        "the replica's file on other machines and accounts, until trustgraph next reads the graph there",
        "earlier backups, exports and copies of models, and the files that you loaded",
    ]


def _other_indexes(store: Store) -> list[str]:
    names = {"labels": store.mapping.labels("user"), "property": store.mapping.user_id}
    with suppress(QueryError):  # Not every role may list indexes, and the user is gone by now.
        rows = store.read(lambda tx: tx.rows("history/forget_indexes", **names))
        return [row["name"] for row in rows]
    return ["on users' ids, if there is one"]
