"""The outcomes so far, kept on disk so that an interrupted experiment goes on where it stopped."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from trustgraph.core.errors import InputError
from trustgraph.evaluation.experiments.trial import Trial, TrialResult
from trustgraph.models.catalog import make_model
from trustgraph.schema.matrices import Matrices

FILE = "trials.jsonl"


class Journal:
    """One JSON line for each finished trial, after a first line that says whose trials they are.

    With no folder, it keeps them in memory only.
    """

    def __init__(self, folder: Path | None, fingerprint: str) -> None:
        self._outcomes: dict[str, TrialResult] = {}
        self._path = folder / FILE if folder else None
        if folder is None or self._path is None:
            return
        header = {"experiment": fingerprint}
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            self._append(header)
        elif not self._path.exists():
            raise InputError(f"The folder {folder} holds other files; name a new or empty one.")
        first, *lines = self._path.read_bytes().strip().splitlines() or [b""]
        if first != json.dumps(header).encode():
            raise InputError(
                f"The folder {folder} holds an experiment with other data, other settings or another version of "
                "trustgraph; name another folder."
            )
        for line in lines:
            # A line that an interruption cut short is run again.
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                self._outcomes[entry["key"]] = TrialResult(**entry["outcome"])

    def __contains__(self, trial: Trial) -> bool:
        return key(trial) in self._outcomes

    def __getitem__(self, trial: Trial) -> TrialResult:
        return self._outcomes[key(trial)]

    def __setitem__(self, trial: Trial, outcome: TrialResult) -> None:
        self._outcomes[key(trial)] = outcome
        self._append({"key": key(trial), "trial": asdict(trial), "outcome": asdict(outcome)})

    def _append(self, entry: dict[str, Any]) -> None:
        if self._path is not None:
            with self._path.open("a", encoding="utf-8") as file:
                # The line break comes first, so that an entry never joins a cut one.
                file.write("\n" + json.dumps(entry))


def key(trial: Trial) -> str:
    """Equal for trials that do the same, with the defaults spelled out, so that a changed default shows."""
    settings = make_model(trial.model, **trial.settings).settings
    return _digest(asdict(trial) | {"settings": settings})


def fingerprint(data: Matrices, **settings: Any) -> str:
    """Changes with any rating or statement, any of the settings, and the version of trustgraph."""
    cells = hashlib.sha256()
    for matrix in (data.ratings, data.trust, data.distrust):
        for part in (matrix.shape, matrix.indptr, matrix.indices, matrix.data):
            cells.update(np.asarray(part, dtype="<f8").tobytes())
    return _digest({"data": cells.hexdigest(), "version": version("trustgraph-neo4j"), **settings})


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
