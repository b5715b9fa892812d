"""The review table and judged answers, and what the judging pages must not lose."""

import pytest
from playwright.sync_api import expect

from retrieval.judging.findings import item_finding
from retrieval.settings import Settings
from retrieval.upkeep.sample import SAMPLE_LIBRARY
from retrieval.workbench import Workbench
from tests.browser.reading import (
    button,
    choose,
    click,
    download,
    fill,
    parameters,
    press_key,
    select_row,
)
from tests.browser.running import App, settled, visit, wait_until
from tests.browser.test_judging import on_screen, stored
from tests.overview.test_review import FIRMS, FOUNDER, write_firm
from tests.support import write_book

LONG = " ".join(f"Crane {n} lifts crates." for n in range(25))


@pytest.fixture(scope="module")
def firms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firms")
    # Under this name, the app does not build the sample first.
    with Workbench(SAMPLE_LIBRARY, Settings(home=folder / "home")) as library:
        library.add(*(write_firm(folder, name) for name in FIRMS))
        library.add(write_book(folder / "d.md", "Dock", f"Mira Holt lives in Bergen. {LONG}"))
        yield library


@pytest.fixture(scope="module")
def app(firms):
    app = App(firms.settings.home).start()
    yield app
    app.stop()


def menu(page, name):
    click(page.get_by_test_id("stSidebarNav").get_by_role("link", name=name))
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def names(page):
    return page.locator(".review tbody tr > :first-child")


def row(page, name):
    return page.locator(".review tbody tr", has=page.locator("th", has_text=name))


def test_a_table_is_filled_sorted_judged_by_keyboard_saved_and_kept(page, firms, app):
    visit(page, app, "ask", view="grid")
    fill(page.get_by_role("textbox", name="Question"), FOUNDER)
    click(button(page, "Add a column"))
    expect(row(page, "Birch")).to_contain_text("Omar Reyes")
    expect(page.get_by_role("button", name="Stop", exact=True)).to_have_count(0)
    choose(page, "Add a field as a column", "Staff")
    click(page.locator(".review thead").get_by_role("button", name="Staff"))
    expect(names(page)).to_have_text(["Birch", "Alder", "Cedar", "Dock"])
    fill(page.get_by_label("Filter Staff"), "< 20")
    expect(names(page)).to_have_text(["Birch", "Alder"])

    click(row(page, "Birch").locator("td").first)
    expect(page.locator(".evidence mark")).to_have_text("Omar Reyes")
    press_key(page, "y")
    page.keyboard.press("e")
    page.keyboard.type("Peter Vance")
    press_key(page, "Enter")
    expect(page.locator(".evidence blockquote")).to_have_text("The company is run by Peter Vance.")
    assert [(v.answer, v.is_correction) for v in firms.answers.verdicts()] == [
        ("Peter Vance", True),
        ("Omar Reyes", False),
    ]
    page.keyboard.press("o")
    expect(page.get_by_role("dialog")).to_contain_text("founded by Mira Holt")
    press_key(page, "Escape")
    assert "corrected by Analyst" in download(page, "CSV").path().read_text("utf-8")

    click(button(page, "Saved tables"))
    fill(page.get_by_label("Name of this table"), "Founders")
    click(page.get_by_role("button", name="Save", exact=True))
    wait_until(firms.tables.all)
    press_key(page, "Escape")
    menu(page, "Evaluate")
    click(page.get_by_role("radio", name="Answers"))
    click(button(page, "Score them"))
    expect(page.get_by_text("Where they were wrong or silent")).to_be_visible()
    menu(page, "Ask")
    expect(row(page, "Alder")).to_contain_text("Peter Vance✎ corrected")
    visit(page, app, "ask", view="grid")
    click(button(page, "Saved tables"))
    click(button(page, "Founders"))
    expect(row(page, "Birch")).to_contain_text("✓ confirmed")
    assert parameters(page)["column"] == [FOUNDER, "field: Staff"]


def test_a_long_fill_waits_to_be_asked_and_can_be_stopped(page, firms, app):
    columns = [f"Who painted crane {n}?" for n in range(12)]
    visit(page, app, "ask", view="grid", column=columns)
    expect(page.get_by_text("48 cells to read, which takes")).to_be_visible()
    button(page, "Read them").click()
    wait_until(lambda: firms.overview.grid(columns).cells)
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(button(page, "Read them")).to_be_visible()
    assert 0 < len(firms.overview.grid(columns).cells) < 48


