"""Steps in the console, and a page that must end with no error. Import the fixtures `chromium`, `tab` and `page`."""

import pytest
from playwright.sync_api import expect

from tests.running_service import TOKEN

expect.set_options(timeout=30_000)


@pytest.fixture
def page(tab):
    dialogs = []
    tab.page.on("dialog", dialogs.append)
    yield tab.page
    assert (tab.outside, tab.errors, dialogs) == ([], [], [])
    assert [error for error in tab.console_errors if "Failed to load resource" not in error] == []


def sign_in(page, service, token=TOKEN, address=""):
    page.goto(f"{service.url}/{address}")
    page.get_by_label("Your token").fill(token)
    page.keyboard.press("Enter")


def named(service, name, role="moderate"):
    return service.ok("POST", "/v1/tokens", name=name, role=role)["token"]


def click(page, name, role="link"):
    page.get_by_role(role, name=name).first.click()


def confirm(page, button, reason="checked"):
    page.locator("#reason").fill(reason)
    page.get_by_role("button", name=button, exact=True).click()


def with_alt(page, letter):
    """Playwright's own Alt sends no character, and so misses access keys."""
    page.wait_for_load_state()
    key = {"modifiers": 1, "key": letter, "text": letter, "unmodifiedText": letter}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", {"type": "keyDown", **key})
