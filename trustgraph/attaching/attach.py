"""Run on an existing graph, under its own names."""

import hashlib
import logging
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from trustgraph.attaching.remapping import outdated_by, remap
from trustgraph.core.checks import Switch, checked
from trustgraph.core.errors import InputError, some_of
from trustgraph.core.words import counted
from trustgraph.reports.attachment import AttachReport, TypeCount
from trustgraph.schema.mapping import STATEMENT_FIELDS, UNNAMED_EVIDENCE, Carrier, Mapping
from trustgraph.store.columns import count_nodes
from trustgraph.store.gateway import Transaction
from trustgraph.store.lease import hold_lease
from trustgraph.store.nodes import read_nodes
from trustgraph.store.placeholders import LEADS_TO, quoted
from trustgraph.store.state import Store
from trustgraph.tables.kinds import EVIDENCE

log = logging.getLogger(__name__)

# For each meaning: the kind of link that it is read as, and the mapping's fields for its type, value and time.
_MEANINGS = {
    "signed": ("trust", "signed", "signed_weight", "signed_time"),
    "trust": ("trust", "trust", "trust_weight", "trust_time"),
    "distrust": ("distrust", "distrust", "distrust_weight", "distrust_time"),
    "ratings": ("ratings", "rated", "rating", "rating_time"),
    "events": ("events", "events", "event_count", "event_time"),
}
# Of what attach/links.cypher says that a relationship holds, this is left out whatever its value.
_UNREAD = {
    "off_topic": "on another topic, or on none",
    "no_id": "at a node with no usable id",
    "loop": "from a user to themselves",
}
_NAMES_SHOWN = 30


def attach(store: Store, names: dict[str, Any], dry_run: bool, wait: float) -> AttachReport:
    """A name that isn't given is trustgraph's own. Each given one must match something, as must users and trust."""
    given = {field: name for field, name in names.items() if name is not None}
    trial = replace(store, mapping=_mapping(given))
    trial = replace(store, mapping=trial.read(partial(_with_types_of_ids, given=set(given))))
    report = trial.read(partial(_survey, given=set(given)))
    if dry_run:
        return replace(report, dry_run=True, removed=outdated_by(report.mapping, store))
    if report.left_out:
        log.info("Left out: %s.", "; ".join(report.left_out))
    with hold_lease(store, wait) as lease:
        for kind in ("user", "item"):
            if report.matched[f"{kind}s"]:
                key = repr([getattr(report.mapping, f"{kind}_{part}") for part in ("label", "id")])
                trial.index_ids(kind, f"trustgraph_{kind}_{hashlib.sha256(key.encode()).hexdigest()[:8]}")
        return replace(report, removed=remap(lease, report.mapping))


def _mapping(given: dict[str, Any]) -> Mapping:
    fields = [*STATEMENT_FIELDS, *Mapping().names(), "where", "writable"]
    if unknown := sorted(given.keys() - {*fields}):
        raise InputError(f"A mapping has no {unknown[0]!r}; it has {', '.join(fields)}.")
    checked("writable", given.get("writable", False), Switch)
    unnamed: dict[str, Any] = dict.fromkeys(("trust", "distrust") if "signed" in given else ())
    mapping = Mapping(**unnamed | UNNAMED_EVIDENCE | given)
    for name in STATEMENT_FIELDS:
        for stray in given.keys() & {f"{name}_weight", f"{name}_time"} if not mapping.types(name) else ():
            raise InputError(f"{stray} names a property of the {name} type, and there is none: give {name} too.")
    return mapping


def _with_types_of_ids(tx: Transaction, given: set[str]) -> Mapping:
    labels = [label for label in tx.one("attach/names_in_use")["labels"] if not label.startswith("Trustgraph")]
    needs_items = bool(given & {"item_label", "item_id", "rated", "rating", "events", "event_count"})
    integer_users = _check_nodes(tx, "user", labels, required=True)
    integer_items = _check_nodes(tx, "item", labels, required=needs_items)
    return replace(tx.mapping, integer_user_ids=integer_users, integer_item_ids=integer_items)


def _survey(tx: Transaction, given: set[str]) -> AttachReport:
    """Each relationship of a type in the mapping is either matched or left out, once."""
    mapping, all_types = tx.mapping, tx.one("attach/names_in_use")["types"]
    unusable = [node for kind in ("user", "item") for node in read_nodes(tx, kind).unusable]
    matched = Counter(users=count_nodes(tx, "user"), items=count_nodes(tx, "item"), trust=0, distrust=0)
    types, left_out, surveyed = [], [], set()
    for meaning in _MEANINGS:
        for carrier, held in _holdings(tx, meaning, given, all_types, unusable).items():
            # A type that holds both statements and ratings comes twice.
            unread = Counter() if carrier.type in surveyed else _between_other_labels(tx, carrier.type)
            unread.update({why: held[what] for what, why in _reasons(meaning, carrier).items() if held[what]})
            surveyed.add(carrier.type)
            left_out += [f"{links:,} {carrier.type} {why}" for why, links in unread.items()]
            if meaning not in STATEMENT_FIELDS:
                matched[meaning] += _read(meaning, carrier, held).total()
            elif held or unread:
                trust, distrust = _as_statements(meaning, carrier, _read(meaning, carrier, held))
                matched.update(trust=trust, distrust=distrust)
                types.append(TypeCount(carrier.type, trust, distrust, unread.total()))
    if not matched["trust"]:
        seen = _sample(tx, "trust", mapping.carriers("trust")[0])
        values = sorted({f"{key} = {row[key]!r}" for row in seen for key in row.keys() & mapping.where.keys()})
        hint = f"; some relationships have {', '.join(values[:_NAMES_SHOWN])}" if values else ""
        raise InputError(f"No relationship would count as trust, as these are left out: {'; '.join(left_out)}{hint}.")
    named = {count.type for count in types}
    others = {row["type"]: row["links"] for row in tx.rows("attach/types") if row["type"] not in named}
    left_out += [f"{links:,} {type} between users, a type that isn't named" for type, links in others.items()]
    return AttachReport(mapping, dict(matched), types, left_out + _unread_evidence(tx, given))


