"""The pages on a library that tests may change, whose names are full of markup."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.browser.reading import (
    ask,
    button,
    cards,
    choose,
    click,
    click_on_canvas,
    download,
    drawing_id,
    fill,
    network,
    panel,
    path_rows,
)
from tests.browser.running import App, visit
from tests.llm_server import Reply, llm_server
from tests.support import copy_home, write_book

TITLE = "$5 and $10 **bold** :red[x] :smile: <b>b</b> a -> b"
AUTHOR = "[link](https://example.org) www.example.org me@example.org :material/home:"
NAME = "</script><img src=x href=y> _$a$_ :tada:"
SENTENCE = "Acme Corporation sells anvils for $5 and $10."
QUESTION = "How does Acme Corporation relate to Borealis Bank?"
MARKUP = ".katex, img[src='x'], a[href*='//example'], a[href*='//www.'], a[href^='mailto']"


@pytest.fixture(scope="module")
def home(sample_home, tmp_path_factory):
    return copy_home(sample_home, tmp_path_factory.mktemp("own"))


@pytest.fixture(scope="module")
def own(home):
    body = f"# Trade\n\n{SENTENCE} Acme Corporation owns Cobalt Works. Cobalt Works works with Borealis Bank."
    pdf = Canvas(str(home.parent / "tides.pdf"))
    for line in ("The harbour opens at dawn in summer.", "Spring tides flood the lower quay twice a month."):
        pdf.drawString(72, 700, line)
        pdf.showPage()
    pdf.save()
    with Workbench("default", Settings(home=home)) as library:
        library.add(write_book(home.parent / "odd.md", TITLE, body, AUTHOR), home.parent / "tides.pdf")
        library.curate.rename("Cobalt Works", NAME)
        yield library


@pytest.fixture(scope="module")
def llm():
    with llm_server() as server:
        yield server


@pytest.fixture(scope="module")
def app(home, own, llm):
    app = App(home, llm.environment("gemini") | {"HOPLIGHT_LLM": "none"}).start()
    yield app
    app.stop()


def test_names_stay_text_everywhere(page, app, tmp_path):
    visit(page, app)
    expect(page.locator(".st-key-shelf")).to_contain_text(TITLE)
    expect(page.locator(MARKUP)).to_have_count(0)

    visit(page, app, "document_library", q="anvils", books=TITLE, authors=AUTHOR)
    for text in (TITLE, AUTHOR, SENTENCE):
        expect(cards(page).first).to_contain_text(text)
    expect(page.locator(".st-key-chips")).to_contain_text(TITLE)
    expect(page.locator(".st-key-chips")).to_contain_text(AUTHOR[:58])
    expect(page.locator(MARKUP)).to_have_count(0)

    visit(page, app, "knowledge_graph", q=QUESTION, authors=f"{AUTHOR}?")
    expect(page.get_by_test_id("stAlert")).to_contain_text(AUTHOR)
    expect(page.locator(MARKUP)).to_have_count(0)

    visit(page, app, "knowledge_graph", q=QUESTION)
    expect(path_rows(page).first).to_contain_text(NAME)
    click(button(page, "Download"))
    download(page, "works offline").save_as(tmp_path / "network.html")
    expect(page.locator(MARKUP)).to_have_count(0)

    page.goto((tmp_path / "network.html").as_uri())
    network(page).wait_for()
    expect(page.locator("section").first).to_contain_text(NAME)
    expect(page.locator(MARKUP)).to_have_count(0)


def test_a_wrong_relation_is_hidden_and_comes_back(page, app, own):
    relation = own.graph(QUESTION).paths[0].steps[-1].edge
    visit(page, app, "knowledge_graph", q=QUESTION)
    before = drawing_id(page)
    click_on_canvas(page, relation.id)
    expect(panel(page)).to_contain_text(relation.description)
    click(button(page, "Hide as wrong"))
    expect(network(page)).not_to_have_attribute("data-drawing", before)
    assert own.browse.relation(relation.id) is None

    click(button(page, "Undo"))
    expect(network(page)).to_have_attribute("data-drawing", before)
    assert own.browse.relation(relation.id) is not None


def test_a_pdf_hit_shows_its_page_with_the_passage_marked(page, app):
    visit(page, app, "document_library", q="spring tides", strategy="keyword")
    click(button(page, "Read on page 2"))
    source = page.get_by_role("dialog").get_by_test_id("stImage").locator("img").evaluate("image => image.src")
    picture = Image.open(io.BytesIO(page.request.get(source).body())).convert("RGB")
    assert sum(count for count, (red, _, blue) in picture.getcolors(2**24) if red - blue > 100) > 1_000


def test_a_saved_synonym_widens_the_search(page, app, own):
    visit(page, app, "document_library", q="wharf", strategy="keyword")
    expect(page.get_by_text("No passage matches")).to_be_visible()
    click(button(page, "Synonyms"))
    fill(page.get_by_role("textbox", name="Words that mean the same"), "wharf, quay")
    click(button(page, "Save and use"))
    expect(cards(page).first.locator("mark")).to_have_text("quay")
    assert own.preferences.synonyms() == [["wharf", "quay"]]


def test_an_llm_is_used_only_once_chosen_and_its_failure_shows(page, app, llm):
    visit(page, app, "knowledge_graph", q=QUESTION)
    expect(page.get_by_text("Nothing leaves this machine.")).to_be_visible()
    assert llm.requests == []

    llm.respond = lambda request: Reply("Bad request", status=400)
    choose(page, "Language model", "Gemini")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("are sent to 127.0.0.1")
    expect(page.locator(".st-key-notices")).to_contain_text("Gemini")
    calls = len(llm.requests)
    click(page.get_by_role("radio", name="Heat"))
    expect(network(page)).to_have_attribute("data-step", "heat")
    assert len(llm.requests) == calls > 0


def test_the_picker_switches_library_and_drops_the_filters(page, app):
    visit(page, app, "document_library", q="anvils", books=TITLE)
    choose(page, "Library", "sample")
    expect(button(page, "What is market segmentation?")).to_be_visible()
    ask(page, "segmentation")
    expect(cards(page).first).to_contain_text("Finding Your Customers")
    click(page.get_by_role("link", name="Home"))
    expect(page.locator(".st-key-shelf")).to_contain_text("Brands and Loyalty")
