"""The model that belongs to a database: where it is kept, and keeping forgotten users out of it."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from trustgraph.core.errors import ModelError, ServerError
from trustgraph.models.base import Model
from trustgraph.models.catalog import load_model
from trustgraph.server.model_aside import MODEL, models_set_aside
from trustgraph.server.own_files import in_user_data, own_file
from trustgraph.store.nodes import read_nodes
from trustgraph.store.state import Store

IN_SERVER_FOLDER = MODEL


def model_path(store: Store) -> Path:
    return own_file(store, IN_SERVER_FOLDER, ".npz")


def model_stamp(path: Path) -> tuple[int, int] | None:
    """It differs after each save, and is None where there is no file."""
    with suppress(OSError):
        return (file := path.stat()).st_ino, file.st_ctime_ns
    return None


def model_saved_at(store: Store) -> datetime | None:
    try:
        return datetime.fromtimestamp(model_path(store).stat().st_mtime, UTC)
    except (OSError, ServerError):
        return None


def last_model_link() -> Path:
    """A link to the model of the database that NEO4J_URI named last time, for when that server is down."""
    return in_user_data(repr([os.environ.get(name) for name in ("NEO4J_URI", "NEO4J_DATABASE")]), ".link")


def save_model(store: Store, model: Model) -> Path:
    """Save the database's own model, without anyone who was forgotten while it was being fitted."""
    path = model_path(store)
    with _locked(path):
        users = store.read(lambda tx: read_nodes(tx, "user")).index
        model.without(model.users.ids[users.match(model.users.ids) < 0]).save(path)
        if os.environ.get("NEO4J_URI"):
            with suppress(OSError):  # It is only a convenience.
                link = last_model_link()
                link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(path)
    return path


def forget_in_model(store: Store, user: str) -> Path | None:
    """Take a user out of the database's own model, and of those that restores set aside. Returns one that had them."""
    path = model_path(store)
    if not path.parent.exists():
        return None
    with _locked(path):
        changed = [file for file in (path, *models_set_aside(path.parent)) if _forget_in_file(file, user)]
    return changed[0] if changed else None


def _forget_in_file(path: Path, user: str) -> bool:
    if not path.exists() or user not in (model := load_model(path)).users:
        return False
    saved = path.stat()
    model.without(user).save(path)
    os.utime(path, ns=(saved.st_atime_ns, saved.st_mtime_ns))  # `status` reads the model's age from this.
    return True


def _locked(path: Path) -> FileLock:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(f"{path.parent} can't be made: {error.strerror}; name a place with --model-file.") from None
    return FileLock(path.with_suffix(".lock"))
