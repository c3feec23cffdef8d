"""On an attached graph, a query's properties are rewritten by the names of its variables. So the names must be true."""

import re
from pathlib import Path

import pytest

from trustgraph.core.methods import METHODS
from trustgraph.core.settings import InferenceSettings
from trustgraph.store.cypher_engine import method_query

CYPHER = Path(__file__).parents[2] / "cypher"
QUERIES = {
    path.stem: path.read_text() for folder in ("engine", "library") for path in (CYPHER / folder).glob("*.cypher")
}
QUERIES |= {
    f"{name} {days}": method_query(InferenceSettings(name, half_life=days)) for name in METHODS for days in (0, 1)
}
PREFIXES = {
    "Item": "item",
    "Node": "node",
    "LINK": "link",
    "TRUST": "trust",
    "DISTRUST": "distrust",
    "RATED": "rated",
    "INTERACTED": "interacted",
}
# Names that hold a user, or an inferred edge, without a label or a type that says so.
USERS = {"a", "b", "admirer", "foe", "friend", "objector", "source", "step", "target", "user", "voucher"}
INFERRED = {"edge", "inferred"}


def breaches(query):
    """The uses of a rewritten property whose variable's name doesn't say what the variable holds."""
    text = re.sub(r"//.*|'[^'\n]*'", "", query)
    found = []
    for name, key in set(re.findall(r"\b([a-z_]\w*)\.(id|weight|rating|count|value|time)\b", text)):
        said = next((kind for kind, prefix in PREFIXES.items() if name.startswith(prefix)), None)
        said = said or ("User" if key == "id" else "TRUST_INF")
        declared = [kinds.split("|") for kinds in re.findall(rf"[(\[]{name}:([\w|]+)", text)]
        is_known = said in PREFIXES or name in (USERS if key == "id" else INFERRED)
        if any(said not in kinds for kinds in declared) or not (declared or is_known):
            found.append(f"{name}.{key}")
    return found


@pytest.mark.parametrize("name", QUERIES)
def test_every_query_keeps_the_rule(name):
    assert breaches(QUERIES[name]) == []


@pytest.mark.parametrize(
    ("query", "breach"),
    [
        ("MATCH (film:Item) RETURN film.id", "film.id"),
        ("MATCH (item:Item) WITH item AS film RETURN film.id", "film.id"),
        ("MATCH (item_owner:User) RETURN item_owner.id", "item_owner.id"),
        ("MATCH ()-[edge:TRUST]->() RETURN edge.weight", "edge.weight"),
        ("MATCH ()-[trust:DISTRUST]->() RETURN trust.weight", "trust.weight"),
    ],
)
def test_a_misleading_name_is_found(query, breach):
    assert breaches(query) == [breach]
