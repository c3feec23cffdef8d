"""Batches of edits that are sent again and again, at once, and with `forget` between them."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.database import frame
from trustgraph.changes import kinds
from trustgraph.core.remarks import Signature
from trustgraph.editing import edits
from trustgraph.store import gateway

THEN = 1_750_000_000.0
USERS = ["a", "b", "c"]


def as_edit(kind, source, target, value, when):
    if kind == "statement":
        return kinds.statement(source, target, abs(value), -1 if value < 0 else 1, when, None)
    if kind == "rating":
        return kinds.no_rating(source, target, when) if value is None else kinds.rating(source, target, value, when)
    if kind == "event":
        return kinds.event(source, target, when)
    return kinds.role("ban" if value else "unban", source, Signature(), when)


def send(graph, *batch):
    return edits.write_edits(graph._store(), [as_edit(*row) for row in batch])[0]


def said(*weights, when=THEN, source="a", target="b"):
    return [("statement", source, target, weight, when) for weight in weights]


def stored(database):
    found = {("statement", source, target): weight for source, target, weight in database.statements()}
    found |= {("rating", u, i): r for u, i, r in database.run("MATCH (u)-[r:RATED]->(i) RETURN u.id, i.id, r.rating")}
    found |= {("event", u, i): 1 for u, i in database.run("MATCH (u)-[:INTERACTED]->(i) RETURN u.id, i.id")}
    found |= {("ban", user, ""): True for (user,) in database.run("MATCH (u:TrustgraphBanned) RETURN u.id")}
    return found, {user for (user,) in database.run("MATCH (u:User) RETURN u.id")}


@pytest.mark.parametrize("weights", [(0, -1), (-1, 0, -1), (1, -1), (-1, 1, 0, 1, -1), (-1, -1, 0)], ids=str)
@pytest.mark.parametrize("before", [1, -1, None])
def test_of_a_batchs_edits_with_one_time_the_last_stands_however_often_it_is_sent(graph, database, weights, before):
    if before:
        send(graph, *said(before))
    send(graph, *said(*weights))
    assert database.statements() == [("a", "b", weights[-1])] * abs(weights[-1])
    everything = database.everything()
    for again in (weights, weights, *([weight] for weight in weights)):
        assert set(send(graph, *said(*again))) <= {"older", "unchanged"}
    assert database.everything() == everything


def test_a_rating_or_a_ban_that_has_been_replaced_does_not_come_back(graph, database):
    ahead = time.time() + 120
    first = [("rating", "a", "film", 0, THEN), ("ban", "a", "", True, ahead)]
    assert send(graph, *first) == ["added", "added"]
    assert send(graph, *first) == ["unchanged", "unchanged"]
    graph.rate("a", "film", 5, time=THEN)
    graph.unban("a")
    assert send(graph, *first, ("ban", "a", "", True, THEN)) == ["older"] * 3
    assert stored(database) == ({("rating", "a", "film"): 5}, {"a"})


def test_an_edit_with_a_time_yields_to_one_with_none_before_it_in_its_batch(graph, database):
    batch = [*said(-1, when=None), *said(1, when=time.time() + 120)]
    assert [send(graph, *batch)[1] for _ in range(2)] == ["older", "older"]
    assert database.statements() == [("a", "b", -1)]


@pytest.mark.parametrize("lead", [-1000, 120], ids=["past", "fast clock"])
def test_no_replay_brings_a_forgotten_user_back_and_a_new_edit_brings_the_ban(graph, database, lead):
    when = time.time() + lead
    batch = [
        *said(1, when=when, source="u", target="u"),
        *said(1, when=when + 1, source="u"),
        *said(2, when=when + 2, source="u"),
        *said(-1, when=when + 3, target="u"),
        *said(0, when=when + 4, target="u"),
        ("rating", "u", "film", 3, when + 5),
        ("rating", "u", "film", 4, when + 6),
        ("event", "u", "film", 1, when + 7),
        ("event", "u", "film", 1, when + 8),
        ("ban", "u", "", True, when + 9),
        ("ban", "u", "", True, None),
    ]
    send(graph, *batch)
    graph.forget("u")
    assert send(graph, *batch) == ["forgotten"] * (len(batch) - 1) + ["unchanged"]
    assert graph.load(frame([("u", "b", 2, when + 2)])).statements.forgotten == 1
    assert stored(database) == ({}, {"a", "b"})

    assert send(graph, *said(1, when=time.time(), source="u", target="u")) == [""]
    assert send(graph, *batch[:-1]) == ["forgotten"] * (len(batch) - 1)
    assert stored(database) == ({("ban", "u", ""): True}, {"a", "b", "u"})


class Model:
    """The manual's rules, one edit at a time. Edits that it has seen, it knows by heart."""

    def __init__(self):
        self.users, self.latest, self.seen, self.forgotten, self.banned_when_gone = set(), {}, {}, {}, set()

    def named(self, kind, source, target):
        return {source, target} if kind == "statement" else {source}

    def refuses(self, kind, source, target, value, when):
        return any(when <= self.forgotten.get(user, 0) for user in self.named(kind, source, target))

    def send(self, batch):
        batch = [row for row in batch if not self.refuses(*row)]
        for kind, source, target, value, _ in batch:
            if kind != "ban" and value is not None and (value or kind == "rating"):
                for user in self.named(kind, source, target) - self.users:
                    self.users.add(user)
                    if user in self.banned_when_gone:
                        self.latest["ban", user, ""] = True, 0
        changed = set()
        for kind, source, target, value, when in batch:
            subject, value = (kind, source, target), None if kind == "statement" and not value else value
            stands, since = self.latest.get(subject, (None, 0))
            is_replay = (value, when) in self.seen.get(subject, ()) and subject not in changed
            if source == target or not self.named(*subject) <= self.users or when < since or is_replay:
                continue
            if (kind == "event" and stands) or (stands, since) == (value, when):
                continue
            if not (stands is value is None) and not (kind == "ban" and bool(stands) == value):
                changed.add(subject)
            self.latest[subject] = value, when
            self.seen.setdefault(subject, set()).add((value, when))

    def forget(self, user):
        self.users.remove(user)
        self.forgotten[user] = time.time()
        self.banned_when_gone.discard(user)
        if self.latest.get(("ban", user, ""), [False])[0]:
            self.banned_when_gone.add(user)
        for table in (self.latest, self.seen):
            for subject in [subject for subject in table if user in self.named(*subject)]:
                del table[subject]

    def stored(self):
        standing = {subject: value for subject, (value, _) in self.latest.items()}
        return {subject: v for subject, v in standing.items() if v is not None and v is not False}, self.users


