"""Whether one user's stored TRUST_INF still follows from today's statements."""

from trustgraph.core.methods import METHODS
from trustgraph.core.reports import Changes
from trustgraph.core.settings import InferenceSettings
from trustgraph.inference import method_for
from trustgraph.inference.differences import differences
from trustgraph.operations.explain.viewpoint import LocalViewpoint
from trustgraph.operations.refresh.survey import read_graph
from trustgraph.store.gateway import Transaction
from trustgraph.store.inferred import read_inferred


def pending_changes(tx: Transaction, settings: InferenceSettings, user: str) -> Changes:
    """What a refresh would write for this user. A local method reads only their surroundings."""
    if METHODS[settings.method].local:
        view = LocalViewpoint(tx, settings, user)
        users, method = view.users, view.method
    else:
        users, graph = read_graph(tx, settings.half_life > 0)
        method = method_for(graph, settings)
    source = users.index.positions(user)
    return differences(read_inferred(tx, users, source)[0], method.edges(source), settings.tolerance).changes
