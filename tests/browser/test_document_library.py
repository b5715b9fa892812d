import csv
import io

from playwright.sync_api import expect

from retrieval.records.filters import Filters
from retrieval.records.search import SearchOptions
from tests.browser.reading import ask, button, cards, choose, download, expect_cards, network, panel, picture
from tests.browser.running import settled, visit

QUESTION = "How do discounts affect brand loyalty?"
TWO_HOPS = "Which company delivers the product that Tidewren Coffee launched for ferry commuters?"


def test_a_card_explains_cites_and_leads_on(page, sample_app, sample):
    visit(page, sample_app, "document_library")
    ask(page, QUESTION)
    hits = sample.search(QUESTION).hits
    expect_cards(page, hits)
    card, hit = cards(page).first, hits[0]
    expect(card.locator(".hl-score")).to_contain_text(f"semantic {hit.explanation.parts['semantic']:.2f}")
    assert {word.lower() for word in card.locator("mark").all_inner_texts()} <= set(hit.explanation.matched_terms)
    expect(card.locator("mark").first).to_be_visible()

    table = download(page, "CSV").path().read_bytes()
    assert table.startswith(b"\xef\xbb\xbf")
    assert [row["id"] for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig")))] == [hit.id for hit in hits]

    button(card, "Cite").click()
    expect(page.get_by_test_id("stCode")).to_have_text(hit.citation.text)
    page.keyboard.press("Escape")
    button(card, "Read in context").click()
    neighbours = [passage for passage in sample.browse.around(hit) if passage.id != hit.id]
    expect(page.get_by_role("dialog").locator(".hl-beside")).to_have_text([passage.content for passage in neighbours])

    entity = sample.browse.passage_entities([hit.id])[hit.id][0]
    page.get_by_role("dialog").get_by_role("link", name=entity.name, exact=True).click()
    expect(panel(page).locator(".hl-title")).to_have_text(entity.name)


def test_widgets_change_the_search_and_a_reload_keeps_it(page, sample_app, sample):
    visit(page, sample_app, "document_library", q=QUESTION)
    choose(page, "Books", "Brands and Loyalty")
    filters = Filters(books="Brands and Loyalty")
    expect_cards(page, sample.search(QUESTION, filters).hits)
    page.get_by_role("radio", name="Keyword").click()
    page.get_by_text("Rerank", exact=True).click()
    hits = sample.search(QUESTION, filters, SearchOptions(strategy="keyword", rerank="cross-encoder")).hits
    expect(cards(page).first.locator(".hl-score")).to_contain_text("rerank")
    expect_cards(page, hits)
    page.reload()
    expect_cards(page, hits)


def test_an_empty_result_names_the_filter_and_offers_to_drop_it(page, sample_app, sample):
    visit(page, sample_app, "document_library", q=QUESTION, books="Brands and Loyalty", chapters="Chapter 99")
    expect(page.get_by_text("No passage passes this filter. Chapter: Chapter 99")).to_be_visible()
    button(page, "Drop the “Chapter” filter").click()
    expect_cards(page, sample.search(QUESTION, Filters(books="Brands and Loyalty")).hits)


def test_a_filter_that_the_question_names_is_only_offered(page, sample_app, sample):
    question = "What does Pricing and Channels say about loyalty?"
    visit(page, sample_app, "document_library", q=question)
    expect_cards(page, sample.search(question).hits)
    button(page, "Filter by Book: Pricing and Channels").click()
    expect_cards(page, sample.search(question, Filters(books="Pricing and Channels")).hits)


def test_a_weak_best_hit_and_autos_choice_are_told(page, sample_app):
    visit(page, sample_app, "document_library", q="Why do neutron stars emit gravitational waves?", strategy="auto")
    expect(page.get_by_text("Auto chose")).to_be_visible()
    expect(page.get_by_text("Even the best match is weak")).to_be_visible()


def test_two_strategies_side_by_side(page, sample_app, sample):
    visit(page, sample_app, "document_library", q=QUESTION, strategy="keyword")
    choose(page, "Compare with", "Semantic")
    left, right = (sample.search(QUESTION, options=SearchOptions(strategy=s)).hits for s in ("keyword", "semantic"))
    expect_cards(page, left, "left_")
    expect_cards(page, right, "right_")
    own = {hit.id for hit in left} - {hit.id for hit in right}
    assert own
    expect(page.get_by_text("Only Keyword found this")).to_have_count(len(own))
    for id_ in own:
        expect(page.locator(f".st-key-card_left_{id_}")).to_contain_text("Only Keyword found this")


def test_a_chain_is_shown_and_can_be_drawn(page, sample_app, sample):
    chains = sample.search(TWO_HOPS, options=SearchOptions(strategy="multihop")).chains
    number, chain = next((n, chain) for n, chain in enumerate(chains, 1) if chain.links[-1].bridge)
    visit(page, sample_app, "document_library", q=TWO_HOPS, strategy="multihop")
    page.get_by_role("tab", name=f"Chain {number}").click()
    for link in chain.links:
        for words in (link.sub_question, link.sentence, link.bridge):
            expect(page.locator(".hl-chain").filter(visible=True)).to_contain_text(words)

    page.get_by_role("link", name="Draw this chain").click()
    network(page).wait_for()
    settled(page)
    expect(page.get_by_role("textbox", name="Question")).to_have_value(TWO_HOPS)
    stops = {id_ for link in chain.links for id_ in (link.bridge_id, link.citation.passage_id) if id_}
    assert set(picture(page, "picture.boldEdges.map(edge => edge.to)")) == stops