users, days = st.sampled_from(USERS), st.integers(0, 2)
statements = st.tuples(st.just("statement"), st.sampled_from("ab"), users, st.sampled_from([0, 0, 1, -1]), days)
others = (
    st.tuples(st.just("rating"), st.just("a"), st.just("film"), st.sampled_from([None, 0, 5]), days)
    | st.tuples(st.just("event"), users, st.just("film"), st.just(1), days)
    | st.tuples(st.just("ban"), st.sampled_from("ab"), st.just(""), st.booleans(), days)
)
batches = st.lists(statements | others, min_size=1, max_size=7)


def test_random_batches_sent_again_and_again_end_as_a_plain_model_says(graph, database, thorough):
    @settings(
        max_examples=400 if thorough else 20,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(st.tuples(batches, st.none() | users, st.randoms()), min_size=2, max_size=4))
    def check(steps):
        database.empty()
        graph.rate("somebody else", "film", 1)
        database.run("MATCH (u:User) DETACH DELETE u")
        model, sent, start = Model(), [], THEN
        for rows, forgotten, rng in steps:
            # A ban needs its user, whom a statement about oneself makes.
            rows = [*(("statement", row[1], row[1], 1, row[4]) for row in rows if row[0] == "ban"), *rows]
            sent.append([(*row[:4], round(start + row[4] / 1000, 3)) for row in rows])
            for batch in (sent[-1], rng.choice(sent)):
                send(graph, *batch)
                model.send(batch)
                assert stored(database) == model.stored()
                everything = database.everything()
                send(graph, *batch)
                assert database.everything() == everything
            if forgotten in model.users:
                graph.forget(forgotten)
                model.forget(forgotten)
                time.sleep(0.01)
                start = time.time() - 0.005 if rng.random() < 0.7 else start

    check()


@pytest.mark.parametrize("their_index", [True, False])
def test_mixed_batches_at_once_never_deadlock(graph, database, monkeypatch, their_index):
    database.drop_schema()
    if their_index:
        database.run("CREATE INDEX theirs FOR (item:Item) ON (item.id)")
        database.run("CALL db.awaitIndexes()")
    graph.trust("somebody", "else")
    monkeypatch.setattr(gateway, "RETRY_SECONDS", 0)

    def send_some(seed):
        rng, names = random.Random(seed), [f"u{number}" for number in range(30)]
        for _ in range(3):
            batch = [("statement", *rng.sample(names, 2), rng.choice([1, -1]), None) for _ in range(20)]
            batch += [(kind, rng.choice(names), f"i{rng.randrange(9)}", 1, None) for kind in ["rating", "event"] * 10]
            batch += [("ban", batch[0][1], "", False, None)]
            rng.shuffle(batch)
            assert len(send(graph, *batch)) == 41

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(send_some, range(8)))
    database.run("DROP INDEX theirs IF EXISTS")
    pairs = [(source, target) for source, target, _ in database.statements()]
    assert len(pairs) == len(set(pairs)) > 300
