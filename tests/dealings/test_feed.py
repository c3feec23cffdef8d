"""Replaying the feed gives the stored verdicts, or else the reader is told to start again."""

import threading
import time

import pytest

import trustgraph as tg
from trustgraph.store import feed


def stored(database):
    return dict(
        database.run("MATCH (u:User) WHERE u.trustgraph_verdict <> 'unknown' RETURN u.id, u.trustgraph_verdict")
    )


class Reader:
    def __init__(self, graph):
        self.graph, self.verdicts, self.after, self.restarts = graph, {}, 0, 0

    def catch_up(self):
        try:
            rows = self.graph.feed(self.after)
        except tg.FeedGapError:
            rows, self.verdicts, self.restarts = self.graph.feed(everyone=True), {}, self.restarts + 1
        for row in rows.itertuples():
            assert row.before == self.verdicts.get(row.user, "unknown") != row.after
            self.verdicts[row.user], self.after = row.after, row.number
        return {user: word for user, word in self.verdicts.items() if word != "unknown"}


def test_each_turn_is_one_row_through_bans_and_two_writers(example, database):
    reader = Reader(example)
    assert list(example.feed().columns) == ["number", "at", "user", "before", "after"]
    assert reader.catch_up() == stored(database) and example.feed(reader.after).empty
    with tg.connect(driver=database.driver) as other:
        for writer, change in ((example, example.ban), (other, example.unban), (example, example.ban)):
            change(["bo", "nobody"])
            writer.refresh()
            assert reader.catch_up() == stored(database)
        example.unban(["bo", "nobody"])
        example.ban("bo")
        last = reader.after
        for writer in (other, example):
            writer.refresh()
        assert example.feed(last)[["user", "after"]].to_numpy().tolist() == [["nobody", "unknown"]]
    assert reader.restarts == 0 and example.feed()["number"].is_monotonic_increasing


def test_a_writer_with_an_older_view_turns_nothing_back(example, database):
    older = example._runtime.follower.current()
    with tg.connect(driver=database.driver) as other:
        other.ban("bo")
        other.refresh()
    last = example.feed()["number"].max()
    example._runtime.publisher._update(older, 0, 10)
    assert example.feed(last).empty and stored(database)["bo"] == "avoid"


def test_the_feed_is_bounded_and_whoever_is_behind_gets_everyone(example, database, monkeypatch):
    monkeypatch.setattr(feed, "MOST_ROWS", 4)
    behind, close = Reader(example), Reader(example)
    behind.catch_up()
    for change in (example.ban, example.unban) * 3:
        close.catch_up()
        change("nobody")
        example.refresh()
    assert database.run("MATCH (turn:TrustgraphTurn) RETURN count(turn)") == [(4,)]
    assert behind.catch_up() == close.catch_up() == Reader(example).catch_up() == stored(database)
    assert (behind.restarts, close.restarts) == (1, 0)


@pytest.mark.parametrize("by_hand", ["SET u.id = 'rex'", "DETACH DELETE u", "SET u.trustgraph_verdict = 'trust'"])
def test_after_a_change_that_no_row_could_tell_readers_start_again(example, database, by_hand):
    reader = Reader(example)
    reader.catch_up()
    database.run(f"MATCH (u:User {{id: 'mal'}}) {by_hand}")
    with tg.connect(driver=database.driver) as other:
        other.refresh()
    assert reader.catch_up() == Reader(example).catch_up() == stored(database) and reader.restarts == 1
    assert "mal" in stored(database) or "mal" not in str(database.run("MATCH (t:TrustgraphTurn) RETURN t.user"))


def test_a_restored_database_never_gives_a_number_again(example, database):
    reader, restore = Reader(example), database.backup()
    example.ban("bo")
    example.refresh()
    reader.catch_up()
    restore()
    with tg.connect(driver=database.driver) as other:
        other.ban(["ann", "cy", "di", "nia"])
        other.refresh()
        reader.graph = other
        assert reader.catch_up() == stored(database) and reader.restarts == 1


def test_forget_drops_a_users_rows_and_readers_go_on(example, database):
    example.ban("sock")
    example.refresh()
    at_their_row = example.feed().query("user == 'sock'")["number"].max()
    example.forget("sock")
    example.ban("bo")
    example.refresh()
    assert "sock" not in str(database.everything()) and "bo" in set(example.feed(at_their_row)["user"])
    assert Reader(example).catch_up() == stored(database) and example.feed()["at"].notna().all()


def test_a_reader_can_wait_for_news(example):
    last = example.feed()["number"].max()
    assert example.feed(last, wait=0.1).empty
    writer = threading.Thread(target=lambda: (time.sleep(0.3), example.ban("nobody"), example.refresh()))
    writer.start()
    assert example.feed(last, wait=60)["user"].tolist() == ["nobody"]
    writer.join()
    with pytest.raises(tg.InputError):
        example.feed(-1)
