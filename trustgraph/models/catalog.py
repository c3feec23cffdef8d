"""Every model by name."""

import re
from pathlib import Path
from typing import Any

from trustgraph.core.errors import InputError
from trustgraph.models.base import Model, load
from trustgraph.models.baselines import JNMFSG, MFTD, NMF, Biases, MFDistrust, Popularity, RecSSN, TrustSVD, TrustWalker
from trustgraph.models.baselines.mrwrf import MRWRF, RF
from trustgraph.models.baselines.trust_neighbours import TrustNeighbours
from trustgraph.models.recommender.model import Recommender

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
    return load(path, MODELS)
