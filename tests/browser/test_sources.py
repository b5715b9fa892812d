import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from retrieval.records.base import no_progress
from retrieval.settings import Settings
from retrieval.stores.folder import library_names
from retrieval.workbench import Workbench
from tests.browser.reading import (
    at_rest,
    button,
    click,
    double_click,
    download,
    fill,
    select_row,
    shows,
)
from tests.browser.running import visit, wait_until
from tests.llm_server import llm_server
from tests.readers.samples import zipped
from tests.readers.test_pdf import pdf
from tests.upkeep.checks import found, names, texts

FIRMS = b"# Firms\n\n## Owners\n\nToday, Acme owns Harbour Mills.\n\n## Places\n\nZenith Labs is based in Lisbon."
ODD_TITLE = '5" <b>disk</b> **$x$** :red[a]'


@pytest.fixture
def home(library):
    home = library.resources.settings.home
    (home / ".sample-done").touch()
    return home


def upload(scope, **files):
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    chooser = scope.locator("input[type=file]").last
    with at_rest(chooser.page):
        chooser.set_input_files(payloads)


def press(scope, name):
    click(scope.get_by_role("button", name=re.compile(rf"(^| ){name}$")).first)


def cell(page, text):
    return page.locator('[role="gridcell"]', has_text=text)


def test_uploads_go_on_in_the_background_and_ask_what_they_must(page, start_app, library, home):
    app = start_app(home)
    visit(page, app, "sources")
    locked = pdf([(72, 700, "Tea came by sea.")], encrypt="sesame")
    with library.resources.turn(no_progress):
        upload(page, **{"firms.md": FIRMS, "locked.pdf": locked, "old.pages": b"old"})
        shows(page, "Waiting for another writer")
        expect(cell(page, "Indexing")).to_have_count(3)
        page.goto("about:blank")
    wait_until(lambda: len(library.failures()) == 2)
    visit(page, app, "sources")
    for password, outcome in (("guess", "is wrong"), ("sesame", "Added: locked")):
        fill(page.get_by_label("Password for locked.pdf"), password)
        press(page, "Unlock and add")
        shows(page, outcome)

    upload(page, **{"firms.md": FIRMS.replace(b"Lisbon", b"Oslo")})
    expect(cell(page, "Needs an answer")).to_have_count(1)
    click(page.get_by_role("link", name="Findings"))
    expect(page.get_by_role("heading", name="Findings")).to_be_visible()
    click(page.get_by_role("link", name="1 file waits for you"))
    click(page.get_by_text("Replace “Firms”"))
    press(page, "Add 1 file")
    shows(page, "Updated: Firms")
    assert (found(library, "Lisbon"), len(found(library, "Oslo"))) == ([], 1)
    upload(page, **{"firms.md": FIRMS})
    double_click(page, button(page, "Add 1 file"))
    shows(page, "Added: Firms")
    assert len(found(library, "Lisbon Oslo")) == 2

    under_way = []
    page.route("**/upload_file/**", lambda route: under_way.append(route))
    upload(page, **{"slow.md": b"Barley likes the cold."})
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_be_visible()
    page.get_by_role("link", name="Findings").click()
    expect(page.get_by_text("Your files are still arriving")).to_be_visible()
    under_way.pop().continue_()
    expect(page.get_by_role("heading", name="Findings")).to_be_visible()
    wait_until(lambda: "slow" in texts(library))
    click(page.get_by_role("link", name="Sources"))
    shows(page, "Added: slow")
    upload(page, **{"lost.md": b"Oats."})
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("the page was left during the upload: lost.md")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")
    click(page.get_by_role("link", name="Sources"))
    shows(page, "Added: slow")

    with library.resources.turn(no_progress):
        upload(page, **{"late.md": b"Rice needs water."})
        shows(page, "Waiting for another writer")
        app.stop()
    visit(page, app.start(), "sources")
    expect(cell(page, "Save it as DOCX")).to_have_count(1)
    shows(page, "late.md: Its indexing has not ended")
    press(page, "Dismiss")
    expect(cell(page, "late.md")).to_have_count(0)
    assert [failure.name for failure in library.failures()] == ["old.pages"]


