"""Which users have changed, and which sources must be redone."""

from dataclasses import dataclass

import numpy as np

from trustgraph.core.settings import InferenceSettings
from trustgraph.inference import method_for
from trustgraph.inference.fingerprints import fingerprints
from trustgraph.inference.graph import Method
from trustgraph.operations.refresh.survey import Survey
from trustgraph.store.ledger import NO_FINGERPRINT, UNDER_ANOTHER_ID


@dataclass(frozen=True, eq=False)
class Plan:
    """`changed` and `sources` are ascending positions. `fingerprints` are those that the round will leave.

    `bystanders` are the sources that are redone only because somebody else's change may reach them.
    """

    survey: Survey
    settings: InferenceSettings
    method: Method
    fingerprints: np.ndarray
    changed: np.ndarray
    sources: np.ndarray
    bystanders: np.ndarray

    @property
    def is_empty(self) -> bool:
        return not (len(self.changed) or len(self.sources) or self.survey.marks or self.survey.strays)


def plan_round(survey: Survey, settings: InferenceSettings, also: np.ndarray | bool = False) -> Plan:
    """`also` masks sources to redo whether or not anything has changed; True is all of them."""
    graph, ledger = survey.graph, survey.ledger
    method = method_for(graph, settings)
    trusting = np.diff(graph.trust.indptr) > 0
    # A user whom no statement touches gets no bookkeeping: the node may well be another application's.
    tracked = trusting | (np.diff(graph.distrust.indptr) > 0) | (ledger.fingerprints != NO_FINGERPRINT)
    tracked[graph.trust.indices] = tracked[graph.distrust.indices] = True
    today = fingerprints(graph, survey.users.index.ids, settings, method.max_hops)
    today[~tracked] = NO_FINGERPRINT
    changed = today != ledger.fingerprints

    # A new or renamed user has lost or swapped the TRUST_INF that pointed at them, and the distrust may have moved too.
    newcomers = (tracked & np.isin(ledger.fingerprints, (NO_FINGERPRINT, UNDER_ANOTHER_ID))).astype(np.float64)
    origins = changed | (graph.trust @ newcomers > 0) | (graph.distrust @ newcomers > 0)

    due = (ledger.kept != ledger.stored) | ~trusting | also | origins
    marked = survey.users.find(list(survey.marks))
    due[marked[marked >= 0]] = True
    redo = due | method.affected(origins) if origins.any() and not due.all() else due
    sources = np.flatnonzero(redo & (trusting | (ledger.stored > 0)))
    return Plan(survey, settings, method, today, np.flatnonzero(changed), sources, sources[~due[sources]])
