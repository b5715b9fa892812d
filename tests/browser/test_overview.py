from playwright.sync_api import expect

from tests.browser.reading import (
    ask,
    click_on_canvas,
    go_back,
    parameters,
    shows,
)
from tests.browser.running import visit


def test_home_opens_a_theme_and_back_returns_from_a_question(page, sample_app, sample):
    theme = sample.themes()[0]
    visit(page, sample_app, "")
    click_on_canvas(page, theme.id)
    expect(page.get_by_role("heading", name=theme.name)).to_be_visible()
    shows(page, theme.sentences[0].text)
    assert parameters(page)["theme"] == [theme.id]
    at_home = page.url
    ask(page, "What is this about?")
    expect(page.locator(".hl-answer .hl-cite").first).to_be_visible()
    assert parameters(page)["themes"] == [theme.id]
    go_back(page)
    expect(page).to_have_url(at_home)
