"""A case is open until all of it is decided."""

import random
from dataclasses import replace

import numpy as np
import pytest

from tests import community as world
from tests.cases.test_queue import by_kind, findings_of, queue_of
from tests.community import DAY, END
from trustgraph.cases.queue import Decisions, Queue


@pytest.fixture(scope="module")
def found():
    return findings_of(*world.troubled())


@pytest.mark.parametrize("seed", range(15))
def test_those_left_are_those_whom_no_standing_decision_names(found, seed):
    rng, log, parties = random.Random(seed), [], [*world.RING, world.CHEAT, world.STOLEN, *world.SHILLS[:3]]

    def queue():
        banned, unbanned = set(), set()
        for action, users, _ in log:
            if action != "dismiss":
                banned, unbanned = (
                    (banned | users, unbanned - users) if action == "ban" else (banned - users, unbanned | users)
                )
        stored = [
            np.concatenate([np.empty(0, int), *(own for name, _, own in log if name == one)])
            for one in ("dismiss", "ban")
        ]
        return Queue(found, Decisions(*stored, list(banned), list(unbanned))), banned

    for _ in range(12):
        before, banned = queue()
        action, users = rng.choice(["ban", "dismiss", "unban", "undo"]), set(rng.sample(parties, rng.randrange(1, 6)))
        if action == "undo":
            log = [entry for entry in log if entry[0] == "unban" or rng.random() < 0.7]
        else:
            users &= banned if action == "unban" else {user for case in before.cases() for user in case.open_users}
            log.append((action, users, before.deciding(before.cases(), list(users), []).evidence))
        after, banned = queue()
        dismissed = {user for name, users, _ in log if name == "dismiss" for user in users}
        assert {user for case in after.cases() for user in case.open_users} & set(parties) == set(
            parties
        ) - banned - dismissed


@pytest.mark.parametrize("banned", [world.RING[:1], world.RING[:4]])
def test_bans_hide_nothing_of_the_rest_and_a_closed_case_can_be_read(found, banned):
    id = by_kind(Queue(found, Decisions()))["ring"].id
    assert set(queue_of(*world.troubled(), banned=banned).case(id).suspects) == set(world.RING) - set(banned)
    closed = queue_of(*world.troubled(), banned=world.RING).case(id)
    assert closed.closed and closed.roles.keys() == {*world.RING, world.GATE}


def test_shills_and_their_item_are_decided_apart(found):
    def left(decisions):
        return [(len(case.open_users), case.open_items) for case in Queue(found, decisions).cases("pushed")]

    [case] = (queue := Queue(found, Decisions())).cases("pushed")
    ban = Decisions(served=queue.deciding([case], world.SHILLS, []).evidence, banned=world.SHILLS)
    withdrawal = Decisions(served=queue.deciding([case], [], [world.ITEM]).evidence, withdrawn=[world.ITEM])
    assert (left(ban), left(withdrawal)) == ([(0, [world.ITEM])], [(30, [])])
    assert left(replace(ban, withdrawn=[world.ITEM])) == []
    assert left(replace(withdrawal, withdrawn=[])) == [(30, [world.ITEM])]
    # A ban that has run out was served, and innocent raters are no evidence against their item.
    assert left(replace(ban, banned=[])) == [(0, [world.ITEM])] and left(Decisions(settled=ban.served)) == []


def test_old_and_undated_cases_are_a_backlog_behind_todays():
    statements, ratings = world.troubled()
    for name, time in (("old", END - 40 * DAY), ("undated", None)):
        statements += [(anchor, name, -1, time) for anchor in world.ANCHORS]
    queue = queue_of(statements, ratings)
    assert [case.backlog for case in queue.cases()] == [False] * 5 + [True] * 2
    assert {case.findings[0].subject for case in queue.cases(backlog=True)} == {"old", "undated"}
    todays = queue.cases(backlog=False)
    # The rest of a first case may rank last, and the cases in between mustn't be passed over.
    for place, skipped, following in ((0, 0, 1), (2, 2, 3), (4, 4, 0), (4, 0, 0)):
        case, at = queue.following(todays[place], skipped, None, False)
        assert (case.id, at) == (todays[following].id, following)
