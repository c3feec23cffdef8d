"""A plan is cached while the graph grows, so one that scans for each row would make a first load quadratic."""

import re
from importlib.resources import files

import pytest

from trustgraph.core.mapping import Mapping
from trustgraph.core.query_files import source
from trustgraph.core.settings import InferenceSettings
from trustgraph.store.cypher_engine import method_query
from trustgraph.store.queries import translated

NAMES = [file.name.removesuffix(".cypher") for file in files("trustgraph.cypher").joinpath("engine").iterdir()]
QUERIES = {name: source(f"engine/{name}") for name in NAMES} | {
    name: method_query(InferenceSettings(name)) for name in ("flow", "walk")
}
BY_ROW = sorted(name for name, text in QUERIES.items() if re.search(r"^UNWIND.*\$|^WITH COLLECT", text, re.M))


def operators(plan):
    return [plan["operatorType"], *(name for child in plan.get("children", []) for name in operators(child))]


@pytest.mark.parametrize("name", BY_ROW)
def test_no_query_scans_for_each_row_even_when_planned_on_a_tiny_graph(graph, database, name):
    graph.trust("a", "b")
    text = translated(QUERIES[name], Mapping(), "trust")
    plan = database.driver.execute_query(f"CYPHER replan=force EXPLAIN {text}").summary.plan
    assert [operator for operator in operators(plan) if "Scan" in operator] == []
