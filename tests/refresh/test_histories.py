"""Seeded histories of edits, bans, reverts, hand-written Cypher, new settings, restores and cut rounds."""

import random
import time
from contextlib import suppress
from functools import partial

import pytest

import trustgraph as tg
from tests import oracle as plain
from tests.database import frame
from tests.refresh.replicas import assert_as_a_fresh_read
from trustgraph.inference import methods
from trustgraph.refresh import engines, pipeline
from trustgraph.refresh.pipeline import Request
from trustgraph.store import state
from trustgraph.store.gateway import Gateway

NAMES = list("abcdefghi")
BY_HAND = [
    "MERGE (a:User {id: $a}) MERGE (b:User {id: $b}) CREATE (a)-[:TRUST {weight: $weight}]->(b)",
    "MERGE (a:User {id: $a}) MERGE (b:User {id: $b}) CREATE (a)-[:TRUST]->(b)",
    "MERGE (a:User {id: $a}) MERGE (b:User {id: $b}) CREATE (a)-[:DISTRUST {weight: $weight}]->(b)",
    "MATCH (:User {id: $a})-[r:TRUST|DISTRUST]->(b) WHERE b.id <= $b DELETE r",
    "MATCH (:User {id: $a})-[r:TRUST|DISTRUST]->(b) WHERE b.id <= $b SET r.weight = $weight",
    "MATCH (:User {id: $a})-[r:TRUST_INF]->(b) WHERE b.id <= $b DELETE r",
    "MATCH (:User {id: $a})-[r:TRUST|DISTRUST]->(b) WHERE b.id <= $b SET r.time = datetime('2024-03-01')",
    "MATCH (:User {id: $a})-[r:TRUST|DISTRUST]->(b) WHERE b.id <= $b REMOVE r.time",
    "MATCH (a:User {id: $a}) DETACH DELETE a",
    "MATCH (a:User {id: $a}) WHERE NOT EXISTS { (:User {id: $b}) } SET a.id = $b",
    "MATCH (a:User {id: $a}), (b:User {id: $b}) SET a.id = '?' SET b.id = $a SET a.id = $b",
    "MATCH (a:User {id: $a}) SET a:TrustgraphBanned",
    "MATCH (a:User {id: $a}) REMOVE a:TrustgraphBanned",
    "MATCH (a:User {id: $a}) MERGE (b:Item {id: $b}) MERGE (a)-[r:RATED]->(b) SET r.rating = $weight",
]


class Crash(BaseException):
    pass


