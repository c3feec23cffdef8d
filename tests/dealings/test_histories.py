"""Random histories of dealings, strikes, reverts, replays and `forget`, beside a plain model."""

import random
import time
from collections import Counter, defaultdict

import pandas as pd
import pytest

import trustgraph as tg
from trustgraph.compute.sparse import row_of_cells

USERS, REFS, START = list("abcdef"), [None, "1", "2"], 1_600_000_000
COLUMNS = ["source", "target", "weight", "time", "ref", "reason", "verified"]


class Plain:
    """Each dealing is the last of its rows that hasn't been reverted. Times only grow, so every replay is idle."""

    def __init__(self):
        self.rows, self.reverted, self.strikes, self.users = [], {}, {}, set()

    def standing(self, at=float("inf")):
        latest = {(row[0], row[1], row[4]): row for row in self.rows if row not in self.reverted and row[3] <= at}
        return sorted((row for row in latest.values() if row[2]), key=str)

    def struck(self):
        return set().union(*self.strikes.values())

    def objectors(self, account):
        return {row[:2] for row in self.standing() if row[1] == account and row[2] < 0}

    def forget(self, user):
        self.rows, self.users = [row for row in self.rows if user not in row[:2]], self.users - {user}
        self.strikes = {entry: {pair for pair in pairs if user not in pair} for entry, pairs in self.strikes.items()}


def send(graph, row, as_file):
    source, target, weight, when, ref, reason, verified = row
    if as_file:
        return graph.load(pd.DataFrame([row], columns=COLUMNS))
    if not weight:
        return graph.retract(source, target, time=when, ref=ref)
    say = graph.trust if weight > 0 else graph.distrust
    return say(source, target, abs(weight), time=when, ref=ref, reason=reason, verified=verified)


def stored(database):
    rows = database.run(
        "MATCH (a:User)-[r:TRUST|DISTRUST]->(b) RETURN a.id, b.id, toInteger(CASE type(r) WHEN 'TRUST' THEN r.weight "
        "ELSE -r.weight END), r.time.epochSeconds, r.ref, r.reason, coalesce(r.verified, false)"
    )
    return sorted(rows, key=str)


def added_up(rows):
    sums, times = Counter(), defaultdict(int)
    for source, target, weight, when, *_ in rows:
        key = source, target, "trust" if weight > 0 else "distrust"
        sums[key], times[key] = sums[key] + abs(weight), max(times[key], when)
    return {key: (sums[key], times[key], any(row[6] for row in rows if row[:2] == key[:2])) for key in sums}


def held_by(snapshot):
    graph, ids, found = snapshot.state.graph, snapshot.users.ids, {}
    for sign in ("trust", "distrust"):
        side = getattr(graph, sign)
        columns = ids[row_of_cells(side)], ids[side.indices], side.data, graph.times_of(sign)
        for source, target, *values in zip(*columns, graph.marked("verified", sign), strict=True):
            found[source, target, sign] = tuple(values)
    return found


def step(graph, plain, rng, when, sent):
    what, (one, other) = rng.random(), rng.sample(sorted(plain.users), 2)
    if what < 0.55:
        weight = rng.choice([-3, -1, 0, 1, 1, 2, 2])
        evidence = (rng.choice([None, "late", "=1+1\n"]), rng.random() < 0.4) if weight else (None, False)
        one, other = rng.choice(sent)[:2] if sent and rng.random() < 0.5 else (one, other)
        if {one, other} <= plain.users:
            sent.append(row := (one, other, weight, when, rng.choice(REFS), *evidence))
            send(graph, row, rng.random() < 0.3)
            plain.rows.append(row)
    elif what < 0.7 and sent:
        again = send(graph, rng.choice(sent), False).statements
        assert again.added + again.replaced + again.removed == 0
    elif what < 0.78 and (objections := sorted(plain.objectors(one))):
        pairs = {rng.choice(objections)} if what < 0.74 else set(objections)
        is_news, before = bool(pairs - plain.struck()), graph.standing().set_index("user")["verdict"]
        act = (
            (lambda **more: graph.strike(*min(pairs), **more))
            if what < 0.74
            else lambda **more: graph.clear(one, **more)
        )
        foreseen, done = act(dry_run=True), act()
        assert bool(done.entry) == is_news and foreseen.objectors == done.objectors
        assert_foreseen(graph, before, foreseen)
        if is_news:
            plain.strikes[done.entry] = pairs
    elif what < 0.84 and (entries := [entry for entry, pairs in plain.strikes.items() if pairs]):
        before, entry = graph.standing().set_index("user")["verdict"], rng.choice(entries)
        foreseen = graph.undo(entry, dry_run=True)
        graph.undo(entry)
        assert_foreseen(graph, before, foreseen)
        del plain.strikes[entry]
    elif what < 0.92:
        since, was = when - 100 * rng.randrange(1, 25), plain.standing()
        undone = [row for row in plain.rows if row[0] == one and row[3] >= since and row not in plain.reverted]
        plain.reverted |= dict.fromkeys(undone)
        changed = {(row[1], row[4]) for row in set(was) ^ set(plain.standing())}
        for row in undone:  # A revert that changes nothing of a dealing leaves its history alone.
            if (row[1], row[4]) not in changed:
                del plain.reverted[row]
        table = graph.revert(one, since=since).statements
        assert set(zip(table["target"], table["ref"], strict=True)) == changed
    elif what > 0.985 and len(plain.users) > 4 and one not in USERS[:2]:
        graph.forget(one)
        plain.forget(one)


