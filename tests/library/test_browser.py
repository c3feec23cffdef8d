"""The printed queries and the style file, in the Neo4j Browser that the test server serves."""

from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, tab  # noqa: F401
from tests.library.worlds import ODD_ID

PATIENCE_MS = 120_000


@pytest.fixture
def page(tab, neo4j_address):  # noqa: F811
    """The Browser, logged in."""
    page = tab.page
    page.set_default_timeout(PATIENCE_MS)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{neo4j_address.browser_url}?dbms={neo4j_address.uri}")
    page.get_by_test_id("username").fill(neo4j_address.username)
    page.get_by_test_id("password").fill(neo4j_address.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").first.wait_for()
    return page


def paste_and_run(page, text):
    """The frame that answers the text."""
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.locator("#monaco-main-editor").click()
    page.keyboard.press("Control+V")
    page.keyboard.press("Control+Enter")
    return page.get_by_test_id("frame").first


def test_a_pasted_query_shows_its_rows_and_the_style_file_applies(database, cli, page, tab, request):  # noqa: F811
    database.write([(ODD_ID, "bo", 2.5), (ODD_ID, "cy", 1), (ODD_ID, "di", 0.5), ("bo", "cy", -3)])
    printed = cli("query", "trusted", f"user={ODD_ID}", "limit=2", "--cypher").out
    rows = paste_and_run(page, printed).locator("tbody tr")
    expect(rows).to_have_text(['1"bo"2.5"direct"1nullfalse', '2"cy"1.0"direct"1nullfalse'], timeout=PATIENCE_MS)
    assert tab.outside == [] or request.config.getoption("--neo4j") == "container"

    paste_and_run(page, ":style " + files("trustgraph.cypher").joinpath("style.grass").read_text())
    picture = paste_and_run(page, "MATCH path = ()-[:DISTRUST]->() RETURN path")
    expect(picture.locator("g.relationship text")).to_have_text("DISTRUST 3", timeout=PATIENCE_MS)