def _unread_evidence(tx: Transaction, given: set[str]) -> list[str]:
    """A property that is named must be there, unless edits are to write it. One that isn't may have been forgotten."""
    mapping, unread = tx.mapping, []
    keys = {role: getattr(mapping, role) if role in given else role for role in EVIDENCE}
    found = tx.one("attach/evidence", None, {name: quoted(key) for name, key in keys.items()})
    for role, key in keys.items():
        if role not in given and found[role]:
            unread.append(
                f"the property {key} of {counted(found[role], 'statement')}, unless it is named as their {role}"
            )
        elif role in given and not found[role] and (found[f"any_{role}"] or not mapping.writable):
            seen = sorted(
                {
                    key
                    for sign in ("trust", "distrust")
                    for row in _sample(tx, sign, mapping.carriers(sign)[0])
                    for key in row
                }
            )
            holding = "true or false" if role == "verified" else "text or a number"
            raise _no_match(f"No statement has {holding} in {key!r}", "their properties", seen)
    return unread


def _holdings(
    tx: Transaction, meaning: str, given: set[str], all_types: list[str], unusable: list[int]
) -> dict[Carrier, Counter[str]]:
    """For each type of one meaning, how many of its relationships hold what, as in attach/links.cypher."""
    mapping, (kind, type_field, value_field, time_field) = tx.mapping, _MEANINGS[meaning]
    carriers = [carrier for carrier in mapping.carriers(kind) if carrier.signed == (meaning == "signed")]
    asked = {"timed": time_field in given, "unusable": unusable, "between_users": LEADS_TO[kind] == "user"}
    holdings, timed = {}, 0
    for carrier in carriers:
        rows = tx.rows("attach/links", kind, {"carrier": _quoted(carrier)}, **asked)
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
    if held.keys() - _UNREAD.keys() == {"absent"} and (meaning in ("ratings", "signed") or value_field in given):
        hint = " (name it as events if it has no rating)" if meaning == "ratings" else ""
        raise lacking(f"{carriers[0].value!r}{hint}")
    if time_field in given and not timed:
        raise lacking(f"a date, a datetime or a Unix time in {carriers[0].time!r}")
    return holdings


def _between_other_labels(tx: Transaction, type: str) -> Counter[str]:
    mapping = tx.mapping
    to_users = any(type in mapping.types(name) for name in STATEMENT_FIELDS)
    to_items = type in (mapping.rated, mapping.events)
    found: Counter[str] = Counter()
    for row in tx.rows("attach/elsewhere", None, {"type": quoted(type)}, to_users=to_users, to_items=to_items):
        source, target = (":".join(sorted(row[end])) or "a node with no label" for end in ("source", "target"))
        found[f"from {source} to {target}"] += row["links"]
    ends = sorted(found, key=lambda ends: (-found[ends], ends))
    shown = Counter({some: found[some] for some in ends[:_NAMES_SHOWN]})
    return shown + Counter({"between yet other labels": found.total() - shown.total()})


def _reasons(meaning: str, carrier: Carrier) -> dict[str, str]:
    """Why a relationship is left out, by what it holds. Distrust whose weight can't be read still counts."""
    value = carrier.value
    zero, unreadable = {"zero": f"whose {value} is 0"}, {"unreadable": f"whose {value} is no finite number"}
    by_value = {
        "signed": zero | unreadable | {"absent": f"with no {value}"},
        "trust": zero | unreadable,
        "distrust": {},
        "ratings": unreadable | {"absent": f"to items, with no {value}"},
        "events": zero | unreadable | {"negative": f"whose {value} is negative"},
    }
    return _UNREAD | by_value[meaning]


def _read(meaning: str, carrier: Carrier, held: Counter[str]) -> Counter[str]:
    return Counter({what: links for what, links in held.items() if what not in _reasons(meaning, carrier)})


def _as_statements(meaning: str, carrier: Carrier, read: Counter[str]) -> tuple[int, int]:
    """How many count as trust, and as distrust."""
    if meaning == "distrust":
        return 0, read.total()
    if meaning == "trust" and read["negative"]:
        raise InputError(
            f"{carrier.value!r} is negative on {counted(read['negative'], f'{carrier.type!r} relationship')}, which "
            "would be lost as trust: to read them as distrust, name the type as signed, with its signed_weight."
        )
    return read["positive"] + read["absent"], read["negative"]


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
