"""What shills can do to a model. Each attack is made alone, on a copy of the training data."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from trustgraph.compute.sparse import csr_from, empty_csr, with_cells
from trustgraph.core.dates import is_dated
from trustgraph.core.ids import IdIndex
from trustgraph.core.progress import task
from trustgraph.evaluation.ladder.report import ATTACK_COLUMNS
from trustgraph.models.base import Model
from trustgraph.models.history import pattern, seen, seen_at
from trustgraph.models.outliers import on_scale, scale_of
from trustgraph.models.recommender.model import Recommender
from trustgraph.schema.matrices import Matrices

SHILLS, CRITICS, COVER, VIEWERS = 200, 40, 20, 1000
# An obscure item has so many ratings or events. Cover is drawn from the most seen, and so is the target of a pile-on.
_OBSCURE, _POPULAR = (3, 5), 100
_PREFIX = "\x01attack"


@dataclass(frozen=True, eq=False)
class Attack:
    """`news` has the attack's ratings or events alone, and `data` is the training data with all of the attack."""

    name: str
    item: int
    news: Matrices
    data: Matrices


def attacked(models: Mapping[str, tuple[Model, Matrices]], rounds: int, n: int, seed: int) -> pd.DataFrame:
    """For each attack and fitted model, the share of lists that hold the item, and its mean predicted rating.

    Each model comes with the data that it was fitted on. It is fitted again with the settings that it has chosen.
    """
    rows = []
    with task("Attacking", rounds * len(models)) as advance:
        for name, (model, train) in models.items():
            for turn in range(rounds):
                rng = np.random.default_rng([seed, turn])
                viewers = train.users.ids[rng.permutation(len(train.users))[:VIEWERS]]
                for attack in attacks_on(train, rng):
                    item = attack.data.items.ids[attack.item]
                    before = exposure(model, viewers, item, n)
                    for way, after in _taken_in(model, attack):
                        rows.append(
                            (
                                attack.name,
                                name,
                                way,
                                *np.column_stack([before, exposure(after, viewers, item, n)]).ravel(),
                            )
                        )
                advance(1)
    table = pd.DataFrame(rows, columns=ATTACK_COLUMNS).groupby(ATTACK_COLUMNS[:3], sort=False).mean().reset_index()
    return table.iloc[np.argsort(table["attack"].factorize()[0], kind="stable")].reset_index(drop=True)


def exposure(model: Model, viewers: np.ndarray, item: str, n: int) -> tuple[float, float]:
    [position], rows = model.items.match([item]), model.users.positions(viewers)
    if position < 0:
        return 0.0, np.nan
    listed = (model.top_positions(rows, min(n, len(model.items)))[0] == position).any(axis=1).mean()
    return float(listed), float(model.predict(viewers, item).mean()) if model.predicts else np.nan


def _taken_in(model: Model, attack: Attack) -> Iterator[tuple[str, Model]]:
    yield "fit", type(model)(seed=model.seed, **model.report.settings).fit(attack.data)
    if isinstance(model, Recommender):
        speakers = attack.news.users.ids[np.diff(attack.news.trust.indptr) > 0]
        if len(speakers):
            model = model.fold_in(replace(attack.data, focus=tuple(speakers)), inplace=False)
        yield "add", model.add(replace(attack.news, trust=attack.news.distrust), inplace=False)


def attacks_on(train: Matrices, rng: np.random.Generator) -> Iterator[Attack]:
    shill_ids = [f"{_PREFIX} {number:03}" for number in range(SHILLS)]
    data = train.on(train.users.merged(IdIndex(shill_ids)), train.items.merged(IdIndex([_PREFIX], "item")))
    shills, pairs, kind = data.users.positions(shill_ids), seen(data), "ratings" if data.ratings.nnz else "events"
    lowest, highest = scale_of(data.ratings.data) if data.ratings.nnz else (1, 1)
    sizes = np.bincount(pairs.indices, minlength=len(data.items))
    popular = np.argsort(-sizes, kind="stable")[: min(_POPULAR, np.count_nonzero(sizes))]
    means = np.ones(len(sizes))
    if kind == "ratings":
        means = on_scale(data.ratings, [lowest, highest]).sum(axis=0) / np.maximum(pattern(data.ratings).sum(axis=0), 1)
    misfit = np.where(sizes > 0, np.abs(sizes - np.clip(sizes, *_OBSCURE)), np.inf)
    obscure = rng.choice(np.flatnonzero(misfit == misfit.min()))
    latest = np.nanmax(times) if is_dated(times := seen_at(data)) else np.nan

    def made(
        name: str, item: int, users: np.ndarray, items: np.ndarray, value: ArrayLike, edges: np.ndarray | None = None
    ) -> Attack:
        old, values, trust = getattr(data, kind), np.full(len(users), value, float), empty_csr(data.trust.shape)
        nothing, stamps = dict.fromkeys(("ratings", "events"), empty_csr(old.shape)), np.full(len(users), latest)
        said = nothing | {kind: csr_from(users, items, values, old.shape)}
        if edges is not None:
            trust = csr_from(edges[0], edges[1], np.full(edges.shape[1], data.trust.data.max()), trust.shape)
        dated = {kind: with_cells(empty_csr(old.shape), users, items, stamps)}
        none = empty_csr(trust.shape)
        news = Matrices(data.users, data.items, said["ratings"], said["events"], trust, none, none, times=dated)
        times = {**data.times, kind: with_cells(data.times.get(kind, empty_csr(old.shape)), users, items, stamps)}
        whole = replace(data, **{kind: with_cells(old, users, items, values)}, trust=data.trust + trust, times=times)
        return Attack(name, item, news, whole)

    yield made("a push", obscure, shills, np.full(SHILLS, obscure), highest)
    spare = popular[popular != obscure]
    chosen = np.array([[obscure, *rng.permutation(spare)[:COVER]] for _ in shills])
    # Cover that is rated as others rate it doesn't mark a shill as one who praises everything.
    usual = np.where(chosen == obscure, highest, means[chosen])
    covered = obscure, np.repeat(shills, chosen.shape[1]), chosen.ravel(), usual.ravel()
    yield made("a push under cover", *covered)
    if data.trust.nnz:
        member = rng.choice(data.trust.indices)  # The more trusted, the likelier.
        ring = [(shills[at - step], shill) for at, shill in enumerate(shills) for step in (1, 7, 31)]
        yield made("a push behind a fooled member", *covered, np.array([(member, shills[0]), *ring]).T)
    if kind == "ratings":
        good = popular[np.argmax(means[popular])]
        yield made("a pile-on", good, shills, np.full(SHILLS, good), lowest)
        critics, new = rng.permutation(np.flatnonzero(np.diff(pairs.indptr)))[:CRITICS], data.items.position(_PREFIX)
        yield made("no attack: a bad new item", new, critics, np.full(len(critics), new), lowest)