def assert_foreseen(graph, before, preview):
    after = graph.standing().set_index("user")["verdict"]
    turned = {(user, before[user], word) for user, word in after.items() if word != before[user]}
    assert set(map(tuple, preview.verdicts.to_numpy())) == turned


@pytest.mark.parametrize(
    ("seed", "engine", "method"), [(0, "sparse", "flow"), (1, "cypher", "flow"), (2, "sparse", "walk")]
)
def test_a_random_history_equals_the_plain_model(graph, database, thorough, seed, engine, method):
    rng, plain, sent, told, after = random.Random(seed), Plain(), [], {}, 0
    plain.users = set(USERS)
    plain.rows = [(a, b, 1, START, None, None, False) for a, b in zip(USERS, USERS[1:] + USERS[:1], strict=True)]
    graph.load(pd.DataFrame(plain.rows, columns=COLUMNS))
    graph.calibrate(USERS[:2])
    settings = graph.infer(engine, method=method).settings
    for number in range(1, 600 if thorough else 120):
        step(graph, plain, rng, START + 100 * number, sent)
        assert stored(database) == plain.standing()
        assert held_by(graph.snapshot()) == added_up(plain.standing())
        if number % 12 == 0:
            assert set(database.run("MATCH (a)-[:TRUSTGRAPH_STRUCK]->(b) RETURN a.id, b.id")) == plain.struck()
            graph.refresh(engine=engine)
            database.assert_right(settings)
            news = graph.feed(after)
            told, after = told | dict(zip(news["user"], news["after"], strict=True)), max([after, *news["number"]])
            verdicts = dict(database.run("MATCH (u:User) RETURN u.id, coalesce(u.trustgraph_verdict, 'unknown')"))
            assert {user: told.get(user, "unknown") for user in plain.users} == verdicts
    graph.refresh()
    with tg.connect(driver=database.driver) as other:
        assert other.standing().equals(graph.standing()) and other.verify().ok
        for moment in range(START + 50, START + 12_000, 700):
            assert held_by(other.snapshot(moment)) == held_by(graph.snapshot(moment))
        assert held_by(other.snapshot(time.time())) == added_up(plain.standing())


def test_the_past_has_each_dealing_as_it_stood(graph):
    rng, plain = random.Random(3), Plain()
    for number in range(60):
        weight = rng.choice([-3, -1, 0, 1, 2]) if number > 3 else 1
        row = "a", rng.choice("bc"), weight, START + 100 * number, rng.choice([*REFS, "3"]), None, rng.random() < 0.2
        send(graph, row, False)
        plain.rows.append(row)
    for moment in range(START, START + 6100, 100):
        assert held_by(graph.snapshot(moment)) == added_up(plain.standing(moment))


@pytest.mark.parametrize("ref", [None, "new"])
@pytest.mark.parametrize("weight", [-2, 0, 5])
@pytest.mark.parametrize("refs", [[None], ["1"], [None, "1"], ["1", "2"]], ids=str)
def test_what_if_does_to_a_pairs_dealings_what_the_edit_does(graph, refs, weight, ref):
    for at, own in enumerate(refs):
        graph.trust("a", "b", at + 1, time=START + at, ref=own, verified=own is None)
    rows = pd.DataFrame([("a", "b", weight, START + 9, ref)], columns=COLUMNS[:5])
    foreseen = graph.snapshot().edited(statements=rows)
    graph.load(rows)
    assert held_by(foreseen) == held_by(graph.snapshot())
