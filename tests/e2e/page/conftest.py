"""A browser for the page's tests. An uncaught error, a policy violation or a request to another host fails a test."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.browser import find_chromium, running_chromium
from tests.support.page import Tab

PATIENCE_MS = 60_000
_LAPTOP = {"viewport": {"width": 1280, "height": 800}, "locale": "en-GB", "reduced_motion": "reduce"}


@pytest.fixture(scope="session", autouse=True)
def chromium_is_there():
    if not find_chromium():
        advice = "The browser tests need Chromium: install it (Debian: apt install chromium), or name it in CHROMIUM."
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(advice)


@pytest.fixture(scope="module")
def chromium(request):
    expect.set_options(timeout=PATIENCE_MS)
    # Playwright runs an event loop in this thread, so it must end before other modules start one of their own.
    with running_chromium(whole=getattr(request.module, "NEEDS_THE_WHOLE_BROWSER", False)) as browser:
        yield browser


@pytest.fixture
def visit(chromium, stack):
    """`visit(user)` signs a new browser in; `visit(path="/docs")` just opens an address."""
    contexts, faults = [], []

    def visit(user=None, path="/", **options):
        context = chromium.new_context(**_LAPTOP | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda raised: faults.append(f"uncaught: {raised.error}"))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda asked: asked.url.startswith(stack.url) or faults.append(f"asked {asked.url}"))
        tab = Tab(context.new_page())
        if user is None:
            tab.goto(stack.url + path)
            return tab
        with tab.expect_response("**/api/v1/stream*"):
            tab.goto(user.post("/sign-in-links")["url"])
        expect(tab.locator(".turns > *").first).to_be_visible()
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def tab(visit, user):
    return visit(user)
