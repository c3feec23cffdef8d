"""The console in a real browser. With CONSOLE_PICTURES set to a folder, it also saves a picture of every page."""

# ruff: noqa: F811

import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect

from tests import community as world
from tests.browser import chromium, tab  # noqa: F401
from tests.running_service import READ_TOKEN, TOKEN
from tests.service.browsing import click, confirm, named, page, sign_in  # noqa: F401

AXE = "axe-core@4.14.1"
LOOKS = {"phone-dark": (375, "dark"), "desktop-light": (1280, "light")}


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("there is no npm on PATH")
    folder = tmp_path_factory.mktemp("axe")
    subprocess.run(
        ["npm", "install", "--silent", "--no-audit", "--ignore-scripts", "--prefix", folder, AXE], check=True
    )
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


def test_only_a_moderator_gets_in_and_only_until_revoked(service, troubled, page):
    refused = {"wrong": "isn't one of", READ_TOKEN: "role read", named(service, "app", "write"): "role write"}
    for token, words in refused.items():
        sign_in(page, service, token)
        expect(page.get_by_role("alert")).to_contain_text(words)
    own = named(service, "night shift")
    sign_in(page, service, own, f"console/account?{urlencode({'user': world.PATH})}")
    expect(page.locator("h1")).to_have_text(world.PATH)
    [cookie] = page.context.cookies()
    assert cookie["httpOnly"] and own not in cookie["value"] and page.goto(f"{service.url}/v1/cases").status == 401
    assert page.goto(f"{service.url}/console/tokens").status == 403
    service.ok("DELETE", "/v1/tokens", name="night shift")
    click(page, "Queue")
    expect(page.locator("h1")).to_have_text("Sign in")
    sign_in(page, service)
    click(page, "Sign out", "button")
    expect(page.locator("h1")).to_have_text("Sign in")
    assert page.context.cookies() == []


def test_the_queue_names_an_anchor_who_is_warned_of(service, troubled, page):
    doubted, *others = world.ANCHORS
    for anchor in others:
        troubled.distrust(anchor, doubted, 5)
    service.follow()
    sign_in(page, service)
    expect(page.locator(".notice")).to_contain_text("The community warns of 1 anchor")
    page.locator(".notice").get_by_role("link", name=doubted).click()
    expect(page.locator("main")).to_contain_text("is an introducer")
    click(page, "Log")
    expect(page.locator("main")).to_contain_text("named as an anchor")


