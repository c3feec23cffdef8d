"""Run on an existing graph, under its own names."""

import hashlib
import logging
from dataclasses import fields, replace
from functools import partial
from typing import Any

from trustgraph.attaching.proposing import propose
from trustgraph.attaching.remapping import outdated_by, remap
from trustgraph.attaching.survey import no_match, survey
from trustgraph.core.checks import Switch, checked
from trustgraph.core.errors import InputError
from trustgraph.core.words import counted
from trustgraph.reports.attachment import AttachReport
from trustgraph.schema.mapping import STATEMENT_FIELDS, UNNAMED_EVIDENCE, Mapping
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.patterns import quoted
from trustgraph.store.state import Store
from trustgraph.store.topics import sample

log = logging.getLogger(__name__)

_OF_ITEMS = {"item_label", "item_id", "rated", "rated_via", "rating", "events", "event_count"}


def attach(store: Store, names: dict[str, Any], dry_run: bool, wait: float) -> AttachReport:
    """A name that isn't given is trustgraph's own. Each given one must match something, as must users and trust."""
    given = {field: name for field, name in names.items() if name is not None}
    try:
        report = _try(store, given)
    except InputError as error:
        if given:
            raise
        raise InputError(f"This graph has names of its own. {' '.join(propose(store).lines())}") from error
    if dry_run:
        return replace(report, dry_run=True, removed=outdated_by(report.mapping, store))
    if report.left_out:
        log.info("Left out: %s.", "; ".join(report.left_out))
    mapping = report.mapping
    with hold_lease(store, wait) as lease:
        for kind in ("user", "item"):
            for label in mapping.labels(kind) if report.matched[f"{kind}s"] else ():
                digest = hashlib.sha256(repr([label, getattr(mapping, f"{kind}_id")]).encode()).hexdigest()
                replace(store, mapping=mapping).index_ids(kind, label, f"trustgraph_{kind}_{digest[:8]}")
        return replace(report, removed=remap(lease, mapping))


def _try(store: Store, given: dict[str, Any]) -> AttachReport:
    trial = replace(store, mapping=_mapping(given))
    trial = replace(store, mapping=trial.read(partial(_completed, given=set(given))))
    return trial.read(partial(survey, given=set(given)))


def _mapping(given: dict[str, Any]) -> Mapping:
    known = [field.name for field in fields(Mapping) if not field.name.startswith("integer_")]
    if unknown := sorted(given.keys() - {*known}):
        raise InputError(f"A mapping has no {unknown[0]!r}; it has {', '.join(known)}.")
    checked("writable", given.get("writable", False), Switch)
    if {"rated", "rated_via"} <= given.keys():
        raise InputError("Ratings are either relationships or nodes: give rated or rated_via, not both.")
    unnamed: dict[str, Any] = dict.fromkeys(("trust", "distrust") if given.keys() & {"signed", "via"} else ())
    mapping = Mapping(**unnamed | UNNAMED_EVIDENCE | given)
    for name in STATEMENT_FIELDS:
        own = {f"{name}_weight", f"{name}_time", *(["neutral"] if name == "signed" else [])}
        for stray in given.keys() & own if not mapping.types(name) else ():
            raise InputError(f"{stray} names a property of the {name} type, and there is none: give {name} too.")
    return mapping


def _completed(tx: Transaction, given: set[str]) -> Mapping:
    """With what the graph itself says: the type of the ids, and whether the reviews are of items too."""
    labels = [label for label in tx.one("attach/names_in_use")["labels"] if not label.startswith("Trustgraph")]
    mapping = replace(
        tx.mapping,
        integer_user_ids=_check_users(tx, labels),
        integer_item_ids=_check_nodes(tx, tx.mapping.item_label, tx.mapping.item_id, labels, bool(given & _OF_ITEMS)),
    )
    for _, review, _ in filter(None, (mapping.via, mapping.rated_via)):
        if review not in labels:
            raise no_match(f"No node has the label {review!r}", "the graph's labels", labels)
    if mapping.via and not given & {"rated", "rated_via"} and sample(tx, "ratings", mapping.carriers("trust")[0]):
        alike = {"rating": mapping.signed_weight, "rating_time": mapping.signed_time}
        unnamed: dict[str, Any] = {name: key for name, key in alike.items() if name not in given}
        return replace(mapping, rated_via=mapping.via, **unnamed)
    return mapping


def _check_users(tx: Transaction, labels: list[str]) -> bool:
    """Whether most of the ids are integers."""
    mapping, own = tx.mapping, tx.mapping.labels("user")
    integers = {_check_nodes(tx, label, mapping.user_id, labels, required=True) for label in own}
    if len(integers) > 1:
        raise InputError(f"{mapping.user_id!r} is text on some of these labels and an integer on others: make it one.")
    if len(own) > 1 and (shared := tx.one("attach/ids_shared", labels=own))["ids"]:
        raise InputError(
            f"Users with different labels share {counted(shared['ids'], 'id')}, such as {shared['example']!r:.80}, so "
            "they can't be told apart: name a property that is unique across the labels."
        )
    if mapping.user_name:
        found = [_survey_nodes(tx, label, mapping.user_name) for label in own]
        if not any(some["texts"] for some in found):
            keys = sorted({key for some in found for key in some["keys"]})
            raise no_match(f"No user has text in {mapping.user_name!r}", "their properties", keys)
    return integers.pop()


def _check_nodes(tx: Transaction, label: str, key: str, labels: list[str], required: bool) -> bool:
    """Whether most of the ids are integers."""
    found = _survey_nodes(tx, label, key)
    if required and not found["nodes"]:
        raise no_match(f"No node has the label {label!r}", "the graph's labels", labels)
    if required and not found["texts"] + found["integers"]:
        raise no_match(f"No {label!r} node has text or an integer in {key!r}", "their properties", found["keys"])
    return found["integers"] > found["texts"]


def _survey_nodes(tx: Transaction, label: str, key: str) -> dict[str, Any]:
    found = tx.one("attach/nodes", None, {"label": quoted(label), "key": quoted(key)})
    return found | {"keys": [key for key in found["keys"] if not key.startswith("trustgraph_")]}
