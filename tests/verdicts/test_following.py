"""Verdicts that follow changes, beside a full pass."""

import math
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from tests.database import frame
from tests.verdicts.worlds import START, market
from trustgraph.core.remarks import Signature
from trustgraph.inference.graph import SIGNS
from trustgraph.moderation import previews
from trustgraph.moderation.actions import Action
from trustgraph.moderation.reverting import Cutoff
from trustgraph.replica.follower import Follower
from trustgraph.verdicts.admission import LEAST_STANDING
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.reach import ruled_unlike
from trustgraph.views import view as views

USERS, DAY = 300, 86400
END = START + 140 * DAY


@pytest.fixture(autouse=True)
def on_small_graphs_too(monkeypatch):
    for name, value in {"LEAST_FOLLOWED": 0, "MOST_AT_ONCE": math.inf, "MOST_IN_ALL": math.inf}.items():
        monkeypatch.setattr(views, name, value)


def loaded_market(graph, seed, dated=True, statements=2400):
    """Light trust in the last two thirds leaves many of them to borrow a voice."""
    rows = market(seed, USERS, statements, dated)
    graph.load(frame([(a, b, w / 30 if b >= "u100" and w > 0 else w, *time) for a, b, w, *time in rows]))
    return [f"u{number:03}" for number in range(USERS)]


def edit_at_random(graph, database, rng, users, anchors, dated):
    """Times stay in the past, so that the present stays."""
    source, target = rng.sample(users, 2)
    ordinary, kind = rng.choice([user for user in users if user not in anchors]), rng.random()
    time = {"time": rng.uniform(START - 400 * DAY, END - 30 * DAY) if dated else None}
    if kind < 0.04:
        graph.ban(ordinary)
    elif kind < 0.1:
        rng.choice([graph.vet, graph.unvet])(ordinary)
    elif kind < 0.14:
        graph.clear(rng.choice(users[:30]), reason="a feud")
    elif kind < 0.22 and source not in anchors:
        users.remove(source)
        leaving = "DETACH DELETE user" if kind < 0.18 else "SET user.id = $new"
        users += [new := f"{rng.choice('az')} was {source}"] * (kind >= 0.18)
        database.run(f"MATCH (user:User {{id: $id}}) {leaving}", id=source, new=new)
    elif kind < 0.35:
        database.run(
            "MATCH (:User {id: $id})-[r:TRUST|DISTRUST]-(other) WITH r ORDER BY other.id LIMIT 3 DELETE r", id=source
        )
    else:
        flood = rng.sample(users, 12) if kind < 0.45 else []
        if kind > 0.95:
            target = rng.choice([f"a new {len(users)}", f"u{rng.randrange(USERS):03}", f"z new {len(users)}"])
            users += [target] * (target not in users)
        for one in sorted({target, *flood} - {source}):
            sign = "DISTRUST" if flood or rng.random() < 0.4 else "TRUST"
            database.run(
                "MERGE (a:User {id: $a}) MERGE (b:User {id: $b}) "
                f"MERGE (a)-[r:{sign}]->(b) SET r.weight = $weight, r.time = $time, r.verified = $verified",
                a=source,
                b=one,
                weight=rng.choice([0.05, 1, 3]),
                verified=rng.random() < 0.2,
                **time,
            )


