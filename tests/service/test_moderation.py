"""Cases, actions, their undoing, the log and tokens, through the API."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import trustgraph as tg
from tests import community as world
from tests.running_service import TOKEN


def cases(service):
    return {case["kind"]: case for case in service.ok("GET", "/v1/cases")["results"]}


def token(service, name, role="moderate"):
    return service.ok("POST", "/v1/tokens", name=name, role=role)["token"]


def verdicts(graph):
    return graph.standing().set_index("user")["verdict"]


def test_the_queue_is_the_librarys_and_an_account_is_paged(service, troubled):
    listed = service.ok("GET", "/v1/cases", offset=1, limit=2)
    assert (listed["total"], listed["current"]) == (5, True)
    assert [[case["id"], case["why"]] for case in listed["results"]] == troubled.cases()[["case", "why"]][
        1:3
    ].to_numpy().tolist()
    shills = service.ok("GET", "/v1/case", id=cases(service)["pushed"]["id"], offset=28)
    assert (shills["total_members"], len(shills["members"])) == (30, 2)
    account, report = service.ok("GET", "/v1/account", user=world.VICTIM, limit=2), troubled.report(world.VICTIM)
    assert (account["objectors"]["total"], account["why_established"]) == (7, report.why_established)
    assert [row["user"] for row in account["vouchers"]["results"]] == report.vouchers["user"][:2].tolist()
    assert sum(period["vouchers"] for period in account["timeline"]) == 5
    assert account["cases"] == [cases(service)["pile_on"]["id"]]


def test_each_action_does_what_its_preview_said_and_can_be_undone(service, troubled, database):
    def state():
        data = troubled.matrices()
        return database.dated_statements(), data.banned, data.vetted, data.withdrawn, sorted(cases(service))

    found = cases(service)
    troubled.ban("member 36")
    for asked, closed in [
        ({"action": "ban", "case": found["ring"]["id"]}, "ring"),
        ({"action": "ban", "users": world.ANCHORS[:3]}, None),
        ({"action": "unban", "users": ["member 36"]}, None),
        ({"action": "vet", "case": found["pile_on"]["id"], "users": world.MOB[:4]}, None),
        ({"action": "revert", "case": found["changed"]["id"], "since": found["changed"]["since"]}, "changed"),
        ({"action": "revert", "users": world.ANCHORS, "since": found["changed"]["since"][:10]}, "avoid"),
        ({"action": "withdraw", "case": found["pushed"]["id"]}, None),
        ({"action": "dismiss", "cases": [found["pushed"]["id"], found["ring"]["id"]]}, "pushed"),
        ({"action": "dismiss", "users": [world.CHEAT]}, "avoid"),
    ]:
        service.follow()
        before, earlier = state(), verdicts(troubled)
        preview = service.ok("POST", "/v1/actions", **asked, dry_run=True)["preview"]
        assert service.ask("POST", "/v1/actions", **asked, reason=" ").status_code == 422 and state() == before
        entry = service.ok("POST", "/v1/actions", **asked, reason="why not", seen=preview["seen"])["entry"]
        assert sorted(entry["users"] + entry["items"]) == sorted(preview["news"]) != []
        later = verdicts(troubled)
        moved = {user: later[user] for user in later.index if later[user] != earlier[user]}
        foreseen = {row["user"]: row["after"] for row in preview["verdicts"]}
        assert foreseen == {
            user: word for user, word in moved.items() if user in foreseen or user not in entry["users"]
        }
        assert state() != before and closed not in cases(service)
        back = service.ok("POST", "/v1/undo", id=entry["id"], dry_run=True)["preview"]
        assert {row["user"]: earlier[row["user"]] for row in back["verdicts"]} == {
            r["user"]: r["after"] for r in back["verdicts"]
        }
        service.ok("POST", "/v1/undo", id=entry["id"], reason="a slip")
        assert state() == before, asked
        assert service.ask("POST", "/v1/undo", id=entry["id"], reason="again").status_code == 409


def test_an_undone_revert_leaves_later_edits_and_can_be_made_again(service, troubled, database):
    troubled.distrust("member 1", "member 2", time=world.END + 1)
    troubled.trust("member 1", "member 2", 3, time=world.END + 2)
    troubled.retract("member 1", "member 3", time=world.END + 3)
    troubled.trust("member 1", "member 30", time=world.END + 4)
    asked, edited = (
        {"action": "revert", "users": ["member 1"], "since": world.END + 1, "reason": "stolen"},
        database.dated_statements(),
    )
    entry = service.ok("POST", "/v1/actions", **asked)["entry"]
    reverted = database.dated_statements()
    service.ok("POST", "/v1/undo", id=entry["id"], reason="it was them")
    assert database.dated_statements() == edited
    assert troubled.history("member 1").query("state == 'reverted'")["what"].tolist() == ["revert"]
    entry = service.ok("POST", "/v1/actions", **asked)["entry"]
    assert database.dated_statements() == reverted
    troubled.distrust("member 1", "member 30", 2)
    service.ok("POST", "/v1/undo", id=entry["id"], reason="it was them")
    said = {target: weight for source, target, weight in database.statements() if source == "member 1"}
    assert (said["member 2"], said.get("member 3"), said["member 30"]) == (3, None, -2)


def test_of_two_moderators_who_act_at_once_one_is_told_of_the_other(service, troubled):
    tokens = {"ban": token(service, "early shift"), "dismiss": token(service, "late shift")}
    for case in map(cases(service).get, ("avoid", "ring", "changed")):
        with ThreadPoolExecutor(2) as pool:
            sent = [
                pool.submit(
                    service.ask, "POST", "/v1/actions", own, action=action, case=case["id"], reason=f"to {action}"
                )
                for action, own in tokens.items()
            ]
        won, lost = sorted((answer.result() for answer in sent), key=lambda answer: answer.status_code)
        assert (won.status_code, lost.status_code) == (200, 409)
        assert all(won.json()["entry"][name] in lost.json()["error"]["message"] for name in ("by", "reason"))
    assert service.ok("GET", "/v1/audit", containing="TO ")["total"] == 3


def test_a_decision_is_not_undone_over_a_later_one(service, troubled):
    first = service.ok("POST", "/v1/actions", action="ban", users=["007"], reason="fake")["entry"]
    troubled.unban("007", by="the desk", reason="appeal")
    troubled.ban("007", by="the desk", reason="caught again")
    assert "caught again" in service.ask("POST", "/v1/undo", id=first["id"], reason="oops").json()["error"]["message"]
    assert troubled.snapshot().banned == ("007",)


def test_tokens_are_stored_hashed_have_their_roles_and_end_at_once(service, troubled, database):
    reader, writer, moderator = (
        token(service, "site", "read"),
        token(service, "app", "write"),
        troubled.create_token("night shift", "moderate"),
    )
    assert not any(secret in repr(database.everything()) for secret in (reader, writer, moderator, TOKEN))
    seen = [
        service.assess(None, world.CHEAT, token=own)[0]["evidence"]["objectors"] for own in (reader, writer, moderator)
    ]
    assert [bool(objectors) for objectors in seen] == [False, False, True]
    service.ok("PUT", "/v1/statements", writer, source="007", target="new", weight=1)
    assert troubled.history("new")["by"].tolist() == ["app"]
    assert service.ask("POST", "/v1/edits", writer, edits=[{"kind": "ban", "user": "007"}]).status_code == 403
    assert service.ask("POST", "/v1/tokens", moderator, name="spare", role="moderate").status_code == 403
    for name in ("APP", "full", "a\nb", ""):
        assert service.ask("POST", "/v1/tokens", name=name, role="read").status_code == 422
    service.ok("PUT", "/v1/bans", moderator, user="007", by="somebody else", reason="fake")
    troubled.revoke_token("night shift", reason="left")
    assert [service.ask("POST", "/v1/assess", own, targets=[]).status_code for own in (moderator, reader)] == [401, 200]
    assert troubled.audit(by="night shift")[["action", "by", "reason"]].to_numpy().tolist() == [
        ["ban", "somebody else", "fake"]
    ]
    assert troubled.audit(limit=1)["detail"].tolist() == ["night shift (moderate)"]
    with pytest.raises(tg.UnknownIdError):
        troubled.revoke_token("night shift")


def test_forget_leaves_no_id_in_the_log_or_the_queue(service, troubled, database):
    own = token(service, "night shift")
    service.ok("POST", "/v1/actions", own, action="vet", case=cases(service)["ring"]["id"], reason="Zoë 😀 is real")
    troubled.vet("member 3", reason="vouched for by Zoë 😀, not by Zoë 😀s", by="Zoë 😀")
    preview = service.ok("GET", "/v1/forget", user="Zoë 😀")
    assert preview["news"] == ["Zoë 😀"]
    redact = [mention["id"] for mention in preview["mentions"]]
    assert service.ok("POST", "/v1/forget", own, user="Zoë 😀", reason="Zoë 😀 asked", redact=redact)["mentions"] == []
    log = service.ok("GET", "/v1/audit")["results"]
    assert [(entry["by"], entry["reason"], entry["forgotten"], len(entry["users"])) for entry in log[:3]] == [
        ("night shift", "[forgotten] asked", 1, 0),
        ("[forgotten]", "vouched for by [forgotten], not by Zoë 😀s", 0, 1),
        ("night shift", "[forgotten] is real", 1, 4),
    ]
    assert repr(database.everything()).count("Zoë") == 1
    troubled.forget(world.STOLEN)
    service.follow()
    assert world.STOLEN not in json.dumps(cases(service))
    assert service.ask("POST", "/v1/undo", id=log[0]["id"], reason="oops").status_code == 422


def test_the_preview_of_forgetting_on_an_attached_graph_is_what_happens(service, troubled):
    troubled.attach(user_label="User", user_id="id", trust="TRUST", distrust="DISTRUST")
    troubled.calibrate(world.ANCHORS)
    for user in (world.STOLEN, world.ANCHORS[0]):
        service.follow()
        before, preview = verdicts(troubled), service.ok("GET", "/v1/forget", user=user)
        service.ok("POST", "/v1/forget", user=user)
        moved = {other: word for other, word in verdicts(troubled).items() if word != before[other] and other != user}
        assert preview["statements_kept"] and {row["user"]: row["after"] for row in preview["verdicts"]} == moved


def rename(database, old, new, label="User"):
    database.run(f"MATCH (node:{label} {{id: $old}}) SET node.id = $new", old=old, new=new)


def test_the_log_follows_a_renamed_account_and_a_new_one_inherits_nothing(service, troubled, database):
    def logged(user):
        return troubled.audit(user=user)[["action", "users"]].to_numpy().tolist()

    troubled.trust("mal", "007")
    ban = service.ok("POST", "/v1/actions", action="ban", users=["mal"], reason="fake")["entry"]
    rename(database, "mal", "rex")
    troubled.trust("mal", "007")
    assert logged("mal") == [] and troubled.audit("mal").empty and len(troubled.audit("REX")) == 1
    troubled.ban("mal")
    service.ok("POST", "/v1/undo", id=ban["id"], reason="a slip")
    assert troubled.snapshot().banned == ("mal",)
    assert (logged("mal"), logged("rex")) == ([["ban", ["mal"]]], [["undo", ["rex"]], ["ban", ["rex"]]])

    troubled.forget("rex")
    assert logged("mal") == [["ban", ["mal"]]] and "rex" not in repr(database.everything())
    database.run("MATCH (mal:User {id: 'mal'}) DETACH DELETE mal")
    refused = service.ask("POST", "/v1/undo", id=troubled.audit(action="ban")["id"][0], reason="a slip")
    assert refused.status_code == 409 and "nothing to undo" in refused.text


def test_decided_cases_follow_renamed_accounts_and_items(service, troubled, database):
    for case in cases(service).values():
        service.ok("POST", "/v1/actions", action="dismiss", case=case["id"], reason="looked into")
    database.run("MATCH (node:User|Item) SET node.id = 'now ' + node.id")
    service.follow()
    assert cases(service) == {} and troubled.cases().empty

    # The same story, under the old ids, is about other people.
    troubled.load(**world.frames(*world.troubled()))
    troubled.calibrate([*world.ANCHORS, *(f"now {anchor}" for anchor in world.ANCHORS)])
    service.follow()
    found = cases(service)
    assert {"avoid", "ring", "changed"} <= found.keys() and not any(case["came_back"] for case in found.values())
    assert not any(member["user"].startswith("now ") for case in found.values() for member in case["members"])
    dismissing = service.ok("POST", "/v1/actions", action="dismiss", case=found["avoid"]["id"], dry_run=True)
    assert dismissing["preview"]["earlier"] == []


def test_a_ban_takes_a_time_and_yields_to_a_later_decision(service, troubled):
    ban = {"kind": "ban", "user": "007", "time": "2025-01-01T09:00Z"}
    assert service.ok("POST", "/v1/edits", edits=[ban])["results"] == [{"result": "added"}]
    service.ok("DELETE", "/v1/bans", user="007")
    assert service.ok("POST", "/v1/edits", edits=[ban])["results"] == [{"result": "older"}]
    assert service.ok("PUT", "/v1/bans", user="007", time=ban["time"]) == {"result": "older"}
    assert troubled.snapshot().banned == ()
