"""The real app in a real browser, cut off from everything but this machine."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.running import PATIENCE, App, new_context
from tests.support import copy_home

OUTSIDE = re.compile(r"^(?:https?|wss?)://(?!127\.0\.0\.1[:/])")

expect.set_options(timeout=PATIENCE * 1000)


# Not for the whole session: while Playwright runs, other tests cannot start an event loop.
@pytest.fixture(scope="module")
def browser():
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        # Where there is no GPU, emulating one costs more than all else that the browser does.
        browser = playwright.chromium.launch(executable_path=installed, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def outside_requests():
    """The addresses that the browser was kept from. Any of them fails the test."""
    requests = []
    yield requests
    assert requests == []


@pytest.fixture
def page(browser, outside_requests):
    def block(route):
        outside_requests.append(route.request.url)
        route.abort()

    context = new_context(browser, 1440, 900)
    context.route(OUTSIDE, block)
    yield context.new_page()
    context.close()


@pytest.fixture
def start_app():
    """`start_app(home, env=None, command=...)` gives a running app, which is stopped after the test."""
    apps = []

    def start(home, env=None, **how):
        apps.append(App(home, env, **how))
        return apps[-1].start()

    yield start
    for app in apps:
        app.stop()


@pytest.fixture(scope="package")
def sample_app(sample_home, tmp_path_factory):
    """One app on the sample library for all tests, which must leave that library as it was."""
    app = App(copy_home(sample_home, tmp_path_factory.mktemp("sample-app"))).start()
    yield app
    app.stop()
