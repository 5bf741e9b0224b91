"""Real Chromium against a real server, with the literal bot."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("The console's tests need Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser, service):
    """Fails its test on a script error, a breach of the content policy or a request to another host."""
    faults = []
    with browser.new_context(base_url=service.url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: service.url in request.url or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def visit(page, service):
    def visit(address):
        if page.url == "about:blank":
            page.goto(f"/#key={service.key}")
            page.wait_for_url("**/#/chat")
        page.goto(f"/#/{address}")

    return visit
