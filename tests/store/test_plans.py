"""A plan is cached while the graph grows, so one that scans for each row would make a first load quadratic."""

import re
from importlib.resources import files

import pytest

from trustgraph.core.mapping import Mapping
from trustgraph.store.queries import source, translated

NAMES = [file.name.removesuffix(".cypher") for file in files("trustgraph.cypher").joinpath("engine").iterdir()]
BY_ROW = sorted(
    n for n in NAMES if re.search(r"^UNWIND.*\$|^WITH COLLECT", source(f"engine/{n}"), re.M) and n != "influence"
)


def operators(plan):
    return [plan["operatorType"], *(name for child in plan.get("children", []) for name in operators(child))]


@pytest.mark.parametrize("name", BY_ROW)
def test_no_query_scans_for_each_row_even_when_planned_on_a_tiny_graph(graph, database, name):
    graph.trust("a", "b")
    text = translated(source(f"engine/{name}"), Mapping(), "trust")
    plan = database.driver.execute_query(f"CYPHER replan=force EXPLAIN {text}").summary.plan
    assert [operator for operator in operators(plan) if "Scan" in operator] == []


def test_the_five_steps_of_a_walk_are_the_same_text():
    steps = re.findall(r"^CALL \(steps, cap, shunned\).*?AS steps$", source("engine/walk"), re.M | re.S)
    assert (len(steps), len(set(steps))) == (5, 1)
