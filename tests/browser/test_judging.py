"""Judging by keyboard, and the pages that follow from it."""

import pytest
from playwright.sync_api import expect

from retrieval.settings import Settings
from retrieval.upkeep.sample import SAMPLE_LIBRARY, sample_questions
from retrieval.workbench import Workbench
from tests.browser.reading import (
    button,
    choose,
    click,
    double_click,
    download,
    fill,
    parameters,
    path_rows,
    reload,
    shows,
)
from tests.browser.running import new_context, settled, visit, wait_until
from tests.support import copy_home

# Records, before the desk acts on a key, which item was on screen.
WATCH = """window.pressed = [];
addEventListener("keydown", (event) => {
  const shown = [...document.querySelectorAll("*")].map((e) => e.shadowRoot?.querySelector(".item")).find(Boolean);
  if (shown?.dataset.key && /^[0-3]$/.test(event.key)) pressed.push([shown.dataset.key, Number(event.key)]);
}, true);"""


@pytest.fixture
def library(sample_home, tmp_path):
    """The test's own view of the library that the app serves."""
    with Workbench(SAMPLE_LIBRARY, Settings(home=copy_home(sample_home, tmp_path))) as library:
        yield library


@pytest.fixture
def app(library, start_app):
    return start_app(library.resources.settings.home)


@pytest.fixture
def other_page(browser):
    """Another person's browser."""
    context = new_context(browser, 1280, 800)
    yield context.new_page()
    context.close()


def judge_as(page, name):
    fill(page.get_by_role("textbox", name="Judging as"), name)
    click(page.get_by_role("heading", level=1))
    page.wait_for_function("name => decodeURIComponent(document.cookie).includes(name)", arg=name)
    settled(page)


def stored(library, judge):
    judgments = (case.of(judge) for case in library.judging.grades.ledger().cases)
    return {f"{j.question_id} {j.item_id}": j for j in judgments if j}


def on_screen(page):
    expect(page.locator(".item:not([data-key='']) .text").first).to_be_visible()
    return page.locator(".item").get_attribute("data-key")


def all_saved(page):
    expect(page.locator(".desk .status")).to_contain_text("All saved")


def test_two_judges_keep_every_grade_when_the_server_is_killed(page, other_page, library, app):
    library.judging.add_questions("mine", "\n".join(library.sample_questions()[:2]))
    judges = {"Judge A": page, "Judge B": other_page}
    for name, tab in judges.items():
        tab.add_init_script(WATCH)
        visit(tab, app, "judge", passages="keyword", depth=15)
        on_screen(tab)
        judge_as(tab, name)
        on_screen(tab)

    def grade(keys):
        for key in keys:
            for offset, tab in enumerate(judges.values()):
                tab.keyboard.press(str((int(key) + offset) % 4))

    def check(count):
        for name, tab in judges.items():
            pressed = dict(tab.evaluate("pressed"))
            assert len(pressed) == count
            assert {key: judgment.grade for key, judgment in stored(library, name).items()} == pressed

    grade("01233210")
    for tab in judges.values():
        all_saved(tab)
    app.kill()
    check(8)

    grade("312")
    expect(page.locator(".desk .status")).to_contain_text("3 not saved yet")
    app.start()
    for tab in judges.values():
        all_saved(tab)
    check(11)

    reload(page)
    assert on_screen(page) not in stored(library, "Judge A")
    expect(page.locator(".desk .count")).to_contain_text("11 of")

    visit(page, app, "judge", section="Agreement")
    expect(page.get_by_text("11 disagreements to settle")).to_be_visible()
    double_click(page, page.get_by_role("radio", name="2 Partly answers").first)
    expect(page.get_by_text("Settled by Judge A: 2")).to_have_count(1)
    expect(page.get_by_text("10 disagreements to settle")).to_be_visible()

    (case,) = (case for case in library.judging.grades.ledger().cases if case.latest("settled"))
    question, (item,) = (
        library.judging.questions.all()[case.question_id],
        library.judging.grades.items([case.place.target]).values(),
    )
    for name in judges:
        library.judging.grades.give(question, item, name, 3)
    reload(page)
    click(page.get_by_text("Show the 1 settled earlier"))
    click(button(page, "Show 6 more"))
    expect(page.get_by_text("the settled grade is set aside. It counts as 3.")).to_be_visible()


