"""Other ways to foresee a statement's sign. Each takes a trial, and gives a score for each held statement."""

import numpy as np

from trustgraph.compute.sparse import row_of_cells
from trustgraph.reports.calibration import PRECISION
from trustgraph.verdicts.backtest import held_out, outcomes, sign_quality
from trustgraph.verdicts.trials import joined

EPOCHS, DIMENSIONS = 100, 20
# Training takes too long to do for each week.
WEEKS_PER_FIT = 13


def signed(graph):
    both = graph.trust - graph.distrust
    return row_of_cells(both), both.indices, both.data


def fairness_goodness(graph):
    """Kumar, Spezzano, Subrahmanian and Faloutsos, 2016. An unseen rater is fair, and an unseen target neutral."""
    sources, targets, weights = signed(graph)
    weights, fairness = weights / np.abs(weights).max(), np.ones(graph.size)
    made, got = (np.maximum(np.bincount(end, minlength=graph.size), 1) for end in (sources, targets))
    for _ in range(50):
        goodness = np.bincount(targets, fairness[sources] * weights, graph.size) / got
        fairness = 1 - np.bincount(sources, np.abs(weights - goodness[targets]) / 2, graph.size) / made
    return lambda starts, ends: (1 + fairness[starts] * goodness[ends]) / 2


def sdgnn(graph):
    """Huang, Shen, Hou and Cheng, 2021, with the library's defaults, and a logistic model on both ends' embeddings."""
    import torch
    from sklearn.linear_model import LogisticRegression
    from torch_geometric_signed_directed.nn.signed import SDGNN

    torch.manual_seed(0)
    sources, targets, weights = signed(graph)
    edges = torch.tensor(np.column_stack([sources, targets, np.sign(weights)]), dtype=torch.long)
    model = SDGNN(graph.size, edges, DIMENSIONS, DIMENSIONS)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=1e-3)
    for _ in range(EPOCHS):
        optimizer.zero_grad()
        model.loss().backward()
        optimizer.step()
    vectors = model.eval()().detach().numpy()
    head = LogisticRegression(max_iter=1000).fit(np.hstack([vectors[sources], vectors[targets]]), weights > 0)
    return lambda starts, ends: head.predict_proba(np.hstack([vectors[starts], vectors[ends]]))[:, 1].astype(float)


PEERS = {"Fairness-Goodness": (fairness_goodness, 1), "SDGNN": (sdgnn, WEEKS_PER_FIT)}


def measured(peer, graph, split):
    (fit, every), parts = peer, []
    for number, trial in enumerate(held_out(graph, split, seed=0)[1]):
        if number % every == 0:
            score = fit(trial.graph)
        parts.append(outcomes(number, trial) | {"scores": score(trial.held.sources, trial.held.targets)})
    rows = joined(parts)
    found = sign_quality("", rows["scores"], rows, PRECISION)
    print(split, found.auc, found.auc_within, found.caught, flush=True)
    return found.auc, found.auc_within, found.caught
