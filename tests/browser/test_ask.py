"""The Ask page."""

import re
import threading

from playwright.sync_api import expect

from retrieval import Library, Settings
from tests.browser.reading import (
    button,
    choose,
    click,
    download,
    fill,
    go_back,
    network,
    parameters,
    path_rows,
    press_key,
)
from tests.browser.running import settled, visit
from tests.llm_server import Reply, default_reply, llm_server
from tests.support import copy_home


def replies(page):
    return page.locator(".hl-reply")


def say(page, question, expected):
    fill(page.get_by_test_id("stChatInputTextArea"), question)
    press_key(page, "Enter")
    expect(replies(page).last).to_contain_text(expected)


def test_a_conversation_its_passages_its_reasoning_and_its_download(page, sample_app):
    visit(page, sample_app, "ask", books="Finding Your Customers")
    click(button(page, "What is market segmentation?"))
    expect(replies(page)).to_contain_text("Quoted from the library")
    say(page, "and its types?", "Read as: What are the types of market segmentation?")

    click(replies(page).last.get_by_role("button", name="Passage 1").first)
    expect(page.get_by_role("dialog").locator("mark").first).to_contain_text("There are four types")
    click(page.get_by_role("dialog").get_by_role("button", name="Close"))

    text = download(page, "Download").path().read_text(encoding="utf-8")
    assert "## and its types?\n\nRead as: What are the types" in text
    assert text.count("[1] Finding Your Customers — Chapter 1") == 2

    click(button(page, "How it was found"))
    expect(page.get_by_text(re.compile(r"^\d+ entities · 40 relations$")).filter(visible=True)).to_have_count(1)
    press_key(page, "Escape")

    click(page.get_by_role("link", name="Show the reasoning").last)
    expect(network(page)).to_be_visible()
    assert parameters(page)["q"] == ["What are the types of market segmentation?"]
    assert parameters(page)["books"] == ["Finding Your Customers"]
    go_back(page)
    expect(replies(page)).to_have_count(2)

    other = page.context.new_page()
    visit(other, sample_app, "ask")
    expect(other.get_by_text("Try a question")).to_be_visible()
    expect(replies(other)).to_have_count(0)


def test_the_short_answer_its_reasoning_and_a_source_that_changes(page, start_app, sample_home, tmp_path):
    home = copy_home(sample_home, tmp_path)
    visit(page, start_app(home), "ask", library="sample")
    say(page, "Where is the company that delivers Tidewren Coffee's bottled coffee based?", "Stannow Cross")
    expect(replies(page).locator(".hl-short")).to_have_text("Stannow Cross")
    expect(replies(page).locator("mark.hl-found").first).to_have_text("Stannow Cross")
    names = replies(page).locator(".hl-path > div:first-child > span:nth-child(odd)").all_inner_texts()
    assert (names[0], names[-1]) == ("Tidewren Coffee", "Stannow Cross")

    click(page.get_by_role("link", name="Show the reasoning"))
    expect(page.locator(".hl-verdict").first).to_contain_text("Stannow Cross")
    for name in names:
        expect(path_rows(page).first).to_contain_text(name)
    settled(page)
    with Library("sample", Settings(home=home)) as library:
        library.remove("Pricing and Channels")
    go_back(page)
    expect(page.get_by_test_id("stAlert")).to_contain_text("has been changed or removed since")
    assert "has been changed or removed since" in download(page, "Download").path().read_text(encoding="utf-8")


def test_a_filter_that_leaves_nothing_can_be_dropped(page, sample_app):
    visit(page, sample_app, "ask", authors="Nobody")
    say(page, "What is greenwashing?", "No passage passes")
    click(button(page, "Drop the “Author” filter"))
    click(button(page, "Ask again"))
    expect(replies(page)).to_contain_text("environmental virtue")
    click(button(page, "New chat"))
    expect(replies(page)).to_have_count(0)


def test_an_llms_words_stay_words_and_each_library_has_its_own_chat(page, start_app, sample_home, tmp_path):
    written = "It costs $5 and $10 [1]. See ![a](http://example.invalid/a.png) <img src=http://example.invalid/b>."
    home = copy_home(sample_home, tmp_path)
    Library("other", Settings(home=home)).close()
    with llm_server() as server:
        server.respond = lambda request: Reply(written, finish="cut")
        visit(page, start_app(home, server.environment()), "ask", library="sample", mode="naive")
        say(page, "What is greenwashing?", "It costs $5 and $10")
    expect(replies(page)).to_contain_text("<img src=")
    expect(replies(page).locator("img, a, .katex")).to_have_count(0)
    expect(replies(page).get_by_text("no source")).to_have_count(1)
    expect(replies(page)).to_contain_text("environmental virtue")
    expect(page.get_by_text("broke off")).to_be_visible()
    assert sum("stream" in request.path for request in server.requests) == 1

    choose(page, "Library", "other")
    expect(replies(page)).to_have_count(0)
    choose(page, "Library", "sample")
    expect(replies(page)).to_have_count(1)


def test_reading_stops_when_the_tab_leaves_and_starts_again_when_it_is_back(page, start_app, sample_home, tmp_path):
    asked, go_on = threading.Event(), threading.Event()

    def respond(request):
        asked.set()
        go_on.wait()
        return Reply("It divides a market [1].") if request.is_stream else default_reply(request)

    with llm_server() as server:
        server.respond = respond
        app = start_app(copy_home(sample_home, tmp_path), server.environment())
        visit(page, app, "ask", library="sample")
        page.get_by_test_id("stChatInputTextArea").fill("Who founded Tidewren Coffee?")
        page.keyboard.press("Enter")
        assert asked.wait(120)
        page.goto("about:blank")
        # Longer than a reload is given.
        page.wait_for_timeout(6_000)
        go_on.set()
        page.wait_for_timeout(4_000)
        assert len(server.requests) == 1
        visit(page, app, "ask", library="sample")
        expect(replies(page)).to_contain_text("It divides a market")
