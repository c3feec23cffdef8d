"""The order of bans, vetting and withdrawals that come with a time of their own, and may come late or twice."""

import json
from typing import NamedTuple

import numpy as np

from trustgraph.changes.early import MOST_EARLY_TIMES, counts_from
from trustgraph.core.dates import now
from trustgraph.store.gateway import Transaction


class Decision(NamedTuple):
    """That a `role` holds or not. It `counts_from` its own time or, if that lay ahead, from its arrival."""

    role: str
    holds: bool
    time: float
    counts_from: float


def admit(tx: Transaction, node: int, role: str, holds: bool, time: float, fresh: bool) -> str | None:
    """Note a dated decision on a locked node, or else say why not: it is "older", or "unchanged" as it stands."""
    noted = _read(tx, [node])[node]
    own = [decision for decision in noted if decision.role == role]
    repeats = [(decision.holds, decision.time) == (holds, time) for decision in own]
    if own and repeats[-1]:
        return "unchanged"
    if own and (time < own[-1].counts_from or (any(repeats) and not fresh)):
        return "older"
    since = max([float(counts_from(np.array(time), now())), *(decision.counts_from for decision in own)])
    _write(tx, {node: _with(noted, Decision(role, holds, time, since))})
    return None


def stamp(tx: Transaction, nodes: list[int], role: str, holds: bool) -> None:
    """Note a decision with no time of its own on locked nodes, so that older ones yield to it."""
    decision = Decision(role, holds, *[now()] * 2)
    _write(tx, {node: _with(noted, decision) for node, noted in _read(tx, nodes).items()})


def _with(noted: list[Decision], new: Decision) -> list[Decision]:
    """A repeat of one from before the new one is older anyway."""
    others = [decision for decision in noted if decision.role != new.role]
    needed = [decision for decision in noted if decision.role == new.role and decision.time >= new.counts_from]
    return [*others, *needed[-MOST_EARLY_TIMES:], new]


def _read(tx: Transaction, nodes: list[int]) -> dict[int, list[Decision]]:
    rows = tx.rows("roles/decisions_read", nodes=nodes)
    return {row["node"]: [Decision(*fields) for fields in json.loads(row["decisions"])] for row in rows}


def _write(tx: Transaction, noted: dict[int, list[Decision]]) -> None:
    tx.rows("roles/decisions_set", nodes=[[node, json.dumps(decisions)] for node, decisions in noted.items()])
