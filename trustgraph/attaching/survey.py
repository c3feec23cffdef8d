"""What a mapping matches. Each relationship of a type that it names either counts, or is left out for a reason."""

from collections import Counter, defaultdict

from trustgraph.core.errors import InputError, some_of
from trustgraph.core.words import counted
from trustgraph.reports.attachment import AttachReport, TypeCount
from trustgraph.schema.mapping import STATEMENT_FIELDS, Carrier, Mapping
from trustgraph.store.columns import count_nodes
from trustgraph.store.gateway import Transaction
from trustgraph.store.nodes import read_nodes
from trustgraph.store.patterns import SIGNS, any_of, property_of, quoted, step_of
from trustgraph.store.placeholders import LEADS_TO
from trustgraph.store.topics import sample, topics_seen
from trustgraph.tables.kinds import EVIDENCE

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


def survey(tx: Transaction, given: set[str]) -> AttachReport:
    """Raises `InputError` if one of the `given` names matches nothing, or nothing would count as trust."""
    mapping, all_types = tx.mapping, tx.one("attach/names_in_use")["types"]
    unusable = [node for kind in ("user", "item") for node in read_nodes(tx, kind).unusable]
    matched = Counter(users=count_nodes(tx, "user"), items=count_nodes(tx, "item"), trust=0, distrust=0)
    types, left_out, astray = [], [], _astray(tx)
    for meaning in _MEANINGS:
        for carrier, held in _holdings(tx, meaning, given, all_types, unusable).items():
            # A type that holds both statements and ratings comes twice.
            unread = astray.pop(carrier.wrote, Counter()) + astray.pop(carrier.type, Counter())
            name = carrier.review or carrier.type
            unread.update(
                {f"{name} {why}": held[what] for what, why in _reasons(meaning, carrier).items() if held[what]}
            )
            left_out += [f"{links:,} {why}" for why, links in unread.items()]
            if meaning not in STATEMENT_FIELDS:
                matched[meaning] += _read(meaning, carrier, held).total()
            elif held or unread:
                trust, distrust = _as_statements(meaning, carrier, _read(meaning, carrier, held))
                matched.update(trust=trust, distrust=distrust)
                types.append(TypeCount(name, trust, distrust, unread.total()))
    if not matched["trust"]:
        raise InputError(
            f"No relationship would count as trust, as these are left out: {'; '.join(left_out)}{topics_seen(tx)}."
        )
    named = {carrier.type for sign in SIGNS for carrier in mapping.carriers(sign)} | {count.type for count in types}
    named |= set(mapping.via or ())
    others = {row["type"]: row["links"] for row in tx.rows("attach/types") if row["type"] not in named}
    left_out += [f"{links:,} {type} between users, a type that isn't named" for type, links in others.items()]
    return AttachReport(mapping, dict(matched), types, left_out + _unread_evidence(tx, given))


def _unread_evidence(tx: Transaction, given: set[str]) -> list[str]:
    """A property that is named must be there, unless edits are to write it. One that isn't may have been forgotten."""
    mapping, unread = tx.mapping, []
    keys = {role: getattr(mapping, role) if role in given else role for role in EVIDENCE}
    found = tx.one("attach/evidence", None, keys)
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
                    for row in sample(tx, sign, mapping.carriers(sign)[0])
                    for key in row
                }
            )
            holding = "true or false" if role == "verified" else "text or a number"
            raise no_match(f"No statement has {holding} in {key!r}", "their properties", seen)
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
        rows = tx.rows("attach/links", kind, _reading(carrier), **asked, neutral=carrier.neutral)
        holdings[carrier] = Counter({row["holds"]: row["links"] for row in rows})
        timed += sum(row["timed"] for row in rows)
        if not rows and (meaning == "trust" or carrier.review or given & {type_field, value_field}):
            ends = f"from {mapping.user_label!r} to {getattr(mapping, f'{LEADS_TO[kind]}_label')!r}"
            if carrier.review:
                path = f"No {carrier.wrote!r} and {carrier.type!r} lead through a {carrier.review!r} {ends}"
                raise no_match(path, "the graph's types", all_types)
            raise no_match(f"No {carrier.type!r} relationship leads {ends}", "the graph's types", all_types)

    def lacking(what: str) -> InputError:
        keys = sorted({key for carrier in carriers for row in sample(tx, kind, carrier) for key in row})
        types = " or ".join(repr(carrier.review or carrier.type) for carrier in carriers)
        holder = "node" if carriers[0].review else "relationship"
        return no_match(f"No {types} {holder} has {what}", "their properties", keys)

    held = sum(holdings.values(), Counter())
    if held.keys() - _UNREAD.keys() == {"absent"} and (meaning in ("ratings", "signed") or value_field in given):
        hint = " (name it as events if it has no rating)" if meaning == "ratings" else ""
        raise lacking(f"{carriers[0].value!r}{hint}")
    if time_field in given and not timed:
        raise lacking(f"a date, a datetime or a Unix time in {carriers[0].time!r}")
    return holdings


