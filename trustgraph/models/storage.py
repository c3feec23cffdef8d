"""A model as one `.npz` file: a JSON header and plain arrays, with no pickle. docs/recommender.md has the format."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from trustgraph.core.drafts import replacing
from trustgraph.core.errors import ModelError

FORMAT = "trustgraph-model"
_CSR_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Stored:
    """What a model file holds. `version` is that model's own. A value of `state` is an array, a CSR array, or JSON."""

    name: str
    version: int
    seed: int
    settings: dict[str, Any]
    users: list[str]
    items: list[str]
    state: dict[str, Any]


def write_model(path: str | Path, stored: Stored) -> None:
    """Write beside `path` and then rename, so that a failure leaves the old file as it was."""
    arrays: dict[str, Any] = {}
    shapes, values = {}, {}
    for key, value in stored.state.items():
        if issparse(value):
            shapes[key] = [int(size) for size in value.shape]
            arrays |= {f"{part}/{key}": getattr(value.tocsr(), part) for part in _CSR_PARTS}
        elif isinstance(value, np.ndarray):
            arrays[f"array/{key}"] = value
        else:
            values[key] = value.item() if isinstance(value, np.generic) else value
    header = {"format": FORMAT, **vars(stored), "state": values, "sparse": shapes}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
    with replacing(path, ModelError, private=True) as file:
        np.savez(file, **arrays)


def read_model(path: str | Path) -> Stored:
    """Raises `ModelError` for a file that is missing, cut short or of another kind."""
    try:
        with Path(path).expanduser().open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return _unpack(path, archive)
    except FileNotFoundError as error:
        raise ModelError(f"There is no model at {path}: run `trustgraph train`, or name another file.") from error
    except (PermissionError, IsADirectoryError) as error:
        raise ModelError(f"The model at {path} can't be read: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise damaged(path) from error


def damaged(path: str | Path) -> ModelError:
    return ModelError(f"{path} is not a trustgraph model, or it is damaged; train the model again.")


def _unpack(path: str | Path, archive: Mapping[str, np.ndarray]) -> Stored:
    header = json.loads(bytes(archive["header"]))
    if header["format"] != FORMAT:
        raise damaged(path)
    state = dict(header["state"])
    state |= {key.removeprefix("array/"): archive[key] for key in archive if key.startswith("array/")}
    for key, shape in dict(header["sparse"]).items():
        state[key] = csr_array(tuple(archive[f"{part}/{key}"] for part in _CSR_PARTS), shape=tuple(shape))
        state[key].check_format(full_check=True)  # Kernels don't check their indexes.
    header["state"] = state
    return Stored(*(header[field.name] for field in fields(Stored)))
