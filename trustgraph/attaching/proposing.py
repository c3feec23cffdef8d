"""Propose a mapping from a graph's schema. It goes by names and samples, so it only ever proposes."""

from dataclasses import dataclass
from typing import Any

from trustgraph.attaching.schema import Properties, Schema, named
from trustgraph.core.errors import InputError
from trustgraph.reports.attachment import Proposal
from trustgraph.schema.mapping import Mapping
from trustgraph.store.state import Store

_MEANINGS = {
    "distrust": "distrust distrusts block blocks blocked mute mutes muted report reports reported flag flags flagged "
    "foe foes dislikes downvoted",
    "trust": "trust trusts trusted follow follows followed endorse endorses endorsed vouch vouches vouched friend "
    "friends likes recommends upvoted",
}
_EVENTS = "interacted bought purchased ordered clicked viewed watched played liked likes"


@dataclass(frozen=True)
class _Way:
    """From one label to another, by a relationship, or `via` a node that may be a review."""

    source: str
    target: str
    type: str
    properties: Properties
    via: tuple[str, str, str] | None = None

    @property
    def meaning(self) -> str | None:
        """As a statement."""
        score = self.properties.score()
        by_name = next((meaning for meaning, words in _MEANINGS.items() if named(self.type, words)), None)
        if self.via or (score and self.properties.range_of(score)[0] < 0):
            return "signed"
        return by_name or ("signed" if score and named(score, "score rating stars") else None)


def propose(store: Store) -> Proposal:
    return store.read(lambda tx: _proposal(Schema(tx)))


def _proposal(schema: Schema) -> Proposal:
    ways = _ways(schema)
    users = _user_labels(schema, ways)
    of_users = [schema.of_nodes(label) for label in users]
    if not (ids := [key for key in of_users[0].ids() if all(key in others.ids() for others in of_users)]):
        raise InputError(f"No property of {users[0]!r} seems to be an id: name one with --user-label and --user-id.")
    names: dict[str, Any] = {"user_label": users if len(users) > 1 else users[0], "user_id": ids[0]}
    if (shown := of_users[0].display_name()) != ids[0]:
        names["user_name"] = shown
    own, notes = [way for way in ways if way.source in users], list[str]()
    names |= _statements([way for way in own if way.target in users], notes)
    names |= _items(schema, [way for way in own if way.target not in users])
    usual = vars(Mapping())
    kept = {name: value for name, value in names.items() if value is not None}
    optional = [name for name in kept if name.endswith(("_weight", "_time")) and kept[name] == usual[name]]
    return Proposal({name: value for name, value in kept.items() if name not in optional}, notes)


def _ways(schema: Schema) -> list[_Way]:
    """The commonest first, and those through reviews before all."""
    ways = []
    for about in schema.routes:
        for wrote in schema.routes:
            is_between = wrote.target == about.source not in (wrote.source, about.target)
            # A user can have a score too, but has many links, where a review has one author and one subject.
            if is_between and (properties := schema.of_sources(about)).score() and schema.has_one_each(wrote):
                via = wrote.type, about.source, about.type
                ways.append(_Way(wrote.source, about.target, about.type, properties, via))
    reviews = {way.via[1] for way in ways if way.via}
    plain = [route for route in schema.routes if not {route.source, route.target} & reviews]
    return ways + [_Way(route.source, route.target, route.type, schema.of_links(route)) for route in plain]


def _user_labels(schema: Schema, ways: list[_Way]) -> list[str]:
    """Users both speak and are spoken of, so the commonest such way gives the labels that take part in it."""
    for first in (way for way in ways if way.meaning):
        alike = [way for way in ways if (way.type, way.via) == (first.type, first.via)]
        speakers = list(dict.fromkeys(way.source for way in alike))
        if any(way.target in speakers for way in alike):
            return speakers
    seen = ", ".join(f"(:{source})-[:{type}]->(:{target})" for source, type, target in list(schema.routes)[:10])
    raise InputError(
        f"Nothing here looks like trust between users: the graph has {seen or 'no relationships'}. Say what it means "
        "with --user-label, --user-id, and --trust, --signed or --via."
    )


def _statements(ways: list[_Way], notes: list[str]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    distinct: dict[object, _Way] = {}
    for way in ways:
        distinct.setdefault((way.type, way.via), way)
    for way in distinct.values():
        meaning, score, name = way.meaning, way.properties.score(), way.via[1] if way.via else way.type
        has_signed = "via" in names or "signed" in names
        if meaning is None or (meaning == "signed" and has_signed) or (meaning == "trust" and "via" in names):
            notes.append(f"{name} also leads from user to user, and is left out.")
            continue
        names |= {"via": way.via} if way.via else {meaning: [*names.get(meaning, ()), way.type]}
        names.setdefault(f"{meaning}_weight", score)
        names.setdefault(f"{meaning}_time", way.properties.time())
        if meaning == "signed" and score and (scale := way.properties.range_of(score))[0] >= 0:
            names["neutral"] = sum(scale) / 2 if scale[0] < scale[1] else None
            notes.append(f"{score} runs from {scale[0]:g} to {scale[1]:g}, so check where distrust begins: --neutral.")
    return names


def _items(schema: Schema, ways: list[_Way]) -> dict[str, Any]:
    ways = [way for way in ways if schema.of_nodes(way.target).ids()]
    rated = next((way for way in ways if way.properties.score() and not named(way.type, _EVENTS)), None)
    used = [way for way in ways if not way.via and named(way.type, _EVENTS)]
    events = next((way for way in used if not rated or way.target == rated.target), None)
    if not (first := rated or events):
        return {}
    names: dict[str, Any] = {"item_label": first.target, "item_id": schema.of_nodes(first.target).ids()[0]}
    if rated:
        names |= {"rated_via": rated.via} if rated.via else {"rated": rated.type}
        names |= {"rating": rated.properties.score(), "rating_time": rated.properties.time()}
    return names | ({"events": events.type, "event_time": events.properties.time()} if events else {})
