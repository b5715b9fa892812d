"""The wheel, in a clean environment outside the checkout."""

import subprocess
import tomllib

import pytest
from playwright.sync_api import expect

from retrieval.bundle import BUNDLE
from tests.browser.reading import (
    button,
    click,
    network,
    path_rows,
)
from tests.browser.running import settled

# With no bytecode yet, the first start compiles every module that it loads.
FIRST_START_SECONDS = 600
ENV = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
LOOK_INSIDE = """
import importlib.util, sys
import retrieval.interfaces.http.api, retrieval.interfaces.mcp_server, streamlit.web.cli
from retrieval.bundle import BUNDLE

assert BUNDLE.is_relative_to(sys.prefix), BUNDLE
assert not any(map(importlib.util.find_spec, ["app", "pages", "ui", "pytest"]))
print(*sorted(path.name for path in (BUNDLE / "prompts").iterdir()))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(["sh", BUNDLE / "scripts" / "install_wheel.sh", folder], check=True)
    return folder / "env" / "bin"


def test_it_has_the_prompts_and_keeps_the_app_off_the_import_path(installed):
    done = subprocess.run([installed / "python", "-I", "-c", LOOK_INSIDE], capture_output=True, text=True)
    assert done.stdout.split() == sorted(path.name for path in (BUNDLE / "prompts").iterdir()), done.stderr


def test_it_runs_the_app_with_its_sample_pages_and_theme(installed, page, start_app, tmp_path):
    app = start_app(tmp_path / "home", ENV, command=(installed / "hoplight", "app", "--no-browser", "--port"))
    page.goto(app.url("knowledge_graph"))
    question = button(page, "How does market segmentation relate to brand loyalty?")
    question.wait_for(timeout=FIRST_START_SECONDS * 1000)
    click(question)
    expect(path_rows(page).first).to_contain_text("brand loyalty")
    network(page).wait_for()
    settled(page)

    theme = tomllib.loads((BUNDLE / ".streamlit" / "config.toml").read_text())["theme"]["light"]
    colour = f"rgb{tuple(bytes.fromhex(theme['textColor'][1:]))}"
    expect(page.get_by_test_id("stApp")).to_have_css("color", colour)
    links = page.get_by_test_id("stSidebarNav").get_by_role("link")
    expect(links).to_have_count(len(list((BUNDLE / "pages").glob("*.py"))))
    for link in links.all():
        click(link)
        expect(page).to_have_title(f"{link.inner_text().splitlines()[-1]} · Hoplight")
        expect(page.get_by_test_id("stMain").get_by_role("heading").first).to_be_visible()
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert "Traceback" not in app.log.read_text()
