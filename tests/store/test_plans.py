"""A plan is cached while the graph grows, so one that scans for each row would make a first load quadratic."""

import re
from pathlib import Path

import pytest

from trustgraph.schema.mapping import Mapping
from trustgraph.schema.query_files import template_text
from trustgraph.schema.settings import InferenceSettings
from trustgraph.store.cypher_engine import method_query
from trustgraph.store.queries import query_text

NAMES = [
    f"{file.parent.name}/{file.stem}" for file in Path(__file__).parents[2].glob("trustgraph/cypher/engine/*/*.cypher")
]
BY_ROW = [
    name for name in sorted(NAMES) if re.search(r"^UNWIND.*\$|^WITH COLLECT", template_text(f"engine/{name}"), re.M)
]
SEVERAL = Mapping(signed="SCORED", trust={"TRUST": 3, "FOLLOWS": 1}, where={"topic": "loans"})
REVIEWS = Mapping(user_label=("User", "Shop"), trust=None, via=("WROTE", "Review", "ABOUT"))


def operators(plan):
    return [plan["operatorType"], *(name for child in plan.get("children", []) for name in operators(child))]


@pytest.mark.parametrize(
    ("name", "mapping"),
    [(name, Mapping()) for name in (*BY_ROW, "flow", "walk")]
    + [(name, mapping) for mapping in (SEVERAL, REVIEWS) for name in BY_ROW if name.startswith("links")],
)
def test_no_query_scans_for_each_row_even_when_planned_on_a_tiny_graph(graph, database, name, mapping):
    graph.trust("a", "b")
    graph._store().index_forgotten()
    if name in BY_ROW:
        more = dict.fromkeys(("marked", "worded", "lock", "evidence"), True)
        text = query_text(f"engine/{name}", mapping, "trust", keys=("verdict",), alias="trustgraph_user_alias", **more)
    else:
        text = method_query(InferenceSettings(name), mapping)
    plan = database.driver.execute_query(f"CYPHER replan=force EXPLAIN {text}").summary.plan
    assert [operator for operator in operators(plan) if "Scan" in operator] == []
