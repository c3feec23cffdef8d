"""Graphs that earlier releases have stored. They are read as if they were new, and the first write makes them so."""

import json
from typing import Any

from trustgraph.core.errors import ServerError
from trustgraph.reports import calibration
from trustgraph.reports.calibration import Calibration
from trustgraph.schema.mapping import UNNAMED_EVIDENCE, Mapping
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store import audit
from trustgraph.store.aliases import keep_aliases
from trustgraph.store.gateway import Transaction

SCHEMA_VERSION = 7
OLD_DEFAULTS = InferenceSettings(method="walk")
_OLD_PRECISION = 0.8


def as_of_today(state: dict[str, Any]) -> dict[str, Any]:
    """The bookkeeping node's properties, with those that its version didn't have."""
    version = state.get("schema_version", SCHEMA_VERSION)
    _refuse_newer("This graph has schema", version, SCHEMA_VERSION)
    # Version 1 didn't record whether settings were chosen. Those that equal its defaults are taken as left alone.
    on_old_defaults = version == 1 and "settings" in state and _settings(state) == OLD_DEFAULTS
    return {"old_defaults": on_old_defaults, "wrote_lists": version < 4, "formula_version": 1} | state


def migrate(tx: Transaction, changes: dict[str, Any]) -> None:
    """Make the bookkeeping node with these properties, or bring an earlier version's graph up to this one."""
    tx.rows("state/create", changes=changes | {"schema_version": SCHEMA_VERSION, "standing_at": None})
    # Before version 5, the log named users and items by their ids alone.
    entries = audit.search(tx)[1]
    for kind in ("user", "item"):
        keep_aliases(tx, kind, sorted({id for entry in entries for id in audit.still_named(tx, entry, kind)}))


def mapping_from(stored: dict[str, Any]) -> Mapping:
    """Before version 6, a mapping named no evidence."""
    return Mapping(**UNNAMED_EVIDENCE | stored)


def calibration_from(stored: dict[str, Any]) -> Calibration:
    """An earlier version's fit is set aside, and its anchors stay."""
    version = stored.get("version", 1)
    _refuse_newer("This graph's calibration has", version, calibration.VERSION)
    if version == calibration.VERSION:
        return Calibration(**stored)
    kept = {name: stored[name] for name in ("scale", "cap", "statements", "split", "time", "named_anchors")}
    # Version 1 didn't record whether its precision was chosen.
    is_default = version == 1 and stored["precision"] == _OLD_PRECISION
    precision = calibration.PRECISION if is_default else stored["precision"]
    outdated = bool(stored["personal"]) or stored.get("outdated", False)
    return Calibration(personal={}, community={}, avoid_at={}, precision=precision, outdated=outdated, **kept)


def _settings(state: dict[str, Any]) -> InferenceSettings:
    return InferenceSettings(**json.loads(state["settings"]))


def _refuse_newer(what: str, version: int, known: int) -> None:
    if version > known:
        raise ServerError(
            f"{what} version {version}, and this trustgraph knows only up to {known}: upgrade trustgraph."
        )