def test_questions_are_mended_and_their_answers_judged(page, firms, app):
    firms.judging.add_questions("mien", "Where does Mira Holt lvie?\nWhy?")
    visit(page, app, "judge", section="Questions", set="mien")
    click(button(page, "Rename"))
    fill(page.get_by_label("New name of the set"), "mine")
    click(button(page, "Rename the set"))
    expect(page.get_by_role("combobox", name="Questions")).to_have_value("mine")
    press_key(page, "Escape")

    select_row(page, 2)
    click(button(page, "Delete 1 question"))
    click(page.get_by_role("dialog").get_by_role("button", name="Delete", exact=True))
    expect(page.get_by_text("Deleted 1 question")).to_be_visible()
    select_row(page, 1)
    fill(page.get_by_role("textbox", name="Question", exact=True), "Where does Mira Holt live?")
    click(page.get_by_role("button", name="Save", exact=True))
    expect(page.get_by_text("Saved the question")).to_be_visible()
    assert [q.text for q in firms.judging.questions.all("mine").values()] == ["Where does Mira Holt live?"]

    click(page.get_by_role("radio", name="Answers"))
    click(page.locator(".review td", has_text="Bergen"))
    page.keyboard.press("x")
    expect(page.locator(".review .status")).to_contain_text("All saved")
    wait_until(lambda: firms.answers.judged("Where does Mira Holt live?"))
    expect(page.locator('.review [data-key="u"]')).to_be_enabled()
    press_key(page, "u")
    expect(page.locator(".review td")).to_contain_text("Bergen")


def test_the_desk_leaves_a_grade_that_was_given_on_another_page(page, firms, app):
    judging = firms.judging
    judging.add_questions("cranes", "Which crane lifts crates?")
    (question,), (passage,) = (
        judging.questions.all("cranes").values(),
        firms.browse.document_passages(firms.document("Dock").id),
    )
    visit(page, app, "judge", set="cranes", passages="keyword")
    while (key := on_screen(page)) != f"{question.id} {passage.id}":
        page.keyboard.press("x")
    judging.grades.give(question, passage, "Analyst", 3, note="From another page")
    for pressed in "0u":
        page.keyboard.press(pressed)
        expect(page.locator(".desk .status")).to_contain_text("meanwhile on another page")
    assert (stored(firms, "Analyst")[key].grade, stored(firms, "Analyst")[key].note) == (3, "From another page")

    visit(page, app, "evaluate", set="cranes", passages_of="keyword")
    expect(page.get_by_text("Crane 24 lifts crates.")).to_be_visible()


def test_findings_keep_their_title_and_a_note_being_typed_and_stay_removed(page, firms, app):
    kept, finding = firms.judging.findings, item_finding("Who?", firms.search("granite").hits[0], "Analyst")
    kept.keep(finding)
    visit(page, app, "findings")
    fill(page.get_by_label("Title of the report"), "For the board")
    menu(page, "Evaluate")
    menu(page, "Findings")
    expect(page.get_by_label("Title of the report")).to_have_value("For the board")
    note = page.get_by_placeholder("Why it matters")
    note.press_sequentially("Half a thought")
    page.reload()
    expect(note).to_have_value("Half a thought")
    wait_until(lambda: kept.get(finding.id).note == "Half a thought")
    settled(page)
    kept.remove(finding.id)
    fill(note, "Too late")
    click(page.get_by_role("heading", level=1))
    expect(page.get_by_text("has been removed meanwhile")).to_contain_text("Too late")
    assert kept.all() == []


def test_a_chain_is_graded_and_kept(page, firms, app):
    asked = "Where does the founder of Alder Boats live?"
    visit(page, app, "document_library", q=asked, strategy="multihop")
    chain = page.locator(".st-key-chains")
    click(chain.get_by_role("radio", name="3", exact=True).first)
    expect(chain.get_by_role("button", name="Withdraw")).to_have_count(1)
    click(chain.get_by_role("button", name="Keep").first)
    expect(chain.get_by_role("button", name="Kept")).to_have_count(1)
    (finding,) = firms.judging.findings.all()
    assert finding.items[0].fact.nodes == ("Alder", "Mira Holt", "Dock")
    menu(page, "Findings")
    expect(page.get_by_text("Chain, kept by Analyst")).to_be_visible()
    firms.judging.findings.remove(finding.id)
