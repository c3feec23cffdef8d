"""A replica as a `GraphState`."""

from dataclasses import replace
from typing import cast

from trustgraph.replica.replica import Replica
from trustgraph.schema.links import Links, Spans
from trustgraph.schema.settings import InferenceSettings
from trustgraph.snapshot.state import GraphState
from trustgraph.store.editing.links import early_by_ids
from trustgraph.store.properties import names_in
from trustgraph.store.state import Store


def state_of(replica: Replica, store: Store) -> GraphState:
    users, notes = replica.users, replica.whole.notes
    spans = Links.joined([notes["past"], replica.roles.bans])
    spans = replace(spans, source=users.find(spans.source), target=users.find(spans.target))
    return GraphState(
        users.index,
        replica.graph,
        store.settings or InferenceSettings(),
        replica.roles.among("anchors", users),
        store.calibration,
        early=early_by_ids(notes["early"], users, users),
        spans=cast("Spans", spans[(spans.source >= 0) & (spans.target >= 0)]),
        names=names_in(store),
    )
