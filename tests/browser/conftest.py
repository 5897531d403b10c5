import os
import shutil
from contextlib import ExitStack
from urllib.parse import urlparse

import pytest
from playwright.sync_api import Error, expect

from tests.support import harness

expect.set_options(timeout=30_000)


def skip_outside_ci(reason):
    abort_test = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
    abort_test(f"browser test: {reason}")


@pytest.fixture
def require_program():
    """Return a function that gives the path of the first of its arguments that is installed."""

    def find_program(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        return path or skip_outside_ci(f"{names[0]} is not installed")

    return find_program


@pytest.fixture(scope="session")
def browser():
    with ExitStack() as stack:
        try:
            # Full Chromium spends one CPU second on the address bar of each new window.
            chromium = stack.enter_context(harness.launch_chromium("chromium-headless-shell"))
        except Error:
            skip_outside_ci("no Chromium on PATH, and none from Playwright")
        yield chromium


@pytest.fixture(scope="session")
def server_url(browser):
    with harness.start_dashboard() as (url, _):
        yield url


@pytest.fixture
def open_page(browser, request):
    """Return a function that opens a URL, or a path of the shared server, in a new context.

    Teardown asserts that no page raised an error or contacted a host other than loopback.
    """
    contexts, errors = [], []

    def check_host(page_request):
        url = urlparse(page_request.url)
        if url.scheme.startswith("http") and url.hostname not in ("127.0.0.1", "shop.localhost"):
            errors.append(f"contacted {page_request.url}")

    def open_url(location="", size=(1600, 1000), before_load=lambda page: None, **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", check_host)
        before_load(page)
        is_absolute = urlparse(location).scheme
        page.goto(
            location if is_absolute else f"{request.getfixturevalue('server_url')}/{location}"
        )
        return page

    yield open_url
    for context in contexts:
        for page in context.pages:
            errors += page.get_by_test_id("stException").all_inner_texts()
        context.close()
    assert errors == []
