"""Choosing the Recommender's list ridge, half-life and list blend on validation splits."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from trustgraph.compute.sparse import row_of_cells
from trustgraph.compute.threads import spans, threaded
from trustgraph.models.gains import hits, ndcg_of_hits
from trustgraph.models.recommender.blends import GROUPS, Blend, Weights, rounded
from trustgraph.models.recommender.lists.scores import Columns, UserBatch
from trustgraph.models.recommender.lists.signals import BLENDED, DATED, POWERS, SIGNALS, Crowd, OfItems
from trustgraph.models.recommender.validation import CLEAR, LEAST_USERS, Finding, finding, standard_score
from trustgraph.models.recommender.votes import counts

STOCK_RIDGE = 3.0
RIDGES = (0.375, 0.75, 1.5, STOCK_RIDGE, 6.0, 12.0, 24.0, 48.0)
STOCK: Weights = {name: signal.stock for name, signal in BLENDED.items()}
STOCK_HALF_LIFE = 60.0
HALF_LIVES = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0, STOCK_HALF_LIFE, 120.0, 240.0, 480.0, 960.0)

# The kinds of edge that lists read, in the order in which they must each earn their place.
_KINDS = ("trust", "distrust")
_USERS_PER_GROUP, _USERS_PER_BATCH, _CANDIDATES, _LISTED = 5000, 128, 100, 10
# Ranking a large catalogue for every validation user would take longer than all the fits.
_MOST_ITEMS = 50_000
_SOFTNESS = np.float32(0.2)


@dataclass(frozen=True)
class Candidates:
    """For each of some users, the items that a blend might list: their signals, and which were held out."""

    users: np.ndarray
    values: np.ndarray  # users × candidates × signals
    log_terms: np.ndarray  # users × candidates × POWERS
    real: np.ndarray
    found: np.ndarray
    wanted: np.ndarray

    def ndcg(self, scores: np.ndarray) -> np.ndarray:
        order = np.argsort(-np.where(self.real, scores, -np.inf), axis=1, kind="stable")[:, :_LISTED]
        return ndcg_of_hits(np.take_along_axis(self.found, order, axis=1), self.wanted)


class ValidationUsers:
    """A sample of users from each group in one of `splits` splits, with the held-out items that they liked."""

    def __init__(self, crowd: Crowd, relevant: csr_array, splits: int, seed: int) -> None:
        self.crowd, columns = crowd, Columns(crowd, _MOST_ITEMS)
        self.wanted, self.relevant = counts(relevant), relevant[:, columns.items]
        users = np.random.default_rng(seed).permutation(np.flatnonzero(counts(self.relevant)))
        self.batches = {}
        for place, group in enumerate(GROUPS):
            members = users[crowd.groups[users] == place][: _USERS_PER_GROUP // splits]
            self.batches[group] = [
                UserBatch(columns, members[slice(*at)]) for at in spans(len(members), _USERS_PER_BATCH)
            ]

    def lists(self, batch: UserBatch, weights: Weights, n: int) -> np.ndarray:
        from trustgraph.models.top_kernel import best_columns

        scores, own = batch.scores(dict.fromkeys(GROUPS, weights)), batch.columns.praise[batch.users]
        scores[row_of_cells(own), own.indices] = -np.inf
        return best_columns(scores, n)

    def factor_quality(self) -> float:
        """The summed NDCG of the factors alone, for half of the sample."""

        def measure(batch: UserBatch) -> float:
            found = hits(self.lists(batch, {"factors": 1.0}, _LISTED), self.relevant[batch.users])
            return float(ndcg_of_hits(found, self.wanted[batch.users]).sum())

        return sum(threaded(measure, self.batches["few"][::2] + self.batches["many"][::2]))

    def candidates(self, batch: UserBatch, names: list[str]) -> tuple[np.ndarray, ...]:
        lists = self.lists(batch, {name: STOCK[name] for name in [*names, *POWERS]}, _CANDIDATES)
        rows, columns = np.repeat(np.arange(len(lists)), _CANDIDATES), np.maximum(lists, 0)
        values = np.stack([batch.values(name, rows, columns.ravel()).reshape(lists.shape) for name in names], axis=-1)
        found = hits(lists, self.relevant[batch.users])
        return batch.users, values, batch.columns.logarithms.T[columns], lists >= 0, found, self.wanted[batch.users]


def log_chances(crowd: Crowd, relevant: csr_array) -> np.ndarray:
    """The log-likelihood of each held-out like, were a third each chosen by faded praise, by all praise, and at random.

    Without the last two, a long half-life would win by covering the tail, which no list reaches.
    """
    ways = crowd.signals["recent"].faded_likes(crowd), crowd.likes, np.ones(len(crowd.likes))
    chances = np.mean([way / max(way.sum(), 1e-12) for way in ways], axis=0)
    return np.log(chances[relevant.indices]) / np.sqrt(counts(relevant)[row_of_cells(relevant)])


def choose_list_blend(samples: list[ValidationUsers], present: list[str], dated: bool) -> tuple[Blend, list[Finding]]:
    """Each group's weights. `present` names the kinds of edge that the data has."""
    findings: list[Finding] = []
    blend = {group: _choose(group, samples, dated, findings) for group in GROUPS}
    return blend, [found for found in findings if found["edges"] in present]


