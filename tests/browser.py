"""Headless Chromium that reaches only files and 127.0.0.1. Import the fixtures `chromium` and `tab`."""

import shutil
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Also stops what a page's routes don't see, such as Chromium's own requests.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@dataclass
class Tab:
    """A page, with the outside requests that were aborted, uncaught script errors, and errors on the console."""

    page: Page
    outside: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    console_errors: list[str] = field(default_factory=list)


def is_local(url):
    parts = urlsplit(url)
    return parts.scheme in ("file", "data", "blob") or parts.hostname == "127.0.0.1"


@pytest.fixture
def tab(chromium):
    with chromium.new_context(viewport={"width": 1500, "height": 1000}, service_workers="block") as context:
        opened = Tab(context.new_page())

        def refuse(route):
            opened.outside.append(route.request.url)
            route.abort()

        context.route(lambda url: not is_local(url), refuse)
        opened.page.on("websocket", lambda socket: is_local(socket.url) or opened.outside.append(socket.url))
        opened.page.on("pageerror", lambda error: opened.errors.append(str(error)))
        opened.page.on("console", lambda line: line.type == "error" and opened.console_errors.append(line.text))
        yield opened


@pytest.fixture(scope="module")
def chromium():
    """The browser. It ends with the module, because Playwright holds the thread's event loop."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=FLAGS) as browser:
        yield browser
