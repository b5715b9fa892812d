"""Acting on a page and reading it. Each helper waits for the page, so that a test cannot outrun it.

Playwright's own `click` and `fill` are for the tests that act on a busy page on purpose.
"""

from contextlib import contextmanager
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from tests.browser.running import settled

# A search's panel is named after its drawing, which the picture takes up a moment later.
IS_DRAWN = """() => {
  const panel = [...document.querySelectorAll("[class*=st-key-panel_]")].map((one) => one.className).join();
  const [, drawing] = panel.match(/st-key-panel_([0-9a-f]{16})/) ?? [];
  const shown = [document, ...[...document.querySelectorAll("*")].map((one) => one.shadowRoot)]
    .map((root) => root?.querySelector(".hl-network[data-drawing]")).find(Boolean);
  return shown && (!drawing || shown.dataset.drawing === drawing);
}"""


@contextmanager
def at_rest(page):
    """What is done inside starts on a page at rest, and has had its effect at the end."""
    settled(page)
    yield
    settled(page)


def click(control, **how):
    with at_rest(control.page):
        control.click(**how)


def fill(box, text):
    with at_rest(box.page):
        box.fill(text)


def press_key(page, key):
    with at_rest(page):
        page.keyboard.press(key)


def go_back(page):
    with at_rest(page):
        page.go_back()


def reload(page):
    with at_rest(page):
        page.reload()


def network(page):
    return page.locator(".hl-network[data-drawing]")


def picture(page, expression):
    settled(page)
    page.wait_for_function(IS_DRAWN)
    return network(page).evaluate(f"({{ picture }}) => {expression}")


def drawing_id(page):
    return picture(page, "picture.drawing.id")


def click_on_canvas(page, node_or_edge_id):
    """The picture is fitted to its box a moment after it appears, so wait until the target holds still."""
    before, point = None, picture(page, f"picture.pointOf({node_or_edge_id!r})")
    while point != before:
        before, point = point, picture(page, f"picture.pointOf({node_or_edge_id!r})")
    click(network(page).locator("canvas"), position=point)


def panel(page):
    return page.locator('[class*="st-key-panel_"]')


def path_rows(page):
    return page.locator('[class*="st-key-row_path_"] button')


def cards(page, side=""):
    return page.locator(f'[class*="st-key-card_{side}"]')


def expect_cards(page, passages, side=""):
    """Waits until exactly these passages are shown, in this order."""
    assert passages
    expect(cards(page, side)).to_have_count(len(passages))
    for place, passage in enumerate(passages):
        expect(cards(page, side).nth(place)).to_contain_class(f"st-key-card_{side}{passage.id}")
    settled(page)


def button(page, words):
    return page.get_by_role("button", name=words).filter(visible=True).first


def ask(page, question):
    fill(page.get_by_role("textbox", name="Question"), question)
    press_key(page, "Enter")


def choose(page, label, words):
    box = page.get_by_role("combobox", name=label)
    fill(box, words)
    takes_several = box.evaluate("box => Boolean(box.closest('[data-testid=stMultiSelect]'))")
    click(page.get_by_role("option", name=words).first)
    # A list that takes several values stays open, and hides the rest of the page from assistive tools.
    # In any other, Escape would clear the choice.
    if takes_several:
        press_key(page, "Escape")


def parameters(page):
    settled(page)
    return parse_qs(urlparse(page.url).query)


def download(page, words):
    settled(page)
    with page.expect_download() as started:
        button(page, words).click()
    return started.value


def double_click(page, control):
    """As a hand does it: 200 ms apart, on whatever is under the pointer by then."""
    with at_rest(page):
        control.click()
        page.wait_for_timeout(200)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)


def select_row(page, number):
    """From 1. The table is a canvas, which has been laid out once it has cells for assistive tools."""
    table = page.get_by_test_id("stDataFrame")
    expect(table.locator('[role="gridcell"]').first).to_be_attached()
    click(table, position={"x": 15, "y": 35 * number + 17})


def shows(page, text):
    """A table repeats its text in hidden cells, for screen readers, a moment after it is drawn."""
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()
    settled(page)
