"""What was typed or chosen is neither lost nor carried where it does not belong."""

import threading

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.browser.reading import (
    button,
    click,
    drawing_id,
    network,
    panel,
    parameters,
    path_rows,
    picture,
    press_key,
    reload,
)
from tests.browser.running import settled, visit, wait_until
from tests.browser.test_ask import replies, say
from tests.browser.test_knowledge_graph import QUESTION, conclusion
from tests.llm_server import MALFORMED, llm_server
from tests.support import copy_home


def go_to(page, title):
    click(page.get_by_test_id("stSidebarNavLink").filter(has_text=title))
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()


def type_entity(page, label, text):
    box = page.get_by_role("combobox", name=label, exact=True)
    click(box)
    box.press_sequentially(text)
    expect(box).to_have_value(text)
    press_key(page, "Enter")
    return box


def entity_id(library, name):
    return library.browse.entities(name, limit=1)[0].id


def test_the_graphs_question_and_pins_outlast_a_visit_to_another_page(page, sample_app, sample):
    pin = entity_id(sample, "stockout")
    visit(page, sample_app, "knowledge_graph", q=QUESTION, pinned=pin)
    go_to(page, "Findings")
    go_to(page, "Knowledge Graph")
    expect(page.get_by_role("textbox", name="Question")).to_have_value(QUESTION)
    expect(button(page, "Pinned: stockout")).to_be_visible()
    assert parameters(page)["pinned"] == [pin]


def test_a_chat_outlasts_reloads_and_can_be_followed_up(page, sample_app):
    visit(page, sample_app, "ask")
    say(page, "What is market segmentation?", "Quoted from the library")
    for _ in range(2):
        reload(page)
        expect(replies(page)).to_have_count(1)
    say(page, "and its types?", "Read as: What are the types of market segmentation?")
    click(button(page, "New chat"))
    expect(replies(page)).to_have_count(0)
    reload(page)
    expect(page.get_by_text("Try a question")).to_be_visible()
    expect(replies(page)).to_have_count(0)


def test_an_entity_box_takes_all_that_is_typed_and_its_best_match(page, sample_app, sample):
    visit(page, sample_app, "knowledge_graph", mode="connect", start=entity_id(sample, "brand"))
    box = type_entity(page, "From", "brand loyalty")
    expect(box).to_have_attribute("placeholder", "From: brand loyalty")
    settled(page)
    press_key(page, "Escape")
    box = type_entity(page, "To", "Tidewren")
    expect(box).to_have_attribute("placeholder", "To: Tidewren Coffee")
    settled(page)
    assert parameters(page)["start"] == [entity_id(sample, "brand loyalty")]
    expect(page.get_by_text("There is no entity")).to_have_count(0)

    click(page.get_by_role("radio", name="Entities", exact=True))
    type_entity(page, "Find an entity", "Tidewren")
    expect(page.get_by_role("heading", name="Tidewren Coffee")).to_be_visible()


def test_what_a_question_left_out_can_be_connected_and_stays_left_out_of_it(page, sample_app, sample):
    ends = {"start": "stockout", "end": "customer churn"}
    visit(page, sample_app, "knowledge_graph", q=QUESTION, excluded=entity_id(sample, "customer churn"), **ends)
    click(page.get_by_role("radio", name="Connect two entities"))
    expect(conclusion(page)).to_contain_text("are linked directly")
    expect(page.get_by_role("button", name="Left out")).to_have_count(0)
    click(page.get_by_role("radio", name="Ask a question"))
    expect(button(page, "Left out: customer churn")).to_be_visible()


def test_leaving_out_a_bridge_shows_the_new_path_from_the_same_side(page, sample_app):
    def left_end():
        return picture(page, "picture.drawing.nodes.filter((n) => n.y === 0).sort((a, b) => a.x - b.x)[0].label")

    page.set_viewport_size({"width": 1440, "height": 700})
    visit(page, sample_app, "knowledge_graph", q="How do stockouts affect customer lifetime value?")
    before, drawing = left_end(), drawing_id(page)
    leave_out = button(page, "Leave out customer churn")
    leave_out.scroll_into_view_if_needed()
    assert panel(page).evaluate("panel => panel.scrollTop") > 0
    click(leave_out)
    expect(network(page)).not_to_have_attribute("data-drawing", drawing)
    expect(path_rows(page).first).to_be_in_viewport()
    assert (panel(page).evaluate("panel => panel.scrollTop"), left_end()) == (0, before)


def test_home_scrolls_over_its_map_and_brings_an_opened_theme_into_view(page, sample_app, sample):
    visit(page, sample_app)
    scale = picture(page, "picture.network.getScale()")
    network(page).hover()
    page.mouse.wheel(0, 900)
    expect(page.get_by_role("heading", level=1)).not_to_be_in_viewport()
    assert picture(page, "picture.network.getScale()") == scale
    theme = sample.themes()[-1]
    click(page.locator(f".st-key-row_theme_{theme.id} button"))
    expect(page.get_by_role("heading", name=theme.name, exact=True)).to_be_in_viewport()
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()


def test_the_page_can_be_used_before_the_answer_which_undoes_no_click(page, start_app, sample_home, tmp_path):
    go_on, looks = threading.Event(), []

    def lag(connection):
        """Every timed look at the job is as out of date as the first."""
        app = connection.connect_to_server()

        def forward(frame):
            if BackMsg.FromString(frame).rerun_script.is_auto_rerun:
                looks.append(frame)
                frame = looks[0]
            app.send(frame)

        connection.on_message(forward)

    page.route_web_socket("**/_stcore/stream", lag)
    with llm_server() as server:
        server.respond = lambda request: go_on.wait() and MALFORMED
        try:
            app = start_app(copy_home(sample_home, tmp_path), server.environment())
            page.goto(app.url("knowledge_graph", library="sample", q=QUESTION))
            expect(network(page)).to_have_attribute("data-step", "heat")
            expect(page.get_by_role("status").filter(has_text="Reading for the answer")).to_be_visible()
            wait_until(lambda: page.title() and looks)
            page.get_by_role("radio", name="Starting points").click()
            expect(panel(page)).to_contain_text("named in the question")
            page.locator('[class*="st-key-row_entity_"] button').first.click()
            expect(button(page, "Back")).to_be_visible()
        finally:
            go_on.set()
        expect(conclusion(page)).to_contain_text("Stannow Cross")
        expect(page.get_by_role("textbox", name="Question")).to_have_value(QUESTION)
        expect(page.get_by_role("radio", name="Ask a question")).to_be_checked()
        click(button(page, "Back"))
        expect(panel(page)).to_contain_text("named in the question")
        assert parameters(page)["step"] == ["seeds"]