class History:
    def __init__(self, seed, database, monkeypatch):
        self.rng, self.database, self.monkeypatch = random.Random(seed), database, monkeypatch
        self.clients = [tg.connect(driver=database.driver) for _ in range(2)]
        self.last_by_hand, self.restore, self.moments = None, None, [time.time()]
        database.write(plain.dated(plain.random_statements(seed, NAMES), seed))

    def client(self):
        return self.clients[self.rng.random() < 0.15]

    def edit(self):
        (a, b), weight, graph = self.rng.sample(NAMES, 2), self.rng.choice([1, 1, 2, 0.5]), self.client()
        edit, time = self.rng.choice([graph.trust, graph.trust, graph.distrust]), self.rng.choice([None, 1e9, 1.002e9])
        edit(a, b, weight * (self.rng.random() < 0.8), time=time)

    def load(self):
        rows = plain.random_statements(self.rng.random(), NAMES)[: self.rng.choice([3, 30])]
        self.client().load(
            frame([(*row, self.rng.choice([1e9, 1.001e9])) for row in [*rows, ("a", "b", 1)]]),
            sync=len(rows) > 3,
            force=len(rows) > 3,
        )

    def forget(self):
        with suppress(tg.UnknownIdError):
            self.client().forget(self.rng.choice(NAMES))

    def ban(self):
        graph = self.client()
        with suppress(tg.UnknownIdError):
            self.rng.choice([graph.ban, graph.unban])(self.rng.choice(NAMES[:4]))

    def revert(self):
        self.moments.append(time.time())
        when = self.rng.choice([{"since": 1.001e9}, {"arrived_since": self.rng.choice(self.moments)}])
        with suppress(tg.UnknownIdError):
            self.client().revert(self.rng.choice(NAMES), **when)

    def back_up_or_restore(self):
        if not self.restore:
            self.edit()
            self.restore = self.database.backup()
            return
        # Unlike a real restore, this one renumbers the nodes. So each client first sees an entry that will be gone.
        self.client().trust("a", "b", self.rng.random())
        for client in self.clients:
            client._runtime.follower.follow()
        self.restore()
        self.restore = None
        self.database.run("MATCH (s:TrustgraphState) SET s.lease_expires = 0")

    def watchers_round(self):
        """It meets news after its first few sources, and leaves the rest."""
        take = pipeline.Backlog.take
        with self.monkeypatch.context() as patch:
            patch.setattr(pipeline.Backlog, "take", lambda *given: (self.edit(), take(*given))[1])
            self.client()._runtime.pipeline.run(Request(scan=self.rng.random() < 0.3, engine="sparse", watching=True))

    def by_hand(self):
        (a, b), weight = self.rng.sample(NAMES, 2), self.rng.choice([1, 3, 0.25])
        query = self.rng.choice(BY_HAND)
        self.last_by_hand = partial(self.database.run, query, a=b, b=a, weight=1)
        self.database.run(query, a=a, b=b, weight=weight)

    def undo_by_hand(self):
        """Takes back a swap, a renaming or a reweighting, which no fingerprint then shows."""
        if self.last_by_hand:
            self.last_by_hand()

    def a_round(self):
        graph, engine = self.client(), self.rng.choice(["sparse", "sparse", "cypher"])
        if self.rng.random() < 0.25:
            method = self.rng.choice(["flow", "flow", "walk", "influence"])
            settings = plain.random_settings(self.rng.random(), method, half_life=self.rng.choice([0, 3, 3000]))
            return partial(graph.infer, engine, **vars(settings))
        return partial(graph.refresh, self.rng.random() < 0.4, engine=engine)

    def round(self):
        self.a_round()()

    def interrupted_round(self):
        """Between two of a round's transactions, the process dies, or somebody edits."""
        transact, left = Gateway.transact, [self.rng.randint(1, 14)]
        event = self.rng.choice([None, None, self.edit, self.by_hand, self.ban])

        def counting(*arguments, **options):
            left[0] -= 1
            if left[0] <= 0 and event is None:
                raise Crash
            if left[0] == 0:
                event()
            return transact(*arguments, **options)

        run = self.a_round()
        with self.monkeypatch.context() as patch, suppress(Crash):
            patch.setattr(Gateway, "transact", counting)
            run()
        self.database.run("MATCH (s:TrustgraphState) SET s.lease_expires = 0")

    def checked_refresh(self):
        graph = self.client()
        self.database.assert_right(graph.refresh(engine=self.rng.choice(["sparse", "sparse", "cypher"])).settings)
        assert_as_a_fresh_read(graph, lists=self.rng.random() < 0.3)
        assert tg.connect(driver=self.database.driver).status().fresh

    def checked_refresh_without_a_scan(self):
        self.checked_refresh()
        for change in (self.edit, self.ban, self.edit):
            change()
            self.database.assert_right(self.client().refresh(scan=False, engine="sparse").settings)

    def step(self):
        weights = {
            self.edit: 5,
            self.load: 1,
            self.forget: 0.5,
            self.ban: 3,
            self.by_hand: 6,
            self.undo_by_hand: 2,
            self.revert: 1.5,
            self.back_up_or_restore: 1,
            self.watchers_round: 5,
            self.round: 4,
            self.interrupted_round: 4,
            self.checked_refresh: 3,
            self.checked_refresh_without_a_scan: 0.5,
        }
        self.rng.choices(list(weights), list(weights.values()))[0]()


@pytest.mark.parametrize(("seed", "trigger"), [(0, True), (1, True), (2, True), (3, False), (4, False)])
def test_every_completed_refresh_leaves_the_oracles_edges(seed, trigger, database, monkeypatch, thorough, request):
    if not trigger:
        request.getfixturevalue("without_trigger")
    # A log so short that it is trimmed all the time, and the quieter client often falls off its end.
    monkeypatch.setattr(state, "MOST_ENTRIES", 30)
    monkeypatch.setattr(state, "KEPT_ENTRIES", 20)
    monkeypatch.setattr(pipeline, "SOURCES_AT_ONCE", 2)
    # Batches of a few sources, one at a time, so that a round can be cut between them and a seed replays.
    monkeypatch.setattr(engines, "batches", lambda sources, *_: methods.batches(sources, 1, 4))
    monkeypatch.setattr(engines, "_SESSIONS", 1)
    monkeypatch.setattr(pipeline, "BATCH_USERS", 5)
    history = History(seed, database, monkeypatch)
    for _ in range(600 if thorough else 60):
        history.step()
    history.checked_refresh()