def _astray(tx: Transaction) -> dict[str, Counter[str]]:
    """By type, the relationships that are part of no link, and why."""
    ends: dict[str, set[tuple[str, str]]] = defaultdict(set)
    subjects: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    users = _labels(tx.mapping, "user")
    for kind in (*SIGNS, "ratings", "events"):
        target = _labels(tx.mapping, LEADS_TO[kind])
        for carrier in tx.mapping.carriers(kind):
            ends[carrier.type].add((quoted(carrier.review) if carrier.review else users, target))
            if carrier.review:
                ends[carrier.wrote].add((users, quoted(carrier.review)))
                subjects[carrier.wrote, carrier.review].add((carrier.type, target))
    astray = {type: _between_other_labels(tx, type, tuple(sorted(read))) for type, read in ends.items()}
    for (wrote, review), about in subjects.items():
        listed = sorted(about)
        names = {"wrote": quoted(wrote), "review": quoted(review)}
        found = tx.one("attach/loose_ends", None, names | {"subjects": tuple((quoted(a), b) for a, b in listed)})
        astray[wrote][f"{wrote} to a {review} that is about no user or item"] += found["about_nothing"]
        for (type, _), links in zip(listed, found["by_nobody"], strict=True):
            astray[type][f"{type} from a {review} that no user wrote"] += links
    return astray


def _labels(mapping: Mapping, kind: str) -> str:
    return any_of(mapping.labels(kind))


def _between_other_labels(tx: Transaction, type: str, read: tuple[tuple[str, str], ...]) -> Counter[str]:
    found: Counter[str] = Counter()
    for row in tx.rows("attach/elsewhere", None, {"type": quoted(type), "ends": read}):
        source, target = (":".join(sorted(row[end])) or "a node with no label" for end in ("source", "target"))
        found[f"{type} from {source} to {target}"] += row["links"]
    ends = sorted(found, key=lambda ends: (-found[ends], ends))
    shown = Counter({some: found[some] for some in ends[:_NAMES_SHOWN]})
    return shown + Counter({f"{type} between yet other labels": found.total() - shown.total()})


def _reasons(meaning: str, carrier: Carrier) -> dict[str, str]:
    """Why a relationship is left out, by what it holds. Distrust whose weight can't be read still counts."""
    value = carrier.value
    zero, unreadable = (
        {"zero": f"whose {value} is {carrier.neutral:g}"},
        {"unreadable": f"whose {value} is no finite number"},
    )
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


def _reading(carrier: Carrier) -> dict[str, str]:
    value, time = (property_of("link", carrier, key) for key in (carrier.value, carrier.time))
    return {"step": step_of("link", carrier), "value": value, "time": time}


def no_match(problem: str, what: str, names: list[str]) -> InputError:
    return InputError(f"{problem}; {what} are {some_of(names, _NAMES_SHOWN) or 'none'}.")
