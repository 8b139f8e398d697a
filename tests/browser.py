"""Chromium for tests of pages: `from tests.browser import chromium, page`."""

import shutil

import pytest

# A test browser has no business on the network.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def chromium():
    """One browser a test file: Playwright keeps an event loop running for as long as it lives."""
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("browser tests need chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A fresh tab. A script error or a breach of the security policy fails the test."""
    context = chromium.new_context(viewport={"width": 1280, "height": 900})
    tab = context.new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(error.message))
    tab.on("console", lambda note: errors.append(note.text) if note.type == "error" else None)
    yield tab
    context.close()
    assert errors == []
