"""Borrowed voices, newcomers, and protection that an outsider can't switch off."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import trustgraph as tg
from benchmarks.shop.attacks import joined, rows, shills
from tests.models.planted import dated, planted, shuffled
from tests.models.test_hearing import DATA, FIXED, fit
from trustgraph.compute.sparse import row_of_cells, with_values
from trustgraph.models.recommender.learned import Lists
from trustgraph.models.recommender.raters import STRICTEST, Raters


def plainly_heard(raters, amounts):
    loans, amounts = raters.loans.toarray() * ~raters.banned, amounts * ~raters.banned[:, None]
    heard = np.zeros(amounts.shape)
    for item, column in enumerate(amounts.T):
        lent = [sum(loans[user, lender] * column[user] for user in range(len(column))) for lender in range(len(column))]
        voices = [
            own + sum(loan / max(load, 1) for loan, load in zip(row, lent, strict=True))
            for own, row in zip(raters.own_voice, loans, strict=True)
        ]
        heard[:, item] = voiced = column * np.minimum(voices, 1)
        for pool, budget in ((raters.seasoned, raters.budget), (~raters.seasoned, min(raters.budget, STRICTEST))):
            lacking = (column - voiced) * pool
            heard[:, item] += lacking * min(1, (max(budget, 1) + budget * voiced.sum()) / max(lacking.sum(), 1e-12))
    return heard


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.5, 1.0, 16.0]))
def test_what_is_heard_is_as_the_plain_rule_says(seed, budget):
    rng, users = np.random.default_rng(seed), 30
    own = (np.arange(users) < 4).astype(np.float32)
    loans = csr_array(np.outer(1 - own, own) * (rng.random((users, users)) < 0.4) / 3, dtype=np.float32)
    raters = Raters(own > 0, rng.random(users) < 0.1, budget, own, loans, rng.random(users) < 0.5, own > 0)
    amounts = rng.random((users, 5)) * (rng.random((users, 5)) < 0.8)
    pairs = csr_array(amounts)
    np.testing.assert_allclose(
        with_values(pairs, raters.heard(pairs, pairs.data)).toarray(), plainly_heard(raters, amounts), atol=1e-5
    )


def heard_of(model, users):
    lists = Lists.of(model.state)
    return lists.raters.heard(lists.liking)[np.isin(row_of_cells(lists.liking), model.users.positions(users))].sum()


@pytest.mark.parametrize("count", [3, 200])
def test_newcomers_share_the_strictest_budget_however_loose_the_other(count):
    news = rows(DATA, shills(count), "new")
    added = fit(DATA, budget=16).add(tg.Matrices.from_frames(ratings=news))
    for model in (fit(joined(DATA, ratings=news), budget=16), added):
        assert heard_of(model, shills(count)) == pytest.approx(1)
    assert "strong against new shills" in added.report.protection.lines()[0]
    assert "can't tell who is new" in fit(replace(DATA, times={}), budget=16).report.protection.lines()[1]


def test_two_members_lend_any_number_of_shills_two_voices():
    edges = pd.DataFrame(
        [(member, shill) for member in DATA.anchors[:2] for shill in shills(300)], columns=["source", "target"]
    )
    model = fit(joined(DATA, edges=edges, ratings=rows(DATA, shills(300), "new")))
    assert heard_of(model, shills(300)) == pytest.approx(2 + 1 + STRICTEST * 2, abs=0.01)


@pytest.mark.parametrize("size", [10, 100, 3000])
def test_an_outside_ring_has_no_effect_or_raises_a_question(size):
    ring, unnamed = shills(size), planted(users=400, items=300, friends=9, foes=0, camps=2)
    unnamed = dated(shuffled(unnamed))
    edges = pd.DataFrame(
        [(one, ring[at - step]) for at, one in enumerate(ring) for step in (1, 2, 3, 7)], columns=["source", "target"]
    )
    attacked, last = joined(unnamed, edges=edges, ratings=rows(DATA, ring, "new")), fit(unnamed)
    fits = [tg.Recommender(**FIXED).fit(attacked, start=last), fit(replace(attacked, anchors=DATA.anchors))]
    if size == 10:
        fits.append(fit(attacked))
    else:
        with pytest.raises(tg.InputError, match="name anchors"):
            fit(attacked)
    assert [(model.report.protection.budget, round(heard_of(model, ring), 3)) for model in fits] == [(0.5, 1)] * len(
        fits
    )


def test_frames_take_roles_and_a_given_budget_holds_among_few():
    frames = {name: pd.read_csv(f"examples/{name}.csv") for name in ("edges", "ratings")}
    data = tg.Matrices.from_frames(**frames, anchors=["nia", "ann"], vetted="lee", banned=["mal"])
    assert (data.anchors, data.vetted, data.banned) == (("ann", "nia"), ("lee",), ("mal",))
    assert tg.Recommender(budget=0.5).fit(data).report.protection.budget == 0.5
    with pytest.raises(tg.UnknownIdError, match="anne"):
        tg.Matrices.from_frames(**frames, anchors=["anne"])
