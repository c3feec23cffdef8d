"""In a browser, on a loaded and on an attached graph: the screen is what happens, and nothing is a dead end."""

# ruff: noqa: F811

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests import community as world
from tests.browser import chromium, tab  # noqa: F401
from tests.running_service import TOKEN
from tests.service.browsing import click, confirm, named, page, sign_in, with_alt  # noqa: F401

PERSIAN, FAMILY, TWINS = "می\u200cخواهم", "👩\u200d👩\u200d👧", [f"{'a' * 40}{middle}{'z' * 40}" for middle in "12"]


@pytest.fixture(params=["loaded", "attached"])
def site(request, troubled, service):
    for user in (PERSIAN, FAMILY, "ad\u200dmin", *TWINS):
        troubled.trust(user, "member 1", time=world.END - 200 * world.DAY)
    troubled.distrust(FAMILY, "member 2", time=world.END - 200 * world.DAY)
    if request.param == "attached":
        troubled.attach(
            user_label="User",
            user_id="id",
            trust="TRUST",
            distrust="DISTRUST",
            item_label="Item",
            rated="RATED",
            writable=True,
        )
        troubled.calibrate(world.ANCHORS)
    service.follow()
    return troubled


def visit(page, service, address, **values):
    return page.goto(f"{service.url}/console/{address}?{urlencode(values)}")


def enter(page, service, token=TOKEN):
    sign_in(page, service, token)
    expect(page.locator("h1")).to_have_text("Queue")


def shows(page, words, where="main"):
    expect(page.locator(where)).to_contain_text(words)


def test_a_case_is_open_until_all_of_it_is_decided(service, site, page):
    enter(page, service)
    click(page, "Pushed item:")
    shows(page, "30 of 30 ticked")
    click(page, "Tick none", "button")
    click(page, "Ban…", "button")
    shows(page, "Tick one or more first")
    click(page, "Tick none", "button")
    page.get_by_role("checkbox", name="Choose shill 29").check()
    click(page, "Ban…", "button")
    expect(page.locator("h1")).to_have_text("Ban shill 29?")
    confirm(page, "Ban", "bought ratings")
    shows(page, "29 of 30 ticked")
    assert site.snapshot().banned == ("shill 29",)
    click(page, "Ban…", "button")
    expect(page.locator("#everyone a")).to_have_count(29)
    page.get_by_role("radio", name="bought ratings").check()
    page.keyboard.press("Enter")
    shows(page, "some of it is still to be decided")
    address = page.url.partition("&")[0]
    click(page, "Withdraw…", "button")
    confirm(page, "Withdraw")
    expect(page.locator("h1")).not_to_contain_text("Pushed")
    page.goto(address)
    shows(page, "Closed", "h1")
    shows(page, "30 accounts gave top ratings")
    shows(page, "bought ratings")

    visit(page, service, "accounts", containing=" miracle ")
    click(page, world.ITEM)
    shows(page, "Withdrawn", "h1")
    click(page, "Reinstate…")
    confirm(page, "Reinstate")
    shows(page, "gave top ratings", "#queued")

    click(page, "Queue")
    click(page, "Account to avoid:")
    click(page, "Ban…", "button")
    confirm(page, "Ban", "never delivers")
    expect(page.locator(".notice.good")).to_be_visible()
    visit(page, service, "account", user=world.CHEAT)
    shows(page, "never delivers", "#banned")
    shows(page, "Banned by service", "#banned")
    click(page, "Unban…")
    confirm(page, "Unban")
    shows(page, "Members are told to avoid", "#queued")


def test_the_screen_is_what_happens(service, site, page, database):
    enter(page, service)
    visit(page, service, "act", action="ban", user=json.dumps(world.ANCHORS[0]))
    shows(page, "This is an anchor")
    visit(page, service, "act", action="ban", user=json.dumps(world.STOLEN))
    shows(page, "Well backed")

    click(page, "Queue")
    click(page, "Sudden change:")
    click(page, "Revert…", "button")
    shows(page, "12 statements would change")
    before, since = database.dated_statements(), page.locator("#since").input_value()
    page.locator("#since").fill("2026-01-01T00:00")
    confirm(page, "Revert", "stolen")
    shows(page, "nothing was done yet", "[role=alert]")
    shows(page, "they have changed no statement since then")
    expect(page.get_by_role("button", name="Revert", exact=True)).to_have_count(0)
    assert database.dated_statements() == before and "changed" in site.cases()["kind"].tolist()
    page.locator("#since").fill(since)
    click(page, "Update the preview", "button")
    shows(page, "12 statements would change")
    expect(page.locator("#reason")).to_have_value("stolen")
    click(page, "Revert", "button")
    shows(page, "reverted statements by", ".notice.good")
    visit(page, service, "case", id=service.ok("GET", "/v1/audit", action="revert")["results"][0]["case"])
    shows(page, "stolen")

    site.ban("member 5")
    service.follow()
    for source, target in (
        ("member 2", FAMILY),
        ("member 1", "member 2"),
        (FAMILY, "member 2"),
        ("member 4", "member 5"),
    ):
        visit(page, service, "pair", source=source, target=target)
        why = site.snapshot().explain(source, target)
        shows(page, why.reason)
        expect(page.locator("#inference")).to_have_text(why.sentence)
        assert (f"{FAMILY} distrusts member 2" in page.locator("main").inner_text()) == (target == FAMILY)
        assert page.get_by_text("No chain").count() == (why.status == "unreached")

    visit(page, service, "account", user=world.GATE)
    shows(page, "This account: let the ring in", "#queued")
    for id, shown in {**{id: id for id in (PERSIAN, FAMILY, *TWINS)}, "ad\u200dmin": "ad\\u200dmin"}.items():
        visit(page, service, "forget", user=id)
        assert page.locator("h1").inner_text() == f"Forget {shown}?"


