"""Notice when the community turns against someone, from a graph that has been read anyway."""

import numpy as np

from trustgraph.core.reports import Alert
from trustgraph.operations.refresh.survey import Survey
from trustgraph.store.roles import read_anchors
from trustgraph.store.state import Store
from trustgraph.verdicts.judge import Judge


class Lookout:
    """Its first look only notes who is avoided already."""

    def __init__(self) -> None:
        self._avoided: set[str] | None = None

    def newly_avoided(self, judge: Judge) -> list[str]:
        users = judge.users
        earlier, self._avoided = self._avoided, set(users.ids[judge.avoided(np.arange(len(users)))])
        return [] if earlier is None else sorted(self._avoided - earlier)

    def alerts(self, store: Store, survey: Survey | None) -> list[Alert]:
        if survey is None:
            return []
        users = survey.users
        judge = Judge(users.index, survey.graph, store.read(lambda tx: read_anchors(tx, users)), store.calibration)
        turned = np.array(self.newly_avoided(judge), object)
        answers = judge.assess(np.full(len(turned), -1), users.index.find(turned), turned)
        return [
            Alert(user, verdict, None if np.isnan(chance) else chance, reason)
            for user, (verdict, chance, reason) in zip(turned, answers, strict=True)
        ]
