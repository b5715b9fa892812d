"""Judging by keyboard, and the pages that follow from it."""

import pytest
from playwright.sync_api import expect

from retrieval.settings import Settings
from retrieval.upkeep.sample import SAMPLE_LIBRARY, sample_questions
from retrieval.workbench import Workbench
from tests.browser.running import settled, visit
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


def stored(library, judge):
    judgments = (case.of(judge) for case in library.judging.grades.ledger().cases)
    return {f"{j.question_id} {j.item_id}": j for j in judgments if j}


def on_screen(page):
    expect(page.locator(".item:not([data-key='']) .text").first).to_be_visible()
    return page.locator(".item").get_attribute("data-key")


def all_saved(page):
    expect(page.locator(".desk .status")).to_contain_text("All saved")


def test_two_judges_keep_every_grade_when_the_server_is_killed(page, library, app):
    library.judging.questions.add("mine", [(question.text, "") for question in sample_questions()[:2]])
    judges = {"Judge A": page, "Judge B": page.context.new_page()}
    for name, tab in judges.items():
        tab.add_init_script(WATCH)
        visit(tab, app, "judge", judge=name, passages="keyword", depth=15)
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

    page.reload()
    assert on_screen(page) not in stored(library, "Judge A")
    expect(page.locator(".desk .count")).to_contain_text("11 of")

    visit(page, app, "judge", judge="Judge A", section="Agreement")
    expect(page.get_by_text("11 disagreements to settle")).to_be_visible()
    page.get_by_role("radio", name="2 Partly answers").first.click()
    expect(page.get_by_text("10 disagreements to settle")).to_be_visible()


def test_notes_skips_undo_and_wrong_hops_by_keyboard(page, library, app):
    visit(page, app, "judge")
    page.get_by_label("Questions, one to a line", exact=True).fill(f"{sample_questions()[-2].text} | <b>The link</b>")
    page.get_by_role("button", name="Add questions").click()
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

    visit(page, app, "evaluate", passages_of=["hybrid", "keyword"])
    expect(page.get_by_text("Too few questions to tell.").first).to_be_visible()
    expect(page.get_by_text("Grade 2 Partly answers").first).to_be_visible()


def test_grading_and_keeping_where_results_appear(page, library, app):
    question = sample_questions()[0].text
    visit(page, app, "document_library", q=question)
    page.get_by_role("radio", name="3", exact=True).first.click()
    page.locator("[class*=st-key-hit_][class*=-keep] button:visible").first.click()
    expect(page.get_by_role("button", name="Kept")).to_have_count(1)
    page.get_by_role("button", name="Note").first.click()
    page.get_by_label("Note on this judgment").fill("The definition")
    page.get_by_role("button", name="Save note").click()
    expect(page.get_by_role("button", name="Noted")).to_have_count(1)
    best = library.search(question).hits[0]
    assert [(j.item_id, j.grade, j.note) for j in stored(library, "Analyst").values()] == [
        (best.id, 3, "The definition")
    ]
    page.reload()
    expect(page.get_by_role("radio", name="3", exact=True).first).to_be_checked()

    visit(page, app, "knowledge_graph", q=sample_questions()[2].text)
    page.get_by_role("button", name="Keep this view").click()
    expect(page.get_by_role("button", name="Kept")).to_have_count(1)
    visit(page, app, "findings")
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML report").click()
    report = download.value.path().read_text("utf-8")
    assert best.original_document in report
    assert "<svg" in report
    page.get_by_role("link", name="Open").first.click()
    expect(page.get_by_role("button", name="Kept")).to_have_count(1)


def test_importing_then_saving_a_run_and_tuning(page, library, app):
    passages = library.browse.document_passages(library.documents()[0].id)[:10]
    rows = [f'"{" ".join(p.content.replace(chr(34), "").split()[:8])}",{p.id},3' for p in passages]

    def upload(lines):
        visit(page, app, "judge", section="Import and export")
        data = "\n".join(["query,docid,rating", *lines]).encode()
        file = {"name": "team.csv", "mimeType": "text/csv", "buffer": data}
        # The form cannot be sent until the upload has ended.
        with page.expect_response("**/upload_file/**"):
            page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_role("button", name="Remove team.csv")).to_be_visible()
        page.get_by_role("button", name="Import", exact=True).click()

    upload([*rows, "Why?,nowhere,3"])
    expect(page.get_by_text("Nothing was imported")).to_be_visible()
    upload(rows)
    expect(page.get_by_text("Imported 10 judgments")).to_be_visible()

    visit(page, app, "evaluate", section="Saved")
    page.get_by_label("Name of the run").fill("before")
    page.get_by_role("button", name="Save run").click()
    expect(page.get_by_text("Saved the run")).to_be_visible()
    visit(page, app, "evaluate", passages_of=["before", "hybrid"])
    expect(page.get_by_text("but not clearly over hybrid")).to_be_visible()

    visit(page, app, "evaluate", section="Tune")
    page.get_by_role("button", name="Tune on my judgments").click()
    expect(page.get_by_text("Tuned, on held-out questions")).to_be_visible()
    settled(page)
