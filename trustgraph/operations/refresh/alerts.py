"""Notice when the community turns against someone, from a graph that has been read anyway."""

from dataclasses import replace

import numpy as np

from trustgraph.core.reports import Alert
from trustgraph.operations.refresh.survey import Survey
from trustgraph.store.roles import read_anchors, read_vetted
from trustgraph.store.state import Store
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.reasons import answers


class Lookout:
    """Its first look only notes who is avoided already."""

    def __init__(self) -> None:
        self._avoided: set[str] | None = None

    def newly_avoided(self, judge: Judge, ids: np.ndarray) -> list[str]:
        earlier, self._avoided = self._avoided, set(ids[judge.avoided()])
        return [] if earlier is None else sorted(self._avoided - earlier)

    def alerts(self, store: Store, survey: Survey | None) -> list[Alert]:
        if survey is None:
            return []
        users, index = survey.users, survey.users.index
        anchors, vetted = store.read(lambda tx: (read_anchors(tx, users), read_vetted(tx, users)))
        judge = Judge(replace(survey.graph, vetted=vetted), anchors, store.calibration)
        turned = self.newly_avoided(judge, index.ids)
        found = answers(judge, index.ids, np.full(len(turned), -1), index.positions(turned), turned)
        return [
            Alert(user, answer.verdict, None if np.isnan(answer.chance) else answer.chance, answer.reason)
            for user, answer in zip(turned, found, strict=True)
        ]
