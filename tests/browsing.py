"""Headless Chromium, as fixtures. Import `browser` and `page` into a test folder's conftest.py."""

import os
import shutil

import pytest

# Chromium may look up no name, so neither it nor a page can reach past this machine.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture(scope="module")
def browser():
    """One for each module, since only one Playwright can run in a thread at a time."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    # Chromium brings its own allocator, and crashes under a preloaded one.
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=FLAGS, env=environment)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A fresh tab. An uncaught exception or a breach of the page's own policy fails the test."""
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", note_breach)
    yield page
    page.close()
    assert not faults
