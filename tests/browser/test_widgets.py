"""The shared controls, on a small page of their own that is slow enough for races to show."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.reading import (
    button,
    click,
    double_click,
    download,
    fill,
)
from tests.browser.running import App

PAGE = """
import time
import streamlit as st
from ui.widgets import confirmed_button, copy_button, cut_list, once_button, prepare_page

prepare_page()
state = st.session_state
things = state.setdefault("things", ["ash", "birch", "cedar", "doum"])
note = st.text_area("Note")
if note:
    time.sleep(0.3)
    st.write("This line moves the buttons.")
st.download_button("Report", lambda: note, "report.txt", on_click="ignore")
st.button("Keep", on_click=state.update, args=({"kept": note},), disabled=not note)
once_button("Hide", things[0], on_click=things.remove, args=(things[0],))
first = things[0]
confirmed_button("Delete", f"d_{first}", f"Delete {first}?", "Yes", lambda: things.remove(first) or f"Deleted {first}")
st.text(f"Kept [{state.get('kept', '')}] of {' '.join(things)}.")
copy_button("a <b> --> 100%\\n  é")
for number in cut_list(range(45), "numbers", 3, "number"):
    st.text(f"Number {number}")
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("widgets")
    (folder / "page.py").write_text(PAGE)
    flags = ("--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
    command = (sys.executable, "-m", "streamlit", "run", str(folder / "page.py"), *flags, "--server.port")
    app = App(folder / "home", {"PYTHONPATH": str(Path(__file__).parents[2])}, command).start()
    yield app
    app.stop()


def test_typed_text_counts_without_enter(page, app):
    page.goto(app.url())
    note = page.get_by_role("textbox", name="Note")
    note.fill("first")
    button(page, "Keep").click(force=True)
    expect(page.get_by_text("Kept [first]")).to_be_visible()
    for text in ("second", "third"):
        fill(note, text)
        assert download(page, "Report").path().read_text() == text


def test_a_double_click_acts_once(page, app):
    page.goto(app.url())
    double_click(page, button(page, "Hide"))
    double_click(page, button(page, "Delete"))
    expect(page.get_by_text("Delete birch?")).to_be_visible()
    double_click(page, button(page, "Yes"))
    expect(page.get_by_text("Deleted birch")).to_be_visible()
    expect(page.get_by_text("of cedar doum.")).to_be_visible()


def test_a_cut_list_offers_the_rest_and_text_is_copied_exactly(page, app):
    page.context.grant_permissions(["clipboard-read"])
    page.goto(app.url())
    click(button(page, "Copy"))
    assert page.evaluate("navigator.clipboard.readText()") == "a <b> --> 100%\n  é"
    click(button(page, "Show 20 more numbers, of 42 left"))
    click(button(page, "Show 22 more numbers"))
    expect(page.get_by_text("Number 44")).to_be_visible()
    expect(page.get_by_role("button", name="more number")).to_have_count(0)
