"""All that trustgraph ever adds to a database, and its removal."""

from typing import NamedTuple

from trustgraph.store.gateway import Transaction
from trustgraph.store.placeholders import VERDICT_PROPERTIES

_ON_USERS = (
    *("id", "fingerprint", "kept", "edits", "banned_at", "banned_by", "banned_until", "ban_reason"),
    *("faction", "ring", "in_feed", "decisions", "early_times", "user_alias", "item_alias"),
    *VERDICT_PROPERTIES,
)
# Those of them that are worked out from the statements.
_FROM_STATEMENTS = ("id", "fingerprint", "kept", "faction", "ring", "in_feed", *VERDICT_PROPERTIES)
_EVIDENCE = ("ref", "reason", "verified")
_ON_RELATIONSHIPS = ("arrived", "by", "early_times", "counts_from", *_EVIDENCE)
_LABELS = ("Anchor", "Introducer", "Banned", "Vetted", "Withdrawn", "Changed", "Logged")
_NODES = ("Change", "Forgotten", "Action", "Token", "Session", "Turn")
# The names of our constraints and indexes.
_SCHEMA = "trustgraph_(state|forgotten|feed|(user|item)_(id|[0-9a-f]{8}))"


class Trace(NamedTuple):
    """`pattern` binds `it`, a node or a relationship for which `condition` holds, and `removal` is a clause."""

    what: str
    pattern: str
    condition: str
    removal: str


def removal_from_a_user(variable: str) -> str:
    """What follows REMOVE, to take all our labels and properties off a node."""
    labels = "".join(f":Trustgraph{label}" for label in _LABELS)
    return ", ".join([variable + labels, *(f"{variable}.trustgraph_{key}" for key in _ON_USERS)])


def _has_any(keys: tuple[str, ...]) -> str:
    return f"any(key IN keys(it) WHERE key IN {[f'trustgraph_{key}' for key in keys]})"


def _removal(keys: tuple[str, ...]) -> str:
    return "REMOVE " + ", ".join(f"it.trustgraph_{key}" for key in keys)


def _relationships(type: str, condition: str = "true") -> Trace:
    return Trace(f"{type} relationships", f"()-[it:{type}]->()", condition, "DELETE it")


INFERRED = _relationships("TRUST_INF")
RECOMMENDED = _relationships("RECOMMENDED", "keys(it) IN [['score', 'rank'], ['rank', 'score']]")
FINDINGS = Trace(
    "users' stored verdicts, factions, rings and fingerprints",
    "(it)",
    _has_any(_FROM_STATEMENTS),
    _removal(_FROM_STATEMENTS),
)
ANCHORS = Trace(
    "anchors that were chosen from the graph", "(it:TrustgraphAnchor)", "true", "REMOVE it:TrustgraphAnchor"
)
INTRODUCERS = Trace("introducers", "(it:TrustgraphIntroducer)", "true", "REMOVE it:TrustgraphIntroducer")


def traces(wrote_lists: bool) -> list[Trace]:
    """All but the bookkeeping node. RECOMMENDED is a name that others use too, so it counts only if we have."""
    return [
        INFERRED,
        _relationships("TRUSTGRAPH_PAST"),
        _relationships("TRUSTGRAPH_STRUCK"),
        *([RECOMMENDED] if wrote_lists else []),
        Trace(
            "sets of trustgraph's properties on your relationships",
            "()-[it:!TRUST_INF]->()",
            _has_any(_ON_RELATIONSHIPS),
            _removal(_ON_RELATIONSHIPS),
        ),
        Trace(
            "sets of trustgraph's labels and properties on your nodes",
            "(it)",
            f"it:{'|'.join(f'Trustgraph{label}' for label in _LABELS)} OR {_has_any(_ON_USERS)}",
            f"REMOVE {removal_from_a_user('it')}",
        ),
        Trace("sets of trustgraph's properties on your reviews", "(it)", _has_any(_EVIDENCE), _removal(_EVIDENCE)),
        *(
            Trace(f":Trustgraph{label} nodes", f"(it:Trustgraph{label})", "true", "DETACH DELETE it")
            for label in _NODES
        ),
    ]


STATE = Trace(":TrustgraphState node", "(it:TrustgraphState)", "true", "DETACH DELETE it")


def find(tx: Transaction, trace: Trace) -> list[int]:
    return tx.one("attach/traces_find", None, {"trace": trace})["numbers"]


def remove(tx: Transaction, trace: Trace, numbers: list[int]) -> None:
    tx.rows("attach/traces_remove", None, {"trace": trace}, numbers=numbers)


def find_schema(tx: Transaction) -> list[tuple[str, str]]:
    """Each of ours as "constraint" or "index", with its name."""
    rows = tx.rows("attach/traces_schema", pattern=_SCHEMA)
    return [("constraint" if row["owningConstraint"] else "index", row["name"]) for row in rows]
