import csv
import io

from playwright.sync_api import expect

from retrieval.records.filters import Filters
from retrieval.records.search import SearchOptions
from retrieval.text.sentences import sentences
from tests.browser.reading import (
    ask,
    button,
    cards,
    choose,
    click,
    double_click,
    download,
    expect_cards,
    fill,
    network,
    panel,
    parameters,
    picture,
    press_key,
    reload,
)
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

    click(button(card, "Cite"))
    expect(page.get_by_test_id("stCode")).to_have_text(hit.citation.text)
    page.context.grant_permissions(["clipboard-read"])
    click(button(page, "Copy the citation"))
    assert page.evaluate("navigator.clipboard.readText()") == hit.citation.text
    press_key(page, "Escape")
    click(button(card, "Read in context"))
    neighbours = [passage for passage in sample.browse.around(hit) if passage.id != hit.id]
    expect(page.get_by_role("dialog").locator(".hl-beside")).to_have_text([passage.content for passage in neighbours])

    entity = sample.browse.passage_entities([hit.id])[hit.id][0]
    click(page.get_by_role("dialog").get_by_role("link", name=entity.name, exact=True))
    expect(panel(page).locator(".hl-title")).to_have_text(entity.name)


def test_widgets_change_the_search_and_a_reload_keeps_it(page, sample_app, sample):
    visit(page, sample_app, "document_library", q=QUESTION)
    choose(page, "Books", "Brands and Loyalty")
    filters = Filters(books="Brands and Loyalty")
    expect_cards(page, sample.search(QUESTION, filters).hits)
    click(page.get_by_role("radio", name="Keyword"))
    click(page.get_by_text("Rerank", exact=True))
    hits = sample.search(QUESTION, filters, SearchOptions(strategy="keyword", rerank="cross-encoder")).hits
    expect(cards(page).first.locator(".hl-score")).to_contain_text("rerank")
    expect_cards(page, hits)
    reload(page)
    expect_cards(page, hits)


def test_a_refused_option_leaves_the_others_and_a_double_click_leaves_out_one(page, sample_app):
    visit(page, sample_app, "document_library", q=QUESTION, top_k=7, semantic_weight=0)
    click(button(page, "Options"))
    fill(page.get_by_role("spinbutton", name="Keyword weight"), "0")
    press_key(page, "Enter")
    expect(page.get_by_text("That change was not made")).to_be_visible()
    assert parameters(page).keys() == {"library", "q", "top_k", "semantic_weight"}
    press_key(page, "Escape")
    double_click(page, button(cards(page).first, "Leave out"))
    expect(button(page, "Left out: passage")).to_be_visible()
    assert len(parameters(page)["exclude_ids"]) == 1


def test_a_typed_chapter_is_the_filter_and_its_listing_is_a_whole_csv(page, sample_app, sample):
    visit(page, sample_app, "document_library", shown=2)
    fill(page.get_by_role("combobox", name="Chapters"), "Chapter 1")
    press_key(page, "Enter")
    passages, total = sample.browse.filtered_passages(Filters(chapters="Chapter 1"), 1_000)
    expect_cards(page, passages[:2])
    assert parameters(page)["chapters"] == ["Chapter 1"]
    table = download(page, "CSV").path().read_text(encoding="utf-8-sig")
    assert [row["id"] for row in csv.DictReader(io.StringIO(table))] == [passage.id for passage in passages]
    click(button(page, f"Show {total - 2} more passages"))
    expect_cards(page, passages)


def test_every_cited_passage_is_shown_with_its_sentence_and_a_search_goes_on(page, sample_app, sample):
    passages = sample.browse.filtered_passages(Filters(), 15)[0][::-1]
    last = sentences(max(passages, key=lambda passage: len(passage.content)).content)[-1]
    visit(page, sample_app, "document_library", q=QUESTION, ids=[*(p.id for p in passages), "gone"], marks=last)
    expect_cards(page, passages)
    expect(cards(page).locator("mark")).to_have_text([last])
    expect(page.get_by_text("no longer holds 1 cited passage")).to_be_visible()

    click(button(page, "Search their sections"))
    expect(page.get_by_text("These are the best 10 of the")).to_be_visible()
    click(button(page, "Show more"))
    sections = Filters.from_citations(passage.citation for passage in passages)
    # Repeated text is one result.
    distinct = {passage.content for passage in sample.browse.filtered_passages(sections, 100)[0]}
    expect(cards(page)).to_have_count(len(distinct))


def test_an_empty_result_names_the_filter_and_offers_to_drop_it(page, sample_app, sample):
    visit(page, sample_app, "document_library", q=QUESTION, books="Brands and Loyalty", chapters="Chapter 99")
    expect(page.get_by_text("No passage passes this filter. Chapter: Chapter 99")).to_be_visible()
    click(button(page, "Drop the “Chapter” filter"))
    expect_cards(page, sample.search(QUESTION, Filters(books="Brands and Loyalty")).hits)


def test_a_filter_that_the_question_names_is_only_offered(page, sample_app, sample):
    question = "What does Pricing and Channels say about loyalty?"
    visit(page, sample_app, "document_library", q=question)
    expect_cards(page, sample.search(question).hits)
    click(button(page, "Filter by Book: Pricing and Channels"))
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
    ask(page, "zzyzx")
    expect(page.get_by_role("heading", name="Keyword found nothing")).to_be_visible()


def test_a_chain_is_shown_and_leads_to_the_answers_path(page, sample_app, sample):
    chains = sample.search(TWO_HOPS, options=SearchOptions(strategy="multihop")).chains
    number, chain = next((n, chain) for n, chain in enumerate(chains, 1) if chain.links[-1].bridge)
    visit(page, sample_app, "document_library", q=TWO_HOPS, strategy="multihop")
    click(page.get_by_role("tab", name=f"Chain {number}"))
    for link in chain.links:
        for words in (link.sub_question, link.sentence, link.bridge):
            expect(page.locator(".hl-chain").filter(visible=True)).to_contain_text(words)

    click(page.get_by_role("link", name="Draw the path to the answer"))
    network(page).wait_for()
    settled(page)
    expect(page.get_by_role("textbox", name="Question")).to_have_value(TWO_HOPS)
    ends = {id_ for step in sample.graph(TWO_HOPS).paths[0].steps for id_ in (step.from_id, step.to_id)}
    assert ends <= set(picture(page, "picture.boldEdges.flatMap(edge => [edge.from, edge.to])"))
