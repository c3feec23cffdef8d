"""What the templates in cypher/ may say, and its Cypher under a mapping.

    <<User>>  <<user_id>>  <<Item>>  <<item_id>>    labels and id properties
    <<trust>>  <<distrust>>  <<ratings>>  <<events>>  each a `Link`
    <<statement>>  <<opinion>>                        the first two together, and the other two
    <<Ref>>  <<Reason>>  <<Verified>>                 the properties with a statement's evidence
    <<banned('user')>>  <<is_struck('one', 'other')>> tests of a ban that is in force, and of a strike
    <<link>>  <<Node>>  <<node_id>>                   those of the kind that a query is run for

Names are quoted. Values, such as a topic or a type's weight, are parameters.
"""

from typing import Any

from trustgraph.schema.mapping import Mapping
from trustgraph.store.patterns import SIGNS, Link, any_of, quoted
from trustgraph.tables.kinds import EVIDENCE

LEADS_TO = dict.fromkeys(("trust", "distrust", "inferred", "struck"), "user") | {"ratings": "item", "events": "item"}
VERDICT_PROPERTIES = ("standing", "credibility", "say", "established", "verdict", "chance")


def placeholders(mapping: Mapping, kind: str | None) -> dict[str, Any]:
    """`kind` is "user", "item" or one of `LEADS_TO`, for a query that serves several."""
    names: dict[str, Any] = {name: Link(mapping, (name,)) for name in LEADS_TO}
    names |= {"statement": Link(mapping, SIGNS), "opinion": Link(mapping, ("ratings", "events"))}
    for name, node in (("user", "user"), ("item", "item"), ("node", LEADS_TO.get(kind or "", kind))):
        if node:
            names[name.title()] = any_of(mapping.labels(node))
            names[f"{name}_id"] = quoted(getattr(mapping, f"{node}_id"))
    names["verdict_properties"] = lambda user: ", ".join(f"{user}.trustgraph_{key}" for key in VERDICT_PROPERTIES)
    names |= {name.title(): quoted(getattr(mapping, name)) for name in EVIDENCE} | {"banned": _banned}
    names["is_struck"] = _is_struck
    return names | ({"link": names[kind]} if kind in LEADS_TO else {})


def _banned(user: str) -> str:
    """A ban that has run out keeps its label until the next refresh."""
    return f"({user}:TrustgraphBanned AND coalesce({user}.trustgraph_banned_until > datetime(), true))"


def _is_struck(author: str, account: str) -> str:
    return f"EXISTS {{ ({author})-[:TRUSTGRAPH_STRUCK]->({account}) }}"