def is_as_a_full_pass(view):
    """False if a user on the very edge of being an introducer is on its other side, which the tolerance allows."""
    state = views.state_of(view.now.replica, view.now.store)
    whole, places = state.judge, view.users.index.find(state.users.ids)
    assert sorted(view.users.index) == list(state.users) and view.users.count == len(state.users)
    for followed, passed in zip(view.following.rounds, whole.community.rounds, strict=True):
        np.testing.assert_allclose(followed.standing[places], passed.standing, rtol=0.02, atol=1e-6)
        on_the_edge = (followed.standing[places] >= LEAST_STANDING) != (passed.standing >= LEAST_STANDING)
        if (followed.introducers.members[places] != passed.introducers.members)[on_the_edge].any():
            return False
    for name, wanted in whole.witnesses.by_user.items():
        found = view.judge.witnesses.by_user[name][places]
        np.testing.assert_allclose(found, wanted, rtol=0.02, atol=0.005 * (name != "standing") + 1e-6, err_msg=name)
    viewers = np.flatnonzero(whole.speaks)[::25].repeat(len(places))
    targets = np.resize(np.arange(len(places)), len(viewers))
    for sources in (None, viewers):
        found, wanted = (
            view.judge.rule(places[targets], None if sources is None else places[sources]),
            whole.rule(targets, sources),
        )
        for name, amounts in wanted.hearing.amounts.items():
            np.testing.assert_allclose(found.hearing.amounts[name], amounts, rtol=0.02, atol=0.01, err_msg=name)
        np.testing.assert_allclose(found.chance, wanted.chance, atol=0.01)
        assert (found.verdict != wanted.verdict).mean() < 0.005
    return True


@pytest.mark.parametrize(("seed", "dated"), [(0, True), (1, False)])
def test_after_a_random_history_verdicts_are_those_of_a_full_pass(graph, database, thorough, seed, dated):
    users, rng = loaded_market(graph, seed, dated), random.Random(seed)
    anchors = graph.calibrate(users[30:42]).anchors
    view, followed, audits = graph._runtime.view(), 0, []
    assert view.judge.witnesses.round.voices.lenders.nnz > 100
    for step in range(600 if thorough else 60):
        edit_at_random(graph, database, rng, users, anchors, dated)
        earlier, view = view, graph._runtime.view()
        followed += view.snapshot is earlier.snapshot
        if view.snapshot is earlier.snapshot and step:
            # Whoever isn't named as reached is ruled on just as before.
            others = np.setdiff1d(
                np.arange(len(earlier.users)), ruled_unlike(view.judge, earlier.judge, len(view.users))
            )
            was, stays = (some.judge.rule(others).hearing.amounts for some in (earlier, view))
            for name in was:
                np.testing.assert_allclose(stays[name], was[name], atol=1e-7, err_msg=name)
        if step % 5 == 4:
            replica, scanned = view.now.replica, Follower(view.now.store.gateway).scan().replica
            assert replica.users.index == scanned.users.index
            assert not any((replica.whole.weights[sign] != scanned.whole.weights[sign]).nnz for sign in SIGNS)
            audits.append(is_as_a_full_pass(view))
    assert followed > 0.85 * step and np.mean(audits) > 0.5


def test_a_ring_falls_with_the_trust_that_held_it_up_and_rises_with_it_again(graph):
    users, ring = loaded_market(graph, 2, dated=False), [f"fake{number}" for number in range(8)]
    graph.load(frame([(a, b, 1) for a in ring for b in ring if a != b]))
    graph.calibrate(users[30:42])
    first = graph._runtime.view()

    def ring_is(name):
        view = graph._runtime.view()
        assert view.snapshot is first.snapshot
        return view.judge.witnesses.by_user[name][view.users.index.find(ring)]

    for weight in (1, 0, 1, 0):
        graph.load(frame([(anchor, fake, weight) for anchor in users[30:32] for fake in ring[:2]]))
        assert ring_is("established").tolist() == [bool(weight)] * len(ring)
        assert ((ring_is("standing") > 1e-6) == bool(weight)).all()


def test_fakes_share_their_lenders_budgets_at_once_and_fall_silent_with_their_ban(graph):
    sizes = {"a": 10, "l": 2, "f": 20, "v": 40}
    anchors, lenders, fakes, victims = ([f"{kind}{n:02}" for n in range(size)] for kind, size in sizes.items())
    rows = [(a, b, 1, 1.7e9) for a in anchors for b in anchors + lenders + victims if a != b]
    rows += [(a, b, 1 if b == "a05" else 1e-3, 1.7e9) for a in lenders for b in [*fakes, "a05"]]
    graph.load(frame(rows))
    graph.calibrate(anchors)
    first = graph._runtime.view()

    def against():
        view = graph._runtime.view()
        assert view.snapshot is first.snapshot
        return sum(answer.objectors.say for answer in view.answers([None] * 40, victims))

    for number, fake in enumerate(fakes):
        graph.load(frame([(fake, victim, -1, 1.7e9) for victim in victims[2 * number : 2 * number + 2]]))
        spent = against()
    assert spent == pytest.approx(10)
    graph.ban(lenders)
    assert against() == 0