def test_a_document_and_its_graph_are_read_edited_and_removed(page, start_app, library, home):
    library.upload("firms.md", FIRMS)
    with closing(sqlite3.connect(library.resources.folder.catalog)) as catalog, catalog:
        catalog.execute("UPDATE documents SET extractor = 'local'")
    visit(page, start_app(home), "sources")
    press(page, "Improve the graph")
    shows(page, "Extracted 1 of 1 documents again.")
    expect(page.get_by_text("Get a better graph")).to_have_count(0)
    dialog = page.get_by_role("dialog")
    click(page.get_by_test_id("stRadio").get_by_text("Places"))
    shows(page, "Zenith Labs is based in Lisbon.")
    press(page, "Edit")
    fill(dialog.get_by_label("Title"), ODD_TITLE)
    for field, typed, refusal in (("Period", "soon", "names no time"), ("About", "x" * 501, "the limit is 500")):
        fill(dialog.get_by_label(field, exact=True), typed)
        press(dialog, "Save")
        expect(dialog).to_contain_text(refusal)
        fill(dialog.get_by_label(field, exact=True), "Q2 2023")
    fill(dialog.get_by_label("Tags"), "mills; trade")
    press(dialog, "Save")
    shows(page, f"Edited: {ODD_TITLE}")
    (edited,) = library.documents()
    assert (edited.tags, str(edited.period_end)) == (("mills", "trade"), "2023-06-30")

    click(page.get_by_role("tab", name="Entities"))
    double_click(page, page.get_by_role("button", name=re.compile(r"Hide$")).first)
    shows(page, "Hid “")
    assert len(library.curate.edits()) == 1
    library.curate.undo()
    fill(page.get_by_placeholder("Find an entity"), "Acme")
    expect(page.locator(".hl-title").filter(visible=True)).to_have_text(["Acme"])
    press(page, "Hide relation")
    shows(page, "Hid the relation")
    press(page, "Rename")
    fill(dialog.get_by_label("New name"), "Zenith Labs")
    press(dialog, "Save")
    expect(dialog).to_contain_text("There is already an entity called “Zenith Labs”")
    expect(dialog.get_by_label("New name")).to_have_value("Zenith Labs")
    fill(dialog.get_by_label("New name"), "Acme Group")
    press(dialog, "Save")
    shows(page, "Renamed “Acme”")
    press(page, "Merge")
    fill(dialog.get_by_role("textbox"), "zen")
    click(dialog.get_by_text("Zenith Labs"))
    press(dialog, "Merge them")
    shows(page, "Merged “Acme Group” into “Zenith Labs”")
    assert "Acme Group" not in names(library)
    click(page.get_by_role("tab", name="Edits"))
    double_click(page, button(page, "Undo"))
    shows(page, "Undone: Merged")
    assert "Acme Group" in names(library)

    click(page.get_by_role("tab", name="Upkeep"))
    backup = download(page, "Download a backup").path().read_bytes()
    press(page, "Check and repair")
    shows(page, "The library is healthy.")

    click(page.get_by_role("tab", name="Documents"))
    press(page, "Replace")
    expect(dialog.get_by_text("New version")).to_be_visible()
    upload(dialog, **{"tea.txt": b"Tea came by sea."})
    press(dialog, "Replace it")
    shows(page, "Updated:")
    assert texts(library) == {ODD_TITLE: ["Tea came by sea."]}
    press(page, "Remove")
    press(dialog, "Yes, remove")
    shows(page, "This library has no documents yet.")

    click(page.get_by_role("tab", name="Upkeep"))
    press(page, "Restore a backup")
    expect(dialog.get_by_text("The backup")).to_be_visible()
    upload(dialog, **{"old.hoplight": backup})
    click(dialog.get_by_text("In place of “default”"))
    fill(dialog.get_by_label("Type its name"), "default")
    press(dialog, "Restore")
    expect(dialog).to_contain_text("open in another program")
    click(dialog.get_by_text("As a new library"))
    fill(dialog.get_by_label("Its name", exact=True), "copy")
    press(dialog, "Restore")
    shows(page, "Restored “copy”, with 1 document.")

    library.back_up(empty := home / "empty.hoplight")
    press(page, "Restore a backup")
    expect(dialog.get_by_text("The backup")).to_be_visible()
    upload(dialog, **{"empty.hoplight": empty.read_bytes()})
    click(dialog.get_by_text("In place of “copy”"))
    fill(dialog.get_by_label("Type its name"), "copy")
    press(dialog, "Restore")
    shows(page, "Restored “copy”, with 0 documents.")


