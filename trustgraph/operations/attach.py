"""Run on an existing graph, under its own names."""

import hashlib
import logging
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from trustgraph.core.checks import Switch, checked
from trustgraph.core.errors import InputError, some_of
from trustgraph.core.words import counted
from trustgraph.reports.attachment import AttachReport, TypeCount
from trustgraph.schema.mapping import STATEMENT_FIELDS, Carrier, Mapping
from trustgraph.store.columns import count_nodes
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.placeholders import LEADS_TO, quoted
from trustgraph.store.state import Store, set_mapping

log = logging.getLogger(__name__)

# For each meaning: the kind of link that it is read as, and the mapping's fields for its type, value and time.
_MEANINGS = {
    "signed": ("trust", "signed", "signed_weight", "signed_time"),
    "trust": ("trust", "trust", "trust_weight", "trust_time"),
    "distrust": ("distrust", "distrust", "distrust_weight", "distrust_time"),
    "ratings": ("ratings", "rated", "rating", "rating_time"),
    "events": ("events", "events", "event_count", "event_time"),
}
_NAMES_SHOWN = 30


def attach(store: Store, names: dict[str, Any], dry_run: bool, wait: float) -> AttachReport:
    """A name that isn't given is trustgraph's own. Each given one must match something, as must users and trust."""
    given = {field: name for field, name in names.items() if name is not None}
    trial = replace(store, mapping=_mapping(given))
    report = trial.read(partial(_survey, given=set(given)))
    if dry_run:
        return replace(report, dry_run=True)
    if report.left_out:
        log.info("Left out: %s.", "; ".join(report.left_out))
    trial = replace(trial, mapping=report.mapping)
    with hold_lease(store, wait) as lease:
        for kind in ("user", "item"):
            if report.matched[f"{kind}s"]:
                key = repr([getattr(report.mapping, f"{kind}_{part}") for part in ("label", "id")])
                trial.index_ids(kind, f"trustgraph_{kind}_{hashlib.sha256(key.encode()).hexdigest()[:8]}")
        lease.write(lambda tx: set_mapping(tx, report.mapping))
    return report


def _mapping(given: dict[str, Any]) -> Mapping:
    fields = [*STATEMENT_FIELDS, *Mapping().names(), "where", "writable"]
    if unknown := sorted(given.keys() - {*fields}):
        raise InputError(f"A mapping has no {unknown[0]!r}; it has {', '.join(fields)}.")
    checked("writable", given.get("writable", False), Switch)
    unnamed: dict[str, Any] = dict.fromkeys(("trust", "distrust") if "signed" in given else ())
    mapping = Mapping(**unnamed | given)
    for name in STATEMENT_FIELDS:
        for stray in given.keys() & {f"{name}_weight", f"{name}_time"} if not mapping.types(name) else ():
            raise InputError(f"{stray} names a property of the {name} type, and there is none: give {name} too.")
    return mapping


def _survey(tx: Transaction, given: set[str]) -> AttachReport:
    mapping, in_use = tx.mapping, tx.one("attach/names_in_use")
    labels = [label for label in in_use["labels"] if not label.startswith("Trustgraph")]
    needs_items = bool(given & {"item_label", "item_id", "rated", "rating", "events", "event_count"})
    integer_users = _check_nodes(tx, "user", labels, required=True)
    integer_items = _check_nodes(tx, "item", labels, required=needs_items)
    matched = Counter(users=count_nodes(tx, "user"), items=count_nodes(tx, "item"), trust=0, distrust=0)
    types, left_out = [], []
    for meaning in _MEANINGS:
        for carrier, held in _holdings(tx, meaning, given, in_use["types"]).items():
            if meaning not in STATEMENT_FIELDS:
                matched[meaning] += held.total()
            elif held:
                count, reasons = _as_statements(meaning, carrier, held)
                matched.update(trust=count.trust, distrust=count.distrust)
                types.append(count)
                left_out += reasons
    if not matched["trust"]:
        seen = _sample(tx, "trust", mapping.carriers("trust")[0])
        values = sorted({f"{key} = {row[key]!r}" for row in seen for key in row.keys() & mapping.where.keys()})
        hint = f"; some relationships have {', '.join(values[:_NAMES_SHOWN])}" * bool(values)
        raise InputError(f"No relationship would count as trust, as these are left out: {'; '.join(left_out)}{hint}.")
    named = {count.type for count in types}
    others = {row["type"]: row["links"] for row in tx.rows("attach/types") if row["type"] not in named}
    left_out += [f"{links:,} {type} between users, a type that isn't named" for type, links in others.items()]
    mapping = replace(mapping, integer_user_ids=integer_users, integer_item_ids=integer_items)
    return AttachReport(mapping, dict(matched), types, left_out)


