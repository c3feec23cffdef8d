import numpy as np
import pytest

from tests import oracle as plain
from trustgraph.compute import kernels
from trustgraph.inference import method_for
from trustgraph.inference.paths import Chains


def all_answers(graph, settings):
    method, everyone = method_for(graph, settings), np.arange(graph.size)
    pairs = np.repeat(everyone, graph.size), np.tile(everyone, graph.size)
    arrays = [*vars(method.edges(graph.sources())).values(), *vars(method.pairs(*pairs)).values()]
    arrays += [*method.halted(everyone), Chains(graph.trust, 6).find(*pairs, graph.distrust)]
    evidence = [vars(method.evidence(0, target, 3)) for target in range(1, graph.size)]
    return [(array.dtype, array.tolist()) for array in arrays], evidence


@pytest.mark.parametrize("method", ["flow", "walk", "influence"])
@pytest.mark.parametrize("seed", range(8))
def test_interpreted_kernels_answer_as_the_compiled_ones_do(method, seed, monkeypatch):
    graph, settings = plain.signed_graph(plain.random_statements(seed))[1], plain.random_settings(seed, method)
    compiled = all_answers(graph, settings)
    monkeypatch.setattr(kernels, "MOST_INTERPRETED_CELLS", np.inf)
    assert all_answers(graph, settings) == compiled
