"""Evidence, strikes, bans and the feed, over HTTP and in the console."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.running_service import READ_TOKEN, until

WORDS, REF = "<script>alert(1)</script> never\narrived", "order-<17>"


@pytest.fixture
def shop(example, service):
    """A write token. Five buyers vouch for sam, and ann complains."""
    example.calibrate(["ann", "nia"])
    token = service.ok("POST", "/v1/tokens", name="shop", role="write")["token"]
    service.follow()
    order = {"kind": "statement", "target": "sam", "weight": 5, "ref": 1, "verified": True}
    service.ok("POST", "/v1/edits", token, edits=[order | {"source": f"buyer {number}"} for number in range(5)])
    assert word(service) == "trust"
    service.ok("PUT", "/v1/statements", token, source="ann", target="sam", weight=-9, ref=REF, reason=WORDS)
    return token


def word(service, user="sam"):
    return service.assess(None, user, token=READ_TOKEN)[0]["verdict"]


def test_only_moderators_get_the_evidence(service, shop):
    answers = [service.ok("GET", path, user="sam") for path in ("/v1/report", "/v1/account", "/v1/history")]
    rows = answers[0]["complaints"][0], answers[1]["complaints"]["results"][0], answers[2]["results"][-1]
    assert {(row["ref"], row["reason"], row["weight"]) for row in rows} == {(REF, WORDS, 9)}
    assert service.ok("GET", "/v1/data", user="ann")["statements"][-1]["ref"] == REF
    for token in (shop, READ_TOKEN):
        asked = {"source": "ann", "target": "sam", "user": "ann"}
        for path, methods in service.http.get("/openapi.json").json()["paths"].items():
            text = service.ask("GET", path, token, **asked).text if "get" in methods else ""
            assert "order-" not in text and "arrived" not in text
        assert "order-" not in json.dumps(service.assess("ann", "sam", token=token))
        assert service.ask("GET", "/v1/data", token, user="ann").status_code == 403
    page = service.visit(service.sign_in(), "account?user=sam").text
    assert "&lt;script&gt;alert(1)&lt;/script&gt; never\narrived" in page and "<script>alert" not in page


def test_a_strike_is_what_its_preview_says_and_counts_at_once(service, shop, example):
    asked = {"action": "strike", "author": "ann", "users": ["sam"]}
    preview = service.ok("POST", "/v1/actions", **asked, dry_run=True)["preview"]
    assert preview["verdicts"] == [{"user": "sam", "before": word(service), "after": "trust"}]
    entry = service.ok("POST", "/v1/actions", **asked, reason="signed for", seen=preview["seen"])["entry"]
    service.ok("PUT", "/v1/statements", shop, source="ann", target="sam", weight=-9, ref="again", verified=True)
    assert (word(service), service.assess("ann", "sam")[0]["verdict"]) == ("trust", "avoid")
    assert service.ok("POST", "/v1/undo", id=entry["id"], dry_run=True)["preview"]["objectors"] == ["ann"]
    service.ok("POST", "/v1/undo", id=entry["id"], reason="it wasn't")
    assert word(service) == "avoid"
    example.clear("sam")
    until(lambda: word(service) == "trust")
    assert service.ask("POST", "/v1/actions", shop, **asked, reason="x").status_code == 403
    for wrong in ({"author": None}, {"users": ["sam", "bo"]}, {"action": "vet"}, {"until": "2090-01-01"}):
        assert service.ask("POST", "/v1/actions", **asked | wrong, reason="x").status_code == 422


def test_a_clearing_strikes_no_complaint_that_its_moderator_has_not_seen(service, shop):
    asked = {"action": "clear", "users": ["sam"], "reason": "appeal"}
    seen = service.ok("POST", "/v1/actions", **asked, dry_run=True)["preview"]["seen"]
    service.ok("PUT", "/v1/statements", shop, source="nia", target="sam", weight=-9)
    assert service.ask("POST", "/v1/actions", **asked, seen=seen).status_code == 409


def test_only_a_moderators_deletion_is_logged(service, shop):
    assert service.ok("DELETE", "/v1/statements", shop, source="buyer 0", target="sam", ref="1") == {
        "result": "removed"
    }
    assert service.ok("DELETE", "/v1/statements", source="ann", target="sam") == {"result": "unchanged"}
    service.ok("DELETE", "/v1/statements", source="ann", target="sam", ref=REF, reason="a slur")
    [entry] = service.ok("GET", "/v1/audit", action="retract")["results"]
    assert (entry["users"], entry["reason"], entry["token"]) == (["ann", "sam"], "a slur", "full")


def test_bans_in_a_batch_that_is_sent_again_and_one_that_runs_out(service, shop):
    batch = [{"kind": "ban", "user": "zed", "reason": reason, "until": time.time() + 4} for reason in ("spam", "fraud")]

    def send():
        return [one["result"] for one in service.ok("POST", "/v1/edits", edits=batch)["results"]]

    assert (send(), word(service, "zed"), send()) == (["added"] * 2, "avoid", ["unchanged"] * 2)
    until(lambda: word(service, "zed") == "unknown")
    assert send() == ["older"] * 2


def test_the_feed_waits_pages_and_says_when_to_start_again(service, shop, example):
    example.refresh()
    first = service.ok("GET", "/v1/feed", shop, limit=2)
    rest = service.ok("GET", "/v1/feed", shop, after=first["next"])
    assert [row["number"] for row in first["results"] + rest["results"]] == example.feed()["number"].tolist()
    everyone, avoids = service.ok("GET", "/v1/feed", shop, everyone=True), rest["results"] + first["results"]
    assert everyone["everyone"] and everyone["next"] == rest["next"] and not first["everyone"]
    until(lambda: service.metric("alerts_total") == sum(row["after"] == "avoid" for row in avoids))
    assert service.ok("GET", "/v1/feed", shop, after=rest["next"], wait=0.2) == {**rest, "results": []}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(service.ok, "GET", "/v1/feed", shop, after=rest["next"], wait=50)
        example.ban("nobody")
        example.refresh()
        [row] = (news := waiting.result())["results"]
        assert (row["user"], row["after"]) == ("nobody", "avoid")
        waiting = pool.submit(service.ask, "GET", "/v1/feed", shop, after=news["next"], wait=4)
        service.ok("DELETE", "/v1/tokens", name="shop")
        assert waiting.result().status_code == 401
    assert service.ask("GET", "/v1/feed", after=7).json()["error"]["code"] == "gone"
    assert service.ask("GET", "/v1/feed", READ_TOKEN).status_code == 403


def test_the_console_strikes_clears_bans_and_keeps_a_ban(service, shop, example):
    cookie = service.sign_in()
    page = service.visit(cookie, 'act?action=strike&user="sam"&author="ann"').text
    form = {"key": page.split('name="key" value="')[1].partition('"')[0], "reason": "why"}
    assert "would stop counting" in page and 'name="author"' in page

    def act(**fields):
        preview = service.visit(cookie, "act", **form, **fields).text
        shown = preview.split('name="confirmed" value="')[1].partition('"')[0]
        return service.visit(cookie, "act", **form, **fields, confirmed=shown)

    done = act(action="strike", user='"sam"', author='"ann"').headers["location"]
    page = service.visit(cookie, done.removeprefix("./")).text
    assert "struck objections" in page and "Struck" in page and "action=clear" not in page
    assert "would count again" in service.visit(cookie, f"undo?id={done.rpartition('=')[2]}").text
    assert "There is no such account yet" in service.visit(cookie, 'act?action=ban&user="zed"').text
    act(action="ban", user='"zed"', until="2090-01-01T10:30")
    assert "until 1 Jan 2090, 10:30 UTC" in service.visit(cookie, "account?user=zed").text
    assert service.visit(cookie, "own-data?user=zed").json()["banned"]
    example.refresh()
    assert "The latest verdicts to turn" in service.visit(cookie, "changes").text
    assert 'name="ban" checked' in service.visit(cookie, "forget?user=mal").text
    assert 'name="ban"' in service.visit(cookie, "forget?user=mal", **form, ban="on", confirmed="1").text
    service.visit(cookie, "forget?user=mal", **form, ban="1", sure="on", confirmed="1")
    service.ok("PUT", "/v1/statements", source="mal", target="bo", weight=1)
    assert word(service, "mal") == "avoid" and "with a ban" in service.visit(cookie).text
