"""Run on an existing graph, under its own names."""

import hashlib
from dataclasses import replace
from functools import partial

from trustgraph.core.errors import InputError, some_of
from trustgraph.core.mapping import Mapping
from trustgraph.core.reports import AttachReport
from trustgraph.store.columns import count_links, count_nodes
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.queries import LINKS
from trustgraph.store.state import Store, set_mapping

_LINKS = ("trust", "distrust", "ratings", "events")
_NAMES_SHOWN = 30


def attach(store: Store, names: dict[str, str | None], wait: float) -> AttachReport:
    """A name that isn't given is trustgraph's own. Each given one must match something, as must users and trust."""
    given = {field: name for field, name in names.items() if name is not None}
    if unknown := sorted(given.keys() - Mapping().names().keys()):
        raise InputError(f"A mapping has no {unknown[0]!r}; it has {', '.join(Mapping().names())}.")
    trial = replace(store, mapping=replace(Mapping(), **given))  # type: ignore[arg-type]
    report = trial.read(partial(_checked, given=set(given)))
    trial = replace(trial, mapping=report.mapping)
    with hold_lease(store, wait) as lease:
        for kind in ("user", "item"):
            if report.matched[f"{kind}s"]:
                key = repr([getattr(report.mapping, f"{kind}_{part}") for part in ("label", "id")])
                trial.index_ids(kind, f"trustgraph_{kind}_{hashlib.sha256(key.encode()).hexdigest()[:8]}")
        lease.write(lambda tx: set_mapping(tx, report.mapping))
    return report


def detach(store: Store, wait: float) -> None:
    """Go back to trustgraph's own names. The next refresh takes our edges off nodes that are no longer users."""
    if not store.attached:
        raise InputError("This graph isn't attached.")
    with hold_lease(store, wait) as lease:
        lease.write(lambda tx: set_mapping(tx, None))


def _checked(tx: Transaction, given: set[str]) -> AttachReport:
    mapping, in_use = tx.mapping, tx.one("names_in_use")
    labels = [label for label in in_use["labels"] if not label.startswith("Trustgraph")]
    needs_items = bool(given & {"item_label", "item_id", "rated", "rating", "events", "event_count"})
    integer_users = _check_nodes(tx, "user", labels, required=True)
    integer_items = _check_nodes(tx, "item", labels, required=needs_items)
    for kind in _LINKS:
        type_field, value_field, time_field, end = LINKS[kind]
        name, value = getattr(mapping, type_field), getattr(mapping, value_field)
        found = tx.one("attach_links", kind, timed=time_field in given)
        if not found["found"] and (kind == "trust" or given & {type_field, value_field}):
            ends = f"from {mapping.user_label!r} to {getattr(mapping, f'{end}_label')!r}"
            raise _no_match(f"No {name!r} relationship leads {ends}", "the graph's types", in_use["types"])
        if found["found"] and not found["valued"] and (kind == "ratings" or value_field in given):
            hint = " (name it as events if it has no rating)" if kind == "ratings" else ""
            raise _no_match(f"No {name!r} relationship has {value!r}{hint}", "their properties", found["keys"])
        if time_field in given and not found["timed"]:
            problem = (
                f"No {name!r} relationship has a date, a datetime or a Unix time in {getattr(mapping, time_field)!r}"
            )
            raise _no_match(problem, "their properties", found["keys"])
    matched = {"users": count_nodes(tx, "user"), "items": count_nodes(tx, "item")}
    matched |= {kind: count_links(tx, kind) for kind in _LINKS}
    return AttachReport(replace(mapping, integer_user_ids=integer_users, integer_item_ids=integer_items), matched)


def _check_nodes(tx: Transaction, kind: str, labels: list[str], required: bool) -> bool:
    """Whether most of the ids are integers."""
    label, key = (getattr(tx.mapping, f"{kind}_{part}") for part in ("label", "id"))
    found = tx.one("attach_nodes", kind)
    if required and not found["nodes"]:
        raise _no_match(f"No node has the label {label!r}", "the graph's labels", labels)
    if required and not found["texts"] + found["integers"]:
        keys = [key for key in found["keys"] if not key.startswith("trustgraph_")]
        raise _no_match(f"No {label!r} node has text or an integer in {key!r}", "their properties", keys)
    return found["integers"] > found["texts"]


def _no_match(problem: str, what: str, names: list[str]) -> InputError:
    return InputError(f"{problem}; {what} are {some_of(names, _NAMES_SHOWN) or 'none'}.")
