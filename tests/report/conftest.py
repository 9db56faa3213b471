"""A real browser: Chromium from the PATH, driven by Playwright. It opens only the files that a test has written."""

import os
import shutil

import pytest

_OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def browser():
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        give_up("chromium is not installed")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        give_up("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE.split())


@pytest.fixture
def visit(browser):
    """`visit(path)` is the open page. A script's error, a dialog or a request for anything else fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1400, "height": 900})
    faults = []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("main h1")
        return page

    yield open_page
    context.close()
    assert faults == []