def test_a_dialog_and_the_chosen_row_outlast_a_change_and_the_user_decides_on_what_has_gone(
    page, start_app, library, home
):
    library.upload("firms.md", FIRMS)
    library.upload("port.zip", zipped({"tea.txt": "Tea came by sea.", "rice.txt": "Rice needs water."}))
    library.judging.grades.give(library.judging.questions.named("Rice?"), library.search("rice").hits[0], "Analyst", 3)
    dialog, title = page.get_by_role("dialog"), page.locator(".hl-title").filter(visible=True).first
    visit(page, start_app(home), "sources")
    select_row(page, 3)
    expect(title).to_have_text("Firms")
    with library.resources.turn(no_progress):
        upload(page, **{"salt.txt": b"Salt is mined."})
        shows(page, "Waiting for another writer")
        press(page, "Edit")
        fill(dialog.get_by_label("Domain"), "trade")
    shows(page, "Added: salt")
    press(dialog, "Save")
    shows(page, "Edited: Firms")
    assert library.document("Firms").domain == "trade"

    press(page, "Replace")
    expect(dialog.get_by_text("New version")).to_be_visible()
    upload(dialog, **{"firms.md": FIRMS.replace(b"Lisbon", b"Oslo")})
    press(dialog, "Replace it")
    shows(page, "Updated: Firms")
    expect(title).to_have_text("Firms")

    upload(page, **{"port.zip": zipped({"tea.txt": "Tea came by sea."})})
    click(page.get_by_text("Replace its 2 documents"))
    press(page, "Add 1 file")
    shows(page, "no longer has it: “rice”")
    press(page, "Remove 1 document")
    click(dialog.get_by_text("Also delete what quotes the text: 1 judgment"))
    press(dialog, "Yes, remove")
    shows(page, "Removed “rice”")
    assert (set(texts(library)), bool(library.quotes())) == ({"Firms", "tea", "salt"}, False)


def test_an_llm_is_sent_nothing_before_the_estimate_is_accepted(page, start_app, home):
    with llm_server() as server:
        server.respond = lambda _: {"entities": [], "relations": []}
        visit(page, start_app(home, server.environment(extractor="llm")), "sources")
        upload(page, **{"firms.md": FIRMS})
        shows(page, re.compile(r"about 2 calls to gemini.* to 127\.0\.0\.1"))
        assert server.requests == []
        press(page, "Add 1 file")
        wait_until(lambda: len(server.requests) == 2)
        shows(page, "Added: Firms")


def test_a_library_is_created_and_is_deleted_once_nobody_else_has_it_open(page, start_app, home):
    dialog = page.get_by_role("dialog")
    visit(page, start_app(home), "sources")
    press(page, "New library")
    fill(dialog.get_by_role("textbox"), "Q3 deals")
    press(dialog, "Create")
    expect(page).to_have_url(re.compile(r"library=Q3(\+|%20)deals"))
    expect(dialog).to_have_count(0)
    press(page, "Delete library")
    fill(dialog.get_by_role("textbox"), "Q3 deals")
    with Workbench("Q3 deals", Settings(home=home)):
        press(dialog, "Delete it")
        shows(page, "open in another program")
    press(dialog, "Delete it")
    expect(page).to_have_url(re.compile("library=default"))
    assert library_names(home) == ["default"]