def test_notes_skips_undo_and_wrong_hops_by_keyboard(page, library, app):
    visit(page, app, "judge")
    typed, asked = page.get_by_label("Questions, one to a line", exact=True), sample_questions()[-2].text
    fill(typed, f"{asked}\n\n | Only a need")
    click(button(page, "Add questions"))
    expect(page.get_by_text("line 3: The question is missing")).to_be_visible()
    fill(typed, f"{asked} | <b>The link</b>\n{asked.lower()}")
    double_click(page, button(page, "Add questions"))
    expect(page.get_by_text("Added 1 question to")).to_be_visible()
    noted = on_screen(page)
    expect(page.locator(".need")).to_have_text("Needed: <b>The link</b>")

    page.keyboard.press("n")
    page.keyboard.type("3 uses, 0 sources")
    page.keyboard.press("Enter")
    # A key that is held repeats, and counts once.
    for _ in range(4):
        page.keyboard.down("2")
    page.keyboard.up("2")
    skipped = on_screen(page)
    page.keyboard.press("s")
    undone = on_screen(page)
    page.keyboard.press("3")
    page.keyboard.press("u")
    assert on_screen(page) == undone
    all_saved(page)
    assert {key: (j.status, j.grade, j.note) for key, j in stored(library, "Analyst").items()} == {
        noted: ("graded", 2, "3 uses, 0 sources"),
        skipped: ("skipped", None, ""),
    }

    while not page.locator(".hop").count():
        page.keyboard.press("x")
        on_screen(page)
    path = on_screen(page)
    page.keyboard.press("Shift+Digit1")
    page.keyboard.press("1")
    all_saved(page)
    judged = stored(library, "Analyst")
    assert (judged[undone].status, judged[path].grade, len(judged[path].wrong_hops.split())) == ("cannot judge", 1, 1)

    # A name that is typed with no Enter counts at once, and a link cannot change it.
    shown = on_screen(page)
    fill(page.get_by_role("textbox", name="Judging as"), "Judge B")
    double_click(page, page.locator(".desk").get_by_role("button", name="Related"))
    wait_until(lambda: stored(library, "Judge B"))
    all_saved(page)
    settled(page)
    assert ([*stored(library, "judge b")], stored(library, "Analyst")) == ([shown], judged)
    assert "judge" not in parameters(page)
    visit(page, app, "judge", judge="Analyst")
    expect(page.locator(".desk .judge")).to_have_text("Grading as Judge B")

    visit(page, app, "evaluate", passages_of=["hybrid", "keyword"])
    headline = page.get_by_text("of the results are unjudged")
    expect(headline).to_contain_text("Too few questions to tell.")
    shows(page, "Grade 2 Partly answers")
    before = headline.inner_text()
    click(page.get_by_role("radio", name="3", exact=True).last)
    expect(headline).not_to_have_text(before)
    click(button(page, "Measures"))
    for label, choice in (("Relevant from", "2 Partly answers"), ("Chart and test", "Recall")):
        choose(page, label, choice)
    expect(headline).to_contain_text("Recall@10")
    reload(page)
    expect(headline).to_contain_text("Recall@10")
    click(button(page, "Measures"))
    expect(page.get_by_role("combobox", name="Relevant from")).to_have_value("2 Partly answers")