def test_nothing_is_a_dead_end(service, site, page):
    enter(page, service, own := named(service, "night shift"))
    assert visit(page, service, "pair", source="member 1 ", target="membr 2").status == 404
    shows(page, "no user 'membr 2'", "[role=alert]")
    expect(page.get_by_label("Who is looking")).to_have_value("member 1")
    assert visit(page, service, "account", user="membr 2").status == 404
    expect(page.get_by_role("searchbox")).to_have_value("membr 2")
    for typed in (" Zoe\u0308 😀\u00a0", "Zoë 😀\u200e"):
        visit(page, service, "accounts", containing=typed)
        click(page, "Zoë 😀")
        expect(page.locator("h1")).to_have_text("Zoë 😀")
        assert visit(page, service, "account", user=typed).ok

    click(page, "Ban…")
    page.get_by_label("Until").fill("2090-01-01T00:00")
    confirm(page, "Ban", "  ")
    shows(page, "Give a reason, for the log. Nothing was done.", "[role=alert]")
    page.context.clear_cookies()
    confirm(page, "Ban", "a fake")
    shows(page, "nothing was done")
    page.get_by_label("Your token").fill(own)
    page.keyboard.press("Enter")
    click(page, "Back to your form", "button")
    expect(page.locator("#reason")).to_have_value("a fake")
    expect(page.get_by_label("Until")).to_have_value("2090-01-01T00:00")
    assert site.snapshot().banned == ()
    click(page, "Ban", "button")
    shows(page, "Banned by night shift", "#banned")
    shows(page, "until 1 Jan 2090", "#banned")

    case = site.cases().set_index("kind")["case"]["avoid"]
    visit(page, service, "act", action="dismiss", case=case, whole=1)
    service.ok("POST", "/v1/actions", own, action="dismiss", case=case, reason="in another tab")
    confirm(page, "Dismiss", "known")
    expect(page.locator("h1")).to_have_text("Decided already")
    shows(page, "you chose to dismiss")
    shows(page, "You gave the reason: “known”")

    page.context.clear_cookies()
    enter(page, service)
    click(page, "Tokens")
    click(page, "Revoke night shift", "button")
    shows(page, "Revoke the token of night shift?", "h1")
    assert service.ask("GET", "/v1/audit", own).is_success
    click(page, "Revoke", "button")
    shows(page, "Revoked", ".badge")
    assert service.ask("GET", "/v1/audit", own).status_code == 401


def test_many_cases_by_keyboard_with_the_filter_kept(service, troubled, page):
    days_ago = {"new": 2, "old": 60}
    cheats = [
        (f"{age} {number}", world.END - days * world.DAY) for age, days in days_ago.items() for number in range(4)
    ]
    said = [(f"member {at + step}", cheat, -1, time) for at, (cheat, time) in enumerate(cheats) for step in (10, 18)]
    troubled.load(edges=world.frame(said))
    service.follow()
    enter(page, service)
    click(page, "Account to avoid 5")
    expect(page.locator(".filters [aria-current]")).to_have_text("Account to avoid 5")
    with_alt(page, "n")
    for number in range(5):
        shows(page, "Account to avoid:", "h1")
        with_alt(page, "x")
        expect(page.locator("h1")).to_have_text("Dismiss this case?")
        with_alt(page, "l" if number else "r")
        page.keyboard.type("" if number else "known")
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()
    click(page, "The backlog has 4 more")
    click(page, "Tick all", "button")
    page.get_by_role("checkbox", name="old 0").uncheck()
    click(page, "Ban their suspects…", "button")
    confirm(page, "Ban")
    expect(page.locator("h1")).to_have_text("Backlog")
    expect(page.locator(".cases > li")).to_have_count(1)
    assert troubled.snapshot().banned == ("old 1", "old 2", "old 3")
    assert troubled.audit(action="dismiss")["reason"].tolist() == ["known"] * 5


def test_an_attached_graphs_display_names_stand_beside_the_ids(troubled, database, service, page):
    database.run("MATCH (user:User) SET user.name = '<i>Dr</i> <!--name 61--> ' + user.id")
    troubled.attach(user_label="User", trust="TRUST", user_name="name")
    service.follow()
    sign_in(page, service)
    expect(page.locator("h1")).to_have_text("Queue")
    visit(page, service, "account", user="member 1")
    expect(page.locator("h1")).to_have_text("member 1 (<i>Dr</i> <!--name 61--> member 1)")
    assert page.locator("main .display-name").count() > 1 and "<!--" not in page.content()
