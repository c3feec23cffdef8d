"""Every model by name."""

import re
from pathlib import Path
from typing import Any

from trustgraph.core.errors import InputError, ModelError
from trustgraph.core.ids import IdIndex
from trustgraph.models.base import Model
from trustgraph.models.baselines import JNMFSG, MFTD, NMF, Biases, MFDistrust, Popularity, RecSSN, TrustSVD, TrustWalker
from trustgraph.models.baselines.mrwrf import MRWRF, RF
from trustgraph.models.baselines.trust_neighbours import TrustNeighbours
from trustgraph.models.migrations import migrated
from trustgraph.models.recommender.model import Recommender
from trustgraph.models.storage import damaged, read_model

_CLASSES: tuple[type[Model], ...] = (
    Recommender,
    MRWRF,
    RF,
    TrustNeighbours,
    Popularity,
    Biases,
    NMF,
    MFDistrust,
    TrustWalker,
    TrustSVD,
    MFTD,
    JNMFSG,
    RecSSN,
)
MODELS: dict[str, type[Model]] = {model.name: model for model in _CLASSES}


def model_class(name: str) -> type[Model]:
    """The model of that name. Letter case, hyphens and underscores don't matter, so "MRW-RF" is "mrwrf"."""
    key = re.sub("[-_ ]", "", name).lower() if isinstance(name, str) else None
    if key not in MODELS:
        raise InputError(f"There is no model {name!r}; the models are {', '.join(MODELS)}.")
    return MODELS[key]


def make_model(name: str, /, **settings: Any) -> Model:
    """Make a model by its name.

    Args:
        name: Such as "recommender", "mrwrf" or "popularity".
        **settings: Its settings, `seed` among them.

    Returns:
        An unfitted model.

    Raises:
        InputError: If an argument can't be used.
    """
    return model_class(name)(**settings)


def load_model(path: str | Path) -> Model:
    """Read a model that `save` wrote. The file holds no pickle, so no code runs.

    Args:
        path: The file.

    Returns:
        The model.

    Raises:
        ModelError: If the file is missing, cut, foreign or too new.
    """
    stored = read_model(path)
    try:
        if stored.name not in MODELS:
            raise ModelError(f"{path} holds a model named {stored.name!r}, which this trustgraph doesn't have.")
        kind = MODELS[stored.name]
        if stored.version > kind.format_version:
            raise ModelError(
                f"{path} has format {stored.version} of the model {kind.name}, and this trustgraph reads up to "
                f"{kind.format_version}; upgrade it."
            )
        users, items = IdIndex(stored.users), IdIndex(stored.items, "item")
        if any(stored.state[key].shape != (len(users), len(items)) for key in ("seen", "history")):
            raise damaged(path)
        if stored.version < kind.format_version:
            return migrated(stored, path)
        model = kind(seed=stored.seed, **stored.settings)
        model.adopt(users, items, stored.state)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise damaged(path) from error
    return model