def test_a_mornings_work(service, troubled, page):
    def act_on(kind, button, verb, role="button"):
        click(page, "Queue")
        click(page, f"{kind}:")
        click(page, button, role)
        expect(page.get_by_role("heading", name="What would change")).to_be_visible()
        confirm(page, verb)
        expect(page.locator(".notice.good")).to_contain_text("night shift")

    sign_in(page, service, named(service, "night shift"))
    act_on("Ring", "Ban…", "Ban")
    assert set(troubled.snapshot().banned) == set(world.RING)
    click(page, "Undo")
    confirm(page, "Undo")
    expect(page.locator(".notice.good")).to_contain_text("undid")
    assert troubled.snapshot().banned == ()
    act_on("Ring", "Dismiss the case…", "Dismiss", "link")
    act_on("Sudden change", "Revert…", "Revert")
    assert "pal 1" not in troubled.trusted(world.STOLEN)["user"].tolist()
    act_on("Pushed item", "Withdraw…", "Withdraw")
    click(page, "Dismiss the rest…")
    confirm(page, "Dismiss")
    click(page, "Queue")
    click(page, "Pile-on:")
    page.get_by_role("checkbox", name=world.VICTIM).check()
    click(page, "Vet…", "button")
    confirm(page, "Vet")
    click(page, "Queue")
    expect(page.locator(".cases > li")).to_have_count(1)
    assert (troubled.matrices().withdrawn, troubled.matrices().vetted) == ((world.ITEM,), (world.VICTIM,))

    page.locator(".cases p").get_by_role("link", name=world.CHEAT).click()
    for button, verb in (("Dismiss…", "Dismiss"), ("Ban…", "Ban"), ("Unban…", "Unban")):
        page.get_by_role("link", name=button, exact=True).click()
        confirm(page, verb)
        expect(page.locator("h1")).to_have_text(world.CHEAT)
    page.locator("svg").get_by_role("link", name=f"This account vouches for {world.VICTIM}").press("Enter")
    expect(page.locator("h1")).to_have_text(world.VICTIM)

    click(page, "Accounts")
    page.get_by_role("searchbox").fill("LINES")
    page.keyboard.press("Enter")
    click(page, "two\\nlines\\u202e")
    troubled.vet("member 3", reason=f"Knows {world.HIDDEN}.")
    troubled.vet("member 4", reason=f"Wrote {world.HIDDEN}.")
    click(page, "Forget…")
    page.get_by_role("checkbox", name="Knows").check()
    confirm(page, "Continue…")
    expect(page.locator("h1")).to_contain_text("Really forget")
    assert world.HIDDEN in troubled.snapshot().users
    page.get_by_role("checkbox").check()
    click(page, "Forget for good", "button")
    expect(page.locator("h1")).to_have_text("The account is forgotten")
    assert world.HIDDEN not in troubled.snapshot().users
    assert troubled.audit(action="vet", limit=2)["reason"].tolist() == [f"Wrote {world.HIDDEN}.", "Knows [forgotten]."]
    actions = ["ban", "undo", "dismiss", "revert", "withdraw", "dismiss", "vet", "dismiss", "ban", "unban", "forget"]
    assert troubled.audit(by="night shift")["action"].tolist() == actions[::-1]
    click(page, "Queue")
    expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()


def test_the_second_moderator_is_told_and_keeps_their_decision(service, troubled, page):
    sign_in(page, service, named(service, "late shift"))
    click(page, "Pushed item:")
    click(page, "Ban…", "button")
    expect(page.locator("h1")).to_have_text("Ban 30 accounts?")
    service.ok(
        "POST", "/v1/actions", named(service, "early shift"), action="dismiss", users=["shill 1"], reason="a club"
    )
    confirm(page, "Ban", "bought ratings")
    expect(page.get_by_role("alert")).to_contain_text("early shift chose to dismiss")
    expect(page.locator("#reason")).to_have_value("bought ratings")
    assert troubled.snapshot().banned == ()
    click(page, "Ban", "button")
    expect(page.locator(".notice.good")).to_contain_text("late shift banned")
    assert troubled.audit(user="shill 1")["reason"].tolist() == ["bought ratings", "a club"]


