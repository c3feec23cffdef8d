"""Strikes, clearings and undoing, for callers in Python."""

from collections.abc import Callable

from trustgraph.core.checks import checked
from trustgraph.core.remarks import Signature
from trustgraph.moderation import actions, previews, undoing
from trustgraph.reports.community import ActionReport
from trustgraph.store.state import Store
from trustgraph.views.view import View


def strike(store: Store, view: Callable[[], View], action: actions.Action, dry_run: bool) -> ActionReport:
    if dry_run:
        return _foreseen(action.name, previews.preview(store, view(), action))
    done = actions.act(store, action)
    accounts = list(done.entry.users[-1:] if action.author else done.entry.users)
    return ActionReport(action.name, accounts, done.objectors, done.entry.id if done.logged else None)


def undo(store: Store, view: Callable[[], View], id: str, signature: Signature, dry_run: bool) -> ActionReport:
    id = checked("entry", id, str)
    if dry_run:
        return _foreseen("undo", previews.preview_of_undo(store, view(), id)[1])
    entry = undoing.undo(store, id, signature)[0]
    return ActionReport("undo", [*entry.users, *entry.items], [], entry.id)


def _foreseen(name: str, preview: previews.Preview) -> ActionReport:
    return ActionReport(name, preview.news, list(preview.objectors), dry_run=True, verdicts=preview.verdicts)
