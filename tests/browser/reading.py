"""Reading and clicking the network and the result cards."""

from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from tests.browser.running import settled


def network(page):
    return page.locator(".hl-network[data-drawing]")


def picture(page, expression):
    return network(page).evaluate(f"({{ picture }}) => {expression}")


def click_on_canvas(page, node_or_edge_id):
    """The picture is fitted to its box a moment after it appears, so wait until the target holds still."""
    before, point = None, network(page).evaluate("(root, id) => root.picture.pointOf(id)", node_or_edge_id)
    while point != before:
        page.wait_for_timeout(300)
        before, point = point, network(page).evaluate("(root, id) => root.picture.pointOf(id)", node_or_edge_id)
    network(page).locator("canvas").click(position=point)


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
    box = page.get_by_role("textbox", name="Question")
    box.fill(question)
    box.press("Enter")


def choose(page, label, words):
    box = page.get_by_role("combobox", name=label)
    takes_several = box.evaluate("box => Boolean(box.closest('[data-testid=stMultiSelect]'))")
    box.fill(words)
    page.get_by_role("option", name=words).first.click()
    # A list that takes several values stays open, and hides the rest of the page from assistive tools.
    # In any other, Escape would clear the choice.
    if takes_several:
        page.keyboard.press("Escape")


def parameters(page):
    return parse_qs(urlparse(page.url).query)


def download(page, words):
    with page.expect_download() as started:
        button(page, words).click()
    return started.value


def double_click(page, control):
    """As a hand does it: 200 ms apart, on whatever is under the pointer by then."""
    control.click()
    page.wait_for_timeout(200)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
