"""The folder's model was fitted on the data that a restore replaces, so it must not be served on the new."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

log = logging.getLogger(__name__)

MODEL = "model.npz"
_PREFIX = "model-before-restore-"


@contextmanager
def model_set_aside(home: Path) -> Iterator[None]:
    """It comes back if the block fails. It moves first, so that not even a kill leaves it beside other data."""
    model = home / MODEL
    if not model.exists():
        yield
        return
    handle, aside = tempfile.mkstemp(".npz", _PREFIX, home)
    os.close(handle)
    model.replace(aside)
    log.warning(
        "The model was fitted on the data that is being replaced, so it is now %s. "
        "No lists are served until `trustgraph train` has run.",
        aside,
    )
    try:
        yield
    except BaseException:
        Path(aside).replace(model)
        log.warning("The restore didn't finish, so the model is back in its place.")
        raise


def models_set_aside(home: Path) -> list[Path]:
    return sorted(home.glob(f"{_PREFIX}*.npz"))