def test_no_other_site_can_act_or_send_a_moderator_elsewhere(service, troubled, database):
    with httpx.Client(base_url=f"{service.url}/console", trust_env=False) as browser:
        assert browser.post("/sign-in", data={"token": TOKEN, "next": "//elsewhere"}).headers["location"] == "./"
        queue, before = browser.get("/"), database.everything()
        assert "default-src 'none'" in (policy := queue.headers["content-security-policy"]) and "unsafe" not in policy
        key, ban = (
            queue.text.split('name="key" value="')[1].partition('"')[0],
            {"action": "ban", "user": '"007"', "reason": "x"},
        )
        for path in ("/act", "/undo?id=" + "0" * 16, "/forget?user=007", "/tokens", "/sign-out"):
            assert browser.post(path, data=ban | {"key": "é"}).status_code == 403
            assert (
                browser.post(path, data=ban | {"key": key}, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
            )
        assert browser.get("/act", params=ban).status_code == 200 and database.everything() == before
        preview = browser.post("/act", data=ban | {"key": key})
        ban |= {"confirmed": preview.text.split('name="confirmed" value="')[1].partition('"')[0]}
        for site in ("cross-site", "same-origin"):
            signed_out = httpx.post(
                f"{service.url}/console/act", data=ban, headers={"Sec-Fetch-Site": site}, trust_env=False
            )
            assert ("007" in signed_out.text, "confirmed" in signed_out.text) == (site == "same-origin", False)
        assert "confirmed" not in browser.post("/act", data=ban | {"key": "old"}).text
        assert database.everything() == before and browser.post("/act", data=ban | {"key": key}).status_code == 303


def test_every_page_suits_a_phone_a_screen_reader_and_the_dark(service, graph, page, axe):
    def check(name):
        page.evaluate(axe)
        for look, (width, theme) in LOOKS.items():
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=theme)
            found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            assert [(one["id"], one["nodes"][0]["html"]) for one in found] == [], (name, look)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (name, look)
            if folder := os.environ.get("CONSOLE_PICTURES"):
                page.screenshot(path=Path(folder, f"{name}-{look}.png"), full_page=True)

    def visit(name, address, status=200, **values):
        assert page.goto(f"{service.url}/console/{address}?{urlencode(values)}").status == status
        check(name)

    service.follow()
    visit("sign-in", "sign-in")
    sign_in(page, service)
    expect(page.get_by_role("heading", name="Start by")).to_be_visible()
    check("fresh")
    visit("empty-log", "log")
    graph.load(**world.frames(*world.troubled()))
    graph.calibrate(world.ANCHORS)
    graph.vet("member 9", reason=f"Showed an ID, and knows {world.GATE}.")
    service.follow()
    cases = graph.cases().set_index("kind")["case"]
    visit("queue", "")
    visit("case", "case", id=cases["ring"])
    visit("account", "account", user=world.CHEAT)
    visit("long-id", "account", user="x" * 300)
    visit("accounts", "accounts", containing="e")
    visit("ban", "act", action="ban", case=cases["ring"], whole=1)
    visit("revert", "act", action="revert", user=json.dumps(world.ANCHORS[0]), since="2025-06-01T00:00")
    visit("pair", "pair", source="member 3", target=world.CHEAT)
    visit("changes", "changes", since="2025-06-01")
    entry = service.ok("POST", "/v1/actions", action="ban", case=cases["ring"], reason="כולם מזויפים")["entry"]
    visit("log", "log", done=entry["id"])
    visit("undo", "undo", id=entry["id"])
    visit("closed", "case", id=cases["ring"])
    visit("decided", "act", 409, action="dismiss", case=cases["ring"], whole=1)
    visit("banned", "account", user="007")
    visit("recent-reasons", "act", action="ban", case=cases["pushed"], whole=1)
    visit("pile-on", "case", id=cases["pile_on"])
    visit("pushed", "case", id=cases["pushed"])
    visit("item", "item", item=world.ITEM)
    graph.distrust("buyer", world.CHEAT, ref="order 17", reason="Never arrived.\nTwice!", verified=True)
    service.follow()
    visit("complaints", "account", user=world.CHEAT)
    visit("strike", "act", action="strike", user=json.dumps(world.CHEAT), author='"buyer"')
    visit("unknown", "account", 404, user="<b>nobody")
    visit("forget", "forget", user=world.GATE)
    confirm(page, "Continue…")
    page.get_by_role("checkbox").check()
    check("forget-again")
    click(page, "Forget for good", "button")
    expect(page.locator("h1")).to_have_text("The account is forgotten")
    check("forgotten")
    click(page, "Tokens")
    page.get_by_label("Whose is it?").fill("night shift")
    click(page, "Make a token", "button")
    assert service.ask("GET", "/v1/audit", page.locator("#secret").inner_text()).status_code == 200
    check("tokens")
    click(page, "Revoke", "button")
    expect(page.locator("h1")).to_contain_text("Revoke the token")
    check("revoke")
    click(page, "Revoke", "button")
    expect(page.locator(".badge")).to_contain_text("Revoked")
