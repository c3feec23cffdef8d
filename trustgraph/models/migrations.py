"""Opening the files of a model's earlier `format_version`. tests/formats has a sample of each."""

import logging
from pathlib import Path

import numpy as np

from trustgraph.core.ids import IdIndex
from trustgraph.models.history import pattern
from trustgraph.models.recommender.lists.signals import BLENDED
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.recommender.ratings.signals import SIGNALS
from trustgraph.models.recommender.votes import EDGE_KINDS, with_singles
from trustgraph.models.storage import Stored, damaged
from trustgraph.schema.matrices import Matrices

log = logging.getLogger(__name__)


def migrated(stored: Stored, path: str | Path) -> Recommender:
    """Only the Recommender has had more than one version."""
    if stored.name != Recommender.name:
        raise damaged(path)
    return _from_version_2(stored) if stored.version == 2 else _from_version_1(stored, path)


def _from_version_1(stored: Stored, path: str | Path) -> Recommender:
    """It had other signals, so only its data and the user's own settings carry over."""
    state, settings = stored.state, dict(stored.settings)
    for name, signals in (("list_blend", BLENDED), ("rating_blend", SIGNALS)):
        if any(signal not in signals for weights in (settings[name] or {}).values() for signal in weights):
            log.warning("The %s in %s names a signal that is gone, so it is chosen anew.", name, path)
            settings[name] = None
    log.warning(
        "%s is from an earlier trustgraph, so it is fitted again on the ratings and edges that it holds. "
        "Save it, or run `trustgraph train`, to skip that next time.",
        path,
    )
    indexes = IdIndex(stored.users), IdIndex(stored.items, "item")
    events, edges = state["seen"] - pattern(state["history"]), (state[kind].astype(float) for kind in EDGE_KINDS)
    return Recommender(seed=stored.seed, **settings).fit(Matrices(*indexes, state["history"], events, *edges))


def _from_version_2(stored: Stored) -> Recommender:
    """It heard every rater, and every liking. So it answers as it did, until it is fitted again."""
    model, state = Recommender(seed=stored.seed, **stored.settings), dict(stored.state)
    state |= {f"lists.{role}": np.zeros(len(stored.users), bool) for role in ("established", "banned")}
    state |= {"lists.least_praise": 0.0, "lists.budget": None}
    state |= {"lists.fitted_likes": np.zeros(len(stored.items)), "lists.user_spread": np.empty(0)}
    state["chosen"] |= {"protect": True, "budget": None}
    if state["scale"]:
        state["ratings.voice"] = with_singles(state["ratings.residuals"], 1)
    model.adopt(IdIndex(stored.users), IdIndex(stored.items, "item"), state)
    return model