def test_grading_and_keeping_where_results_appear(page, other_page, library, app):
    question, best = sample_questions()[0].text, library.search(sample_questions()[0].text).hits[0]
    visit(page, app, "document_library", q=question)
    fill(page.get_by_role("textbox", name="Judging as"), "Judge A")
    double_click(page, page.get_by_role("radio", name="3", exact=True).first)
    expect(page.get_by_role("button", name="Withdraw")).to_have_count(1)
    shows(page, "Grade as Judge A")
    click(page.locator("[class*=st-key-hit_][class*=-keep] button:visible").first)
    expect(page.get_by_role("button", name="Kept")).to_have_count(1)
    click(button(page, "Note"))
    fill(page.get_by_label("Note by Judge A"), "The definition")
    click(button(page, "Save note"))
    expect(page.get_by_role("button", name="Noted")).to_have_count(1)
    assert [(j.item_id, j.grade, j.note) for j in stored(library, "Judge A").values()] == [
        (best.id, 3, "The definition")
    ]
    assert stored(library, "Analyst") == {}
    reload(page)
    expect(page.get_by_role("radio", name="3", exact=True).first).to_be_checked()

    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, app, "knowledge_graph", q=sample_questions()[2].text)
    click(path_rows(page).last)
    page.wait_for_url("**path=*")
    settled(page)
    path = parameters(page)["path"]
    click(page.get_by_text("Wrong hop:").first)
    wait_until(lambda: len(stored(library, "Judge A")) == 2)
    for kept, keep in enumerate(("[class*=-keep]:not([class*=st-key-view-])", "[class*=st-key-view-]"), 1):
        click(page.locator(f"{keep} button:visible").first)
        expect(page.get_by_role("button", name="Kept")).to_have_count(kept)

    for tab in (page, other_page):
        visit(tab, app, "findings")
    fill(other_page.get_by_placeholder("Why it matters").last, "Theirs")
    click(other_page.get_by_role("heading", level=1))
    wait_until(lambda: library.judging.findings.all()[0].note)
    fill(page.get_by_placeholder("Why it matters").last, "Mine")
    report = download(page, "HTML report").path().read_text("utf-8")
    assert all(
        part in report for part in ("Theirs\n\nJudge A: Mine", "<img", "wrong hop by Judge A", best.original_document)
    )
    fill(page.get_by_label("Title of the report"), "For the board")
    assert download(page, "Markdown report").path().read_text("utf-8").startswith("# For the board\n")

    click(page.get_by_role("link", name="Open").nth(1))
    expect(page.get_by_role("checkbox", name="Wrong hop").first).to_be_checked()
    assert parameters(page)["path"] == path


def test_importing_then_saving_a_run_and_tuning(page, library, app):
    passages = library.browse.document_passages(library.documents()[0].id)[:10]
    rows = [f'"{" ".join(p.content.replace(chr(34), "").split()[:8])}",{p.id},3' for p in passages]

    def upload(data, name="team.csv"):
        visit(page, app, "judge", section="Import and export")
        file = {"name": name, "mimeType": "text/csv", "buffer": data}
        # The form cannot be sent until the upload has ended.
        with page.expect_response("**/upload_file/**"):
            page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_role("button", name=f"Remove {name}")).to_be_visible()
        click(page.get_by_role("button", name="Import", exact=True))

    upload("\n".join(["query,docid,rating", *rows, "Why?,nowhere,3"]).encode())
    expect(page.get_by_text("Nothing was imported")).to_be_visible()
    upload("\n".join(["query,docid,rating", *rows]).encode())
    expect(page.get_by_text("Grades that count: 10 of 10.")).to_be_visible()
    click(page.get_by_text("TREC qrels", exact=True))
    expect(button(page, "The qrels alone")).to_be_visible()
    export = download(page, "Download")
    upload(export.path().read_bytes(), export.suggested_filename)
    expect(page.get_by_text("the library already has them: 10")).to_be_visible()
    assert [*library.judging.review().judges] == [("team", "person")]

    visit(page, app, "evaluate", section="Saved")
    fill(page.get_by_label("Name of the run"), "before")
    click(page.get_by_role("button", name="Save run"))
    expect(page.get_by_text("Saved the run")).to_be_visible()
    visit(page, app, "evaluate", passages_of=["before", "hybrid"])
    expect(page.get_by_text("but not clearly over hybrid")).to_be_visible()

    visit(page, app, "evaluate", section="Tune")
    click(page.get_by_role("button", name="Tune on my judgments"))
    expect(page.get_by_text("Tuned, on held-out questions")).to_be_visible()
