"""Whom the changes between two versions of a judge have reached. Versions share the arrays that haven't changed."""

import numpy as np

from trustgraph.compute.growing import union, unlike
from trustgraph.verdicts.evidence import Witnesses
from trustgraph.verdicts.judge import PairJudge


def heard_unlike(now: Witnesses, then: Witnesses) -> np.ndarray:
    """Those of whom the community may hear something else than in an earlier version, which has as much room."""
    record, values, earlier = now.record, now.by_user, then.by_user
    differing = {name: unlike(values[name], earlier[name]) for name in values}
    voiceless = differing["repute"][values["say"][differing["repute"]] == 0]
    targets = [record.trusted_by(voiceless), record.distrusted_by(voiceless), now.round.reweighed(then.round, record)]
    if now.vouches and then.vouches:
        vouched = record.trusted_by(now.round.borrowers(now.vouches.strained_unlike(then.vouches), record))
        targets.append(vouched[~values["is_introducer"][vouched]])  # An introducer has no `trust` to earn.
    return union(record.about.unlike(then.record.about), *targets, *differing.values())


def ruled_unlike(now: PairJudge, then: PairJudge, size: int) -> np.ndarray:
    """Among so many users, those whose community verdict, chance or say may differ between any two judges."""
    is_of_the_same_pass = now.witnesses.notes is then.witnesses.notes
    if not is_of_the_same_pass or len(now.speaks) != len(then.speaks):
        return np.arange(size)
    masks = unlike(now.speaks, then.speaks), unlike(now.is_banned, then.is_banned)
    users = union(heard_unlike(now.witnesses, then.witnesses), *masks)
    return users[users < size]