def _choose(group: str, samples: list[ValidationUsers], dated: bool, findings: list[Finding]) -> Weights:
    batches = [(sample, batch) for sample in samples for batch in sample.batches[group]]

    def gather(names: list[str]) -> Candidates:
        rows = threaded(lambda job: job[0].candidates(job[1], names), batches)
        return Candidates(*map(np.concatenate, zip(*rows, strict=True)))

    def members(kind: str) -> int:
        """How many of the group's validation users have such rows."""
        return len(
            {
                user
                for _, batch in batches
                for user in batch.users[counts(getattr(batch.crowd.edges, kind))[batch.users] > 0]
            }
        )

    stock = {name: weight for name, weight in STOCK.items() if dated or name not in DATED}
    own = [name for name, signal in SIGNALS.items() if name in stock and not signal.edges]
    names = [name for name in own if group != "none" or issubclass(SIGNALS[name], OfItems)]
    table = gather(names) if batches else None
    # Someone with no ratings has only their circle, so it is used until there is evidence against it.
    if table is None or not _enough(table) or (group == "none" and members("trust") < LEAST_USERS):
        findings += [finding("lists", group, kind, True) for kind in _KINDS]
        return stock
    weights = {"popular": 1.0} if names == ["popular"] else _fit(table, names, len(names))[0]
    gains = table.ndcg(_scores(table, names, weights))

    for kind in _KINDS:
        wider = names + [name for name in SIGNALS if SIGNALS[name].edges == kind]
        if members(kind) < LEAST_USERS or not _enough(table := gather(wider)):
            findings.append(finding("lists", group, kind, False))
            continue
        (_, old_fit), (new_weights, new_fit) = _fit(table, wider, len(names)), _fit(table, wider, len(wider))
        new_gains = table.ndcg(_scores(table, wider, new_weights))
        # NDCG is too noisy to show most real gains, so the likelihood must rise clearly, and NDCG must agree.
        kept = (
            standard_score(new_fit - old_fit, table.users) > CLEAR
            and standard_score(new_gains - gains, table.users) > 0.5
        )
        findings.append(finding("lists", group, kind, kept, float(gains.mean()), float(new_gains.mean())))
        if kept:
            names, weights, gains = wider, new_weights, new_gains
    return weights


def _enough(table: Candidates) -> bool:
    return len(np.unique(table.users[table.found.any(axis=1)])) >= LEAST_USERS


def _scores(table: Candidates, names: list[str], weights: Weights) -> np.ndarray:
    linear, powers = (np.float32([weights.get(name, 0) for name in some]) for some in (names, POWERS))  # type: ignore[arg-type]
    return table.values @ linear * np.exp(table.log_terms @ powers)


def _fit(table: Candidates, names: list[str], used: int) -> tuple[Weights, np.ndarray]:
    """The weights of the first `used` signals that best explain the held-out items, and each user's log-likelihood."""
    from scipy.optimize import minimize

    rows = table.found.any(axis=1)
    values, terms, real = table.values[rows, :, :used], table.log_terms[rows], table.real[rows]
    sizes = np.abs(values).max(axis=1).mean(axis=0)
    sizes[sizes < 1e-6] = np.inf
    # A hit counts as it does in NDCG: less for a user who has many items to find.
    credit = (
        table.found[rows] * ndcg_of_hits(np.eye(1, _LISTED).repeat(rows.sum(), axis=0), table.wanted[rows])[:, None]
    )
    credit = (credit / credit.sum(axis=1).mean()).astype(np.float32)
    problem = (values / sizes, terms - terms.mean(axis=(0, 1)), real, credit)
    start = np.array([*np.full(used, 1 / used), *np.zeros(len(POWERS)), 2])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        fit, slope = likelihood(point.astype(np.float32), *problem)
        return (np.square(point - start).sum() / 2 - fit.sum()) / len(fit), (point - start - slope) / len(fit)

    bounds = [(0, None)] * used + [power.bounds for power in POWERS.values()] + [(0.1, 20)]
    point = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 60, "ftol": 1e-6}).x
    fits = np.zeros(len(table.users))
    fits[rows] = likelihood(point.astype(np.float32), *problem)[0]
    weights = point[:used] / sizes
    if not weights.any():
        return {"popular": 1.0}, fits
    return rounded([*names[:used], *POWERS], np.append(weights / weights.sum(), point[used:-1])), fits


def likelihood(
    point: np.ndarray, values: np.ndarray, terms: np.ndarray, real: np.ndarray, credit: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each user's Σ credit × log softmax(sharpness × asinh(score / softness)), and the gradient of their sum.

    `point` holds the weights, the powers and the sharpness. asinh acts as a logarithm that admits negative scores.
    """
    used, sharpness = values.shape[-1], point[-1]
    scale = np.exp(terms @ point[used:-1])
    scores = values @ point[:used] * scale
    softened = np.arcsinh(scores / _SOFTNESS)
    logits = np.where(real, sharpness * softened, np.float32(-1e4))
    logits -= logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    by_logit = credit - np.exp(logits) * credit.sum(axis=1, keepdims=True)
    by_score = by_logit * sharpness / np.sqrt(scores**2 + _SOFTNESS**2)
    slopes = (np.tensordot(by_score * scale, values, 2), np.tensordot(by_score * scores, terms, 2))
    return (credit * logits).sum(axis=1, dtype=np.float64), np.concatenate([*slopes, [(by_logit * softened).sum()]])
