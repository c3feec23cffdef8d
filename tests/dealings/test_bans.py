"""Bans that end by themselves, come before their account, get a second reason, or outlast `forget`."""

import time

import pytest

import trustgraph as tg
from tests.editing.test_replays import send
from tests.running_service import until
from trustgraph.store.carrying_over import carry_over, read_decisions


def ban_of(graph, user):
    own = graph.data_of(user)
    return own.banned, own.banned_until and own.banned_until.year


def reasons(graph, user):
    return (
        graph.history(user).query("what == 'ban' or what == 'unban'")[["what", "reason", "state"]].to_numpy().tolist()
    )


@pytest.mark.parametrize("engine", ["sparse", "cypher"])
def test_a_ban_ends_with_no_write_for_every_reader(example, database, engine):
    edges, fans = database.inferred(), example.query("most_trusted", {"limit": 0})
    example.ban("bo", until=time.time() + 3600, reason="a day off")
    settings = example.refresh(engine=engine).settings
    database.assert_right(settings)
    assert example.snapshot().banned == ("bo",) and not example.query("most_trusted", {"limit": 0}).equals(fans)
    example.unban("bo")
    example.ban("bo", until=(end := time.time() + 2))
    example.refresh(engine=engine)
    everything = database.everything()
    until(lambda: time.time() > end and not example.snapshot().banned, 20)
    with tg.connect(driver=database.driver) as other:
        assert other.snapshot().banned == other.matrices().banned == () and other.status().banned == 0
        assert other.snapshot(end - 0.5).banned == ("bo",) and other.explain("ann", "di").status != "banned"
    assert "bo" in set(example.query("most_trusted", {"limit": 0})["user"]) and database.everything() == everything
    example.refresh(engine=engine)
    assert database.inferred().keys() == edges.keys() and not database.run("MATCH (u:TrustgraphBanned) RETURN u")
    assert reasons(example, "bo")[-1] == ["unban", "The ban ran out.", None]
    assert example.feed().query("user == 'bo'")["before"].iloc[-1] == "avoid" and example.snapshot(end - 0.5).banned


def test_a_second_ban_adds_its_reason_never_shortens_and_is_undone_by_itself(example):
    example.ban("mal", until="2090-01-01", reason="spam")
    assert example.ban("mal", until="2080-01-01", reason="fraud").users == ["mal"]
    for again in ("spam", "fraud", None):
        assert example.ban("mal", until="2085-01-01", reason=again).users == []
    assert reasons(example, "mal") == [["ban", "spam", "ended"], ["ban", "fraud", "stands"]]
    assert (
        ban_of(example, "mal") == (True, 2090) and example.ban("mal").users and ban_of(example, "mal") == (True, None)
    )
    for expected in ((True, 2090), (True, 2090), (False, None)):
        entry = example.audit(action="ban").query("undone_by.isna()")["id"].iloc[0]
        assert example.undo(entry, dry_run=True).users == ([] if expected[0] else ["mal"])
        example.undo(entry)
        assert ban_of(example, "mal") == expected


def test_undoing_an_unban_brings_the_ban_back_with_its_end(example):
    example.ban("mal", until="2090-01-01", reason="spam")
    example.unban("mal")
    example.undo(example.audit(action="unban")["id"][0])
    assert ban_of(example, "mal") == (True, 2090) and reasons(example, "mal")[-1] == ["ban", "spam", "stands"]
    for bad in ("2020-01-01", "soon", "2300-01-01"):
        with pytest.raises(tg.InputError):
            example.ban("ann", until=bad)


def test_a_ban_awaits_its_account(example):
    report = example.ban(["ann", "zed"], reason="known elsewhere")
    assert (report.users, report.awaited) == (["ann", "zed"], ["zed"]) and "check the spelling" in report.lines()[1]
    example.trust("zed", "bo")
    assert example.assess([(None, "zed")])["verdict"][0] == "avoid" and example.report("zed").say == 0


@pytest.mark.parametrize("afterwards", [False, True])
def test_forgetting_one_who_is_warned_of_offers_to_keep_a_ban(example, afterwards):
    assert not example.forget("sock", dry_run=True).banned and not example.forget("ann", dry_run=True).warned
    offer = example.forget("mal", dry_run=not afterwards)
    assert offer.warned and not offer.banned and "--ban" in offer.lines()[1]
    assert example.forget("mal", ban=True).banned and "mal" not in example.snapshot().users
    example.trust("mal", "bo")
    assert example.report("mal").banned and example.audit(action="forget")["detail"][0] == "with a ban"


def test_a_forgotten_users_ban_keeps_its_end(example):
    example.ban("mal", until="2090-01-01")
    example.forget("mal")
    example.trust("mal", "bo")
    assert ban_of(example, "mal") == (True, 2090)


def test_a_kept_ban_outlasts_a_shorter_one_and_its_undoing(example):
    example.forget("mal", ban=True)
    example.ban("mal", until="2090-01-01", reason="again")
    assert ban_of(example, "mal") == (True, None)
    example.undo(example.audit(action="ban")["id"][0])
    assert ban_of(example, "mal") == (True, None)


def test_a_ban_that_will_end_is_no_reason_not_to_offer_one_that_stays(example):
    example.ban("mal", until="2090-01-01")
    offer = example.forget("mal", dry_run=True)
    assert offer.banned_until.year == 2090 and "until 2090" in offer.lines()[1] and "--ban" in offer.lines()[2]
    assert not example.forget("mal", dry_run=True, ban=True).could_start_afresh
    assert not example.forget("mal", ban=True).could_start_afresh


def test_an_undated_edit_bans_a_forgotten_id_without_storing_it(example, database):
    example.forget("mal")
    assert [send(example, ("ban", "mal", "", True, None)) for _ in range(2)] == [["added"], ["unchanged"]]
    assert "'mal'" not in repr(database.everything()) and len(example.audit(action="ban")) == 1
    example.trust("mal", "bo")
    assert ban_of(example, "mal") == (True, None)


def test_a_ban_that_was_kept_after_a_backup_is_carried_over(example, database):
    example.forget("mal")
    example.forget("mal", ban=True)
    gateway = example._store().gateway
    decided = read_decisions(gateway)
    database.run("MATCH (gone:TrustgraphForgotten) SET gone.banned = false")
    carry_over(decided, gateway)
    example.trust("mal", "bo")
    assert ban_of(example, "mal") == (True, None)
