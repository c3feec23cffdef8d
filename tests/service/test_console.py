"""The console in a real browser."""

from playwright.sync_api import expect

from tests.browser import chromium, tab  # noqa: F401
from tests.database import frame
from tests.running_service import READ_TOKEN, TOKEN

SCRIPT, PATH, HIDDEN = "<img src=x onerror=alert(1)>", "a/b?c=d&e#f %20+'\"", "two\nlines\u202e"
RING = ["007", "</script>", "Zoë 😀", "x" * 300]


def test_a_moderators_round_with_awkward_ids(service, graph, tab):  # noqa: F811
    members = [SCRIPT, PATH, HIDDEN, *(f"member {n}" for n in range(25))]
    rows = [(a, members[(at + step) % len(members)], 1, 1e9) for at, a in enumerate(members) for step in (1, 2, 5)]
    rows += [(a, b, 1, 1e9) for a in RING for b in RING if a != b] + [(SCRIPT, "007", 0.1, 1e9)]
    graph.load(frame(rows))
    graph.distrust(PATH, "007")
    service.follow()
    page, dialogs = tab.page, []
    page.on("dialog", dialogs.append)
    page.set_viewport_size({"width": 375, "height": 700})
    expect.set_options(timeout=60_000)
    inner = page.frame_locator("iframe")

    def submit(form, **values):
        for name, value in values.items():
            page.locator(f"#{form} [name={name}]").fill(value)
        page.locator(f"#{form} button").click()

    page.goto(service.url)
    for token, words in (("wrong", "isn't this service's token"), (READ_TOKEN, "read-only")):
        submit("sign-in", token=token)
        expect(page.get_by_role("status")).to_contain_text(words)
    submit("sign-in", token=TOKEN)
    submit("find", containing="00")
    page.get_by_role("link", name="007").click()
    expect(inner.locator("h1")).to_have_text("Report on 007")
    for witness, shown in ((PATH, PATH), (SCRIPT, SCRIPT)):
        inner.get_by_role("link", name=witness).click()
        expect(inner.locator("h1")).to_have_text(f"Report on {shown}")
    page.go_back()
    expect(inner.locator("h1")).to_have_text(f"Report on {PATH}")

    submit("find", containing="LINES")
    page.get_by_role("link", name="two\\u{a}lines\\u{202e}").click()
    expect(inner.locator("h1")).to_have_text("Report on two\\nlines\\u202e")

    page.get_by_role("link", name="Pair").click()
    submit("pair", source=PATH, target="007")
    expect(inner.locator("#caption")).to_contain_text(f"Verdict: avoid. {PATH} has said that they distrust 007")
    submit("pair", source=PATH, target="<b>nobody")
    expect(page.get_by_role("status")).to_have_text("There is no user '<b>nobody'.")

    page.get_by_role("link", name="Rings").click()
    inner.get_by_text("Its members").first.click()
    inner.get_by_role("link", name="</script>").click()
    expect(inner.locator("h1")).to_have_text("Report on </script>")

    page.get_by_role("link", name="Changes").click()
    expect(page.locator("li").first).to_contain_text(f"{PATH} distrusts 007")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375 and TOKEN not in page.url
    page.get_by_role("button", name="Sign out").click()
    assert page.evaluate("sessionStorage.length") == 0 and page.locator("li").count() == 0
    assert (tab.outside, tab.errors, dialogs) == ([], [], [])
