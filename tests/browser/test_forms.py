"""The pages on a few forms and a table: counts, sums, fields on their page, and documents as nodes."""

import pytest
from playwright.sync_api import expect

from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.browser.reading import (
    ask,
    button,
    cards,
    click,
    click_on_canvas,
    network,
    panel,
    parameters,
    picture,
)
from tests.browser.running import App, visit
from tests.browser.test_ask import replies, say
from tests.browser.test_knowledge_graph import conclusion
from tests.readers.pdfs import column, pdf
from tests.support import write_book

PERMITS = {
    "Otter Creek": ("Marsh Boats", "Ida Fenwick", "€900"),
    "Heron Lock": ("Reed Ferries", "Ida Fenwick", "€700"),
    "Alder Basin": ("Sedge Tours", "Owen Pascoe", "€200"),
    "Willow Reach": ("Tern Charters", "Owen Pascoe", ""),
}
ACCOUNTS = "# Results\n\n| | 2031 | 2030 |\n| --- | --- | --- |\n| Mooring revenue | 480 | 400 |\n| Wages | 90 | 85 |"
COUNT = "How many permits had a fee over €500?"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    for berth, (holder, inspector, fee) in PERMITS.items():
        fields = [f"Berth: {berth}", f"Holder: {holder}", f"Inspector: {inspector}", f"Fee: {fee}"]
        page = [(72, 740, "Mooring Permit", 18, "Helvetica-Bold"), *column(72, fields)]
        (folder / f"{berth}.pdf").write_bytes(pdf(page))
    with Workbench("default", Settings(home=folder / "home")) as library:
        library.add(*sorted(folder.glob("*.pdf")), write_book(folder / "accounts.md", "Harbour Accounts", ACCOUNTS))
    app = App(folder / "home").start()
    yield app
    app.stop()


def evidence(page):
    return page.locator('[class*="st-key-row_evidence_"] button')


def nodes(page, kind):
    return picture(page, f"picture.drawing.nodes.filter((node) => node.kind === '{kind}')")


def test_a_count_fans_from_its_documents_which_open_on_their_field_and_become_a_filter(page, app):
    visit(page, app, "knowledge_graph", library="default", q=COUNT)
    expect(conclusion(page).locator("b").first).to_have_text("2 permits")
    expect(conclusion(page)).to_contain_text("2 matching · 1 not matching")
    assert sorted(picture(page, "picture.boldEdges.map((edge) => edge.words)")) == ["€700", "€900"]
    expect(evidence(page)).to_have_count(2)

    click(evidence(page).filter(has_text="Fee: €900"))
    expect(page.get_by_role("dialog")).to_contain_text("Page 1, with the value marked")
    click(page.get_by_role("dialog").get_by_role("button", name="Close"))

    click(page.get_by_role("link", name="Search only these 2 documents"))
    expect(cards(page).first).to_be_visible()
    ask(page, "Who holds the permit?")
    expect(page.get_by_role("link", name="See it in the graph")).to_be_visible()
    assert len(parameters(page)["books"]) == 2
    expect(cards(page).filter(has_text="Pascoe")).to_have_count(0)


def test_selected_nodes_become_chips_that_a_new_search_keeps(page, app):
    visit(page, app, "knowledge_graph", library="default", q="Ida Fenwick", step="heat", answer=False)
    expect(network(page).locator(".legend")).to_contain_text("Document")
    report = nodes(page, "document")[0]
    click_on_canvas(page, report["id"])
    expect(panel(page).get_by_role("button", name="Inspector Ida Fenwick")).to_be_visible()
    click(button(page, "Select"))
    expect(button(page, "Deselect")).to_be_visible()
    page.keyboard.down("Shift")
    click_on_canvas(page, next(node["id"] for node in nodes(page, "seed") if node["label"] == "Ida Fenwick"))
    page.keyboard.up("Shift")
    expect(button(page, "Selected: Ida Fenwick")).to_be_visible()

    click(page.get_by_role("link", name="Search the documents by these"))
    expect(cards(page).first).to_be_visible()
    ask(page, "What is the fee?")
    expect(page.get_by_role("link", name="See it in the graph")).to_be_visible()
    expect(page.locator('[class*="st-key-chip_filter_"]')).to_have_count(2)
    assert (parameters(page)["field"], len(parameters(page)["books"])) == (["Inspector=Ida Fenwick"], 1)


def test_a_sum_shows_its_working_and_opens_each_figure(page, app):
    visit(page, app, "ask", library="default")
    say(page, "By what percentage did mooring revenue grow from 2030 to 2031?", "20")
    expect(replies(page).locator(".hl-working")).to_contain_text("480")
    expect(evidence(page)).to_have_count(2)
    click(evidence(page).filter(has_text="400"))
    expect(page.get_by_role("dialog")).to_contain_text("Mooring revenue")