def _holdings(tx: Transaction, meaning: str, given: set[str], all_types: list[str]) -> dict[Carrier, Counter[str]]:
    """For each type of one meaning, how many of its relationships hold what, as in attach_links.cypher."""
    mapping, (kind, type_field, value_field, time_field) = tx.mapping, _MEANINGS[meaning]
    carriers = [carrier for carrier in mapping.carriers(kind) if carrier.signed == (meaning == "signed")]
    holdings, timed = {}, 0
    for carrier in carriers:
        rows = tx.rows("attach/links", kind, {"carrier": _quoted(carrier)}, timed=time_field in given)
        holdings[carrier] = Counter({row["holds"]: row["links"] for row in rows})
        timed += sum(row["timed"] for row in rows)
        if not rows and (meaning == "trust" or given & {type_field, value_field}):
            ends = f"from {mapping.user_label!r} to {getattr(mapping, f'{LEADS_TO[kind]}_label')!r}"
            raise _no_match(f"No {carrier.type!r} relationship leads {ends}", "the graph's types", all_types)

    def lacking(what: str) -> InputError:
        keys = sorted({key for carrier in carriers for row in _sample(tx, kind, carrier) for key in row})
        types = " or ".join(repr(carrier.type) for carrier in carriers)
        return _no_match(f"No {types} relationship has {what}", "their properties", keys)

    held = sum(holdings.values(), Counter())
    if held.keys() - {"off_topic"} == {"absent"} and (meaning in ("ratings", "signed") or value_field in given):
        raise lacking(repr(carriers[0].value) + " (name it as events if it has no rating)" * (meaning == "ratings"))
    if time_field in given and not timed:
        raise lacking(f"a date, a datetime or a Unix time in {carriers[0].time!r}")
    return holdings


def _as_statements(meaning: str, carrier: Carrier, held: Counter[str]) -> tuple[TypeCount, list[str]]:
    """How many of a type count as trust and as distrust, and why the rest don't."""
    if meaning == "trust" and held["negative"]:
        raise InputError(
            f"{carrier.value!r} is negative on {counted(held['negative'], f'{carrier.type!r} relationship')}, which "
            "would be lost as trust: to read them as distrust, name the type as signed, with its signed_weight."
        )
    trust = 0 if meaning == "distrust" else held["positive"] + held["absent"] * (meaning == "trust")
    distrust = held.total() - held["off_topic"] if meaning == "distrust" else held["negative"]
    reasons = {"off_topic": "on another topic, or on none"}
    if meaning != "distrust":
        reasons |= {"zero": f"whose {carrier.value} is 0", "unreadable": f"whose {carrier.value} is no finite number"}
    if meaning == "signed":
        reasons["absent"] = f"with no {carrier.value}"
    count = TypeCount(carrier.type, trust, distrust, held.total() - trust - distrust)
    return count, [f"{held[what]:,} {carrier.type} {why}" for what, why in reasons.items() if held[what]]


def _quoted(carrier: Carrier) -> Carrier:
    return Carrier(quoted(carrier.type), quoted(carrier.value), quoted(carrier.time))


def _sample(tx: Transaction, kind: str, carrier: Carrier) -> list[dict[str, Any]]:
    return [row["properties"] for row in tx.rows("attach/sample", kind, {"carrier": _quoted(carrier)})]


def _check_nodes(tx: Transaction, kind: str, labels: list[str], required: bool) -> bool:
    """Whether most of the ids are integers."""
    label, key = (getattr(tx.mapping, f"{kind}_{part}") for part in ("label", "id"))
    found = tx.one("attach/nodes", kind)
    if required and not found["nodes"]:
        raise _no_match(f"No node has the label {label!r}", "the graph's labels", labels)
    if required and not found["texts"] + found["integers"]:
        keys = [key for key in found["keys"] if not key.startswith("trustgraph_")]
        raise _no_match(f"No {label!r} node has text or an integer in {key!r}", "their properties", keys)
    return found["integers"] > found["texts"]


def _no_match(problem: str, what: str, names: list[str]) -> InputError:
    return InputError(f"{problem}; {what} are {some_of(names, _NAMES_SHOWN) or 'none'}.")
