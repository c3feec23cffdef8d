"""Opening the files of a model's earlier `format_version`. tests/formats has a sample of each."""

import logging
from pathlib import Path

import numpy as np

from trustgraph.compute.sparse import empty_csr
from trustgraph.core.ids import IdIndex
from trustgraph.models.base import State
from trustgraph.models.history import pattern
from trustgraph.models.recommender.lists.signals import BLENDED
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.recommender.ratings.signals import SIGNALS
from trustgraph.models.recommender.votes import EDGE_KINDS, with_singles
from trustgraph.models.storage import Stored, damaged
from trustgraph.schema.matrices import Matrices
from trustgraph.verdicts.anchors import DoubtfulAnchorsError

log = logging.getLogger(__name__)


def migrated(stored: Stored, path: str | Path) -> Recommender:
    """Only the Recommender has had more than one version."""
    if stored.name != Recommender.name:
        raise damaged(path)
    if stored.version == 1:
        return _from_version_1(stored, path)
    model, state = Recommender(seed=stored.seed, **stored.settings), dict(stored.state)
    if stored.version == 2:
        _to_version_3(state)
    _to_version_4(state)
    model.adopt(IdIndex(stored.users), IdIndex(stored.items, "item"), state)
    return model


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
    data = Matrices(*indexes, state["history"], events, *edges)
    try:
        return Recommender(seed=stored.seed, **settings).fit(data)
    except DoubtfulAnchorsError as doubt:  # A file can't answer that, and must still open.
        log.warning("It has no protection from shills, as before. %s", doubt)
        settings["protect"] = False
        return Recommender(seed=stored.seed, **settings).fit(data)


def _to_version_3(state: State) -> None:
    """Version 2 heard every rater, and every liking. So it answers as it did, until it is fitted again."""
    users, items = state["seen"].shape
    state |= {f"lists.{role}": np.zeros(users, bool) for role in ("established", "banned")}
    state |= {"lists.least_praise": 0.0, "lists.budget": None}
    state |= {"lists.fitted_likes": np.zeros(items), "lists.user_spread": np.empty(0)}
    state["chosen"] |= {"protect": True, "budget": None}
    if state["scale"]:
        state["ratings.voice"] = with_singles(state["ratings.residuals"], 1)


def _to_version_4(state: State) -> None:
    """The established had a full voice, nobody was new, and a dislike made users alike. Its events become private."""
    users = state["seen"].shape[0]
    state |= {
        "lists.own_voice": state["lists.established"].astype(np.float32),
        "lists.loans": empty_csr((users, users)).astype(np.float32),
        "lists.seasoned": np.ones(users, bool),
        "lists.is_anchor": np.zeros(users, bool),
        "lists.events": (state["seen"] - pattern(state["history"])).astype(np.float32),
        "lists.axes_shown": np.empty(0),
    }
    state["lists.constants"]["factors"]["lukewarm"] = 0.0
    state["lists.constants"]["recent"]["allowance"] = None
