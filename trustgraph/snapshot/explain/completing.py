"""An explanation with its verdict and its picture, which are worked out when they are first used."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from trustgraph.pages import render
from trustgraph.reports.answers import Answer
from trustgraph.reports.explanations import Explanation
from trustgraph.snapshot.explain.pairs import explain
from trustgraph.snapshot.explain.pictures import pair_picture
from trustgraph.snapshot.state import GraphState


def explained(state: GraphState, source: str, target: str) -> Explanation:
    return completed(explain(state.viewpoint(source), target), lambda: state)


def completed(
    why: Explanation, state: Callable[[], GraphState], judge: Callable[[], Answer] | None = None
) -> Explanation:
    state = cache(state)
    return replace(
        why,
        _judge=cache(judge or (lambda: state().answers([why.source], [why.target])[0])),
        _draw=lambda whole, notebook: render(
            pair_picture(state().viewpoint(why.source), whole), notebook, state().names
        ),
    )