@pytest.mark.parametrize("name", ["ban", "vet", "clear", "revert", "forget"])
def test_a_preview_is_what_its_action_then_does(graph, name):
    users = loaded_market(graph, 3)
    graph.calibrate(users[30:42])
    graph.load(frame([(user, victim, -3, END - DAY) for user in ("u050", "fake") for victim in users[200:208]]))
    users.insert(0, "fake")
    asked, turned = [(None, user) for user in users], 0
    for user in {"clear": users[1:4], "vet": ["fake"]}.get(name, users[51:54]):
        before, view = graph.assess(asked)["verdict"], graph._runtime.view()
        more = {"since": START} if name == "revert" else {}
        found = previews.preview(
            graph._store(), view, Action(name, [user], Signature(), Cutoff(START) if more else None)
        ).verdicts
        getattr(graph, name)(user, reason="a test", **more)
        after = graph.assess(asked)["verdict"]
        wanted = pd.DataFrame({"user": users, "before": before, "after": after})[before != after]
        wanted = wanted if name in ("clear", "revert") else wanted[wanted["user"] != user]
        assert sorted(found.to_numpy().tolist()) == wanted.to_numpy().tolist()
        assert name == "forget" or graph._runtime.view().snapshot is view.snapshot
        turned += len(found)
    assert turned


def test_stored_verdicts_follow_with_no_full_pass_and_pass_the_audit(graph, database, monkeypatch):
    users, rng = loaded_market(graph, 4), random.Random(4)
    anchors = graph.calibrate(users[30:42]).anchors
    graph.infer(top_k=2, max_hops=2)
    with monkeypatch.context() as patch:
        patch.setattr(Judge, "__init__", None)
        for _ in range(15):
            edit_at_random(graph, database, rng, users, anchors, dated=True)
            graph.refresh()
        answers = graph.assess([(None, user) for user in users])
    stored = dict(database.run("MATCH (u:User) RETURN u.id, u.trustgraph_verdict"))
    assert [stored[user] or "unknown" for user in users] == answers["verdict"].tolist()
    assert graph.verify().ok


def test_what_moves_everyone_takes_a_full_pass(graph):
    users = loaded_market(graph, 5)
    graph.calibrate(users[30:42])
    graph.ban("u100")

    def lately():
        graph.load(frame([(anchor, "u200", 1, END + 9 * DAY) for anchor in users[31:42]]))

    for change in (lambda: graph.unban("u100"), lambda: graph.ban(users[30]), lately):
        view = graph._runtime.view()
        change()
        assert view.after(graph._runtime.follower.current()) is None
        assert is_as_a_full_pass(graph._runtime.view())


def test_calls_that_gather_during_a_pass_share_it(graph, monkeypatch):
    users, runtime = loaded_market(graph, 5), graph._runtime
    graph.calibrate(users[30:42])
    graph.ban("u100")
    runtime.view()
    graph.unban("u100")
    moments = [
        (graph.trust(user, f"new to {user}", time=START), runtime.follower.current())[1] for user in users[50:56]
    ]
    started, passes, make = threading.Event(), [], Judge.__init__

    def slowly(*given):
        passes.append(started.set())
        time.sleep(0.5)
        make(*given)

    monkeypatch.setattr(Judge, "__init__", slowly)
    with ThreadPoolExecutor(len(moments)) as pool:
        asked = [pool.submit(runtime.views.at, moments[0])]
        started.wait()
        asked += [pool.submit(runtime.views.at, now) for now in moments[1:]]
    assert len(passes) == 1
    assert all(one.result().now.replica.serial >= now.replica.serial for one, now in zip(asked, moments, strict=True))
    assert is_as_a_full_pass(runtime.views.latest)
