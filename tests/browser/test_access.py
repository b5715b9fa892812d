"""The login, the read-only app, and the API's documentation page."""

import re
import sys

import pytest
from playwright.sync_api import expect
from streamlit import config
from streamlit.testing.v1 import AppTest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from retrieval.bundle import BUNDLE
from retrieval.judging.findings import item_finding
from retrieval.judging.items import as_item
from retrieval.upkeep.libraries import create_library
from tests.browser.reading import (
    button,
    cards,
    click,
    fill,
    path_rows,
    reload,
    shows,
)
from tests.browser.running import settled, visit
from tests.support import copy_home, serving_api
from ui.shell import libraries

PASSWORD = "open sésame"
KEYS = {"GEMINI_API_KEY": "gemini-hush", "HOPLIGHT_API_KEY": "api-hush"}
SCRIPTS = [BUNDLE / "app.py", *sorted((BUNDLE / "pages").glob("*.py"))]
STREAMLIT = (sys.executable, "-m", "streamlit", "run", BUNDLE / "app.py", "--server.headless=true", "--server.port")


def sign_in(page, password):
    fill(page.get_by_role("textbox", name="Password"), password)
    click(button(page, "Sign in"))


def expect_login(page):
    expect(button(page, "Sign in")).to_be_visible()
    settled(page)
    expect(page.get_by_test_id("stMain").get_by_role("heading")).to_have_text(["Sign in to Hoplight"])
    expect(page.get_by_text("Language model")).to_have_count(0)


@pytest.mark.parametrize("how", [{}, {"command": STREAMLIT}], ids=["hoplight", "streamlit"])
def test_a_deep_link_is_behind_the_password_from_a_cold_start(page, start_app, sample_home, tmp_path, how):
    app = start_app(copy_home(sample_home, tmp_path), {"HOPLIGHT_APP_PASSWORD": PASSWORD} | KEYS, **how)
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    page.goto(app.url("document_library", q="stockouts"))
    expect_login(page)
    sign_in(page, "open sesame")
    expect(page.get_by_text("The password is wrong.")).to_be_visible()
    expect_login(page)
    assert b"Pricing and Channels" not in b"".join(received)

    sign_in(page, PASSWORD)
    expect(cards(page).first).to_contain_text("Pricing and Channels")
    settled(page)
    page.wait_for_function("() => document.cookie.includes('hoplight_login')")
    visit(page, app, "sources")
    seen = b"".join(received).decode(errors="replace") + app.log.read_text() + str(page.context.cookies())
    assert ("Pricing and Channels" in seen, "hush" in seen, PASSWORD in seen) == (True, False, False)

    click(button(page, "Sign out"))
    expect_login(page)
    reload(page)
    expect_login(page)


def run_alone(script):
    """With no server, and with the settings as they now are."""
    libraries.cache_clear()
    try:
        return AppTest.from_file(script, default_timeout=600).run()
    finally:
        libraries.cache_clear()


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_no_script_shows_anything_on_another_address_until_the_password_is_given(script, monkeypatch):
    monkeypatch.setattr(config.get_config_options()["server.address"], "_get_val_func", lambda: "192.0.2.1")
    refused = run_alone(script)
    assert ([element.type for element in refused.main.children.values()], refused.sidebar.children) == (["error"], {})
    assert "PASSWORD" in refused.error[0].value

    monkeypatch.setenv("HOPLIGHT_APP_PASSWORD", PASSWORD)
    asked = run_alone(script)
    assert ([title.value for title in asked.title], asked.sidebar.children) == (["Sign in to Hoplight"], {})


def test_with_no_password_another_site_cannot_connect(sample_app):
    def status(origin):
        address = f"ws://127.0.0.1:{sample_app.port}/_stcore/stream"
        with connect(address, origin=origin, proxy=None, open_timeout=600) as socket:
            return socket.response.status_code

    assert status(f"http://127.0.0.1:{sample_app.port}") == 101
    with pytest.raises(InvalidStatus, match="403"):
        status("https://other.example")


def test_a_read_only_app_shows_one_library_and_offers_no_change(page, start_app, own_sample):
    settings, judging, question = own_sample.resources.settings, own_sample.judging, "What causes stockouts?"
    hit = own_sample.search(question).hits[0]
    judging.findings.keep(item_finding(question, hit, "Analyst"))
    judging.grades.give(judging.questions.named(question), as_item(hit), "Analyst", 3)
    create_library(settings, "private")
    app = start_app(settings.home, {"HOPLIGHT_READ_ONLY": "true", "HOPLIGHT_LIBRARY": "sample"} | KEYS)

    for path, parameters, shown in [
        ("", {"library": "private"}, "There is no library called"),
        ("document_library", {"q": question}, "Read in context"),
        ("sources", {}, "pricing-and-channels.md|brands-and-loyalty.md|finding-your-customers.md"),
        ("findings", {}, question),
        ("judge", {"section": "Grade"}, "can be read but not given"),
        ("evaluate", {"section": "Saved"}, "Saved runs"),
    ]:
        visit(page, app, path, **parameters)
        shows(page, re.compile(shown))
        expect(page.get_by_test_id("stSidebar")).to_contain_text("Read-only")
        expect(page.get_by_test_id("stFileUploader")).to_have_count(0)
        changing = re.compile(r"\b(Keep|Note|Remove|Replace|Edit|Delete|New library|Save|Import|Add)\b")
        expect(page.get_by_role("button", name=changing, disabled=False)).to_have_count(0)
        expect(page.get_by_text(str(BUNDLE))).to_have_count(0)
    visit(page, app, "knowledge_graph", q="How do stockouts affect customer lifetime value?")
    expect(path_rows(page).first).to_contain_text("stockout")
    click(page.get_by_role("combobox", name="Language model"))
    expect(page.get_by_role("option")).to_have_text(["None"])


def test_the_api_s_documentation_searches_with_no_outside_request(page, sample):
    with serving_api(sample.resources.settings.home, "--library", sample.name) as api:
        page.goto(str(api.base_url))
        page.get_by_text("/search", exact=True).click()
        button(page, "Try it out").click()
        button(page, "Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("Brands and Loyalty")
