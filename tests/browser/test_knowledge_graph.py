import json
from itertools import combinations

import pytest
from playwright.sync_api import expect

from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions
from tests.browser.reading import (
    ask,
    button,
    choose,
    click_on_canvas,
    download,
    expect_cards,
    network,
    panel,
    parameters,
    path_rows,
    picture,
)
from tests.browser.running import settled, visit

QUESTION = "How does market segmentation relate to brand loyalty?"


@pytest.fixture(scope="module")
def trace(sample):
    return sample.graph(QUESTION)


@pytest.fixture
def asked(page, sample_app):
    visit(page, sample_app, "knowledge_graph", q=QUESTION)
    network(page).wait_for()
    return page


def bold_edges(page):
    return set(picture(page, "picture.boldEdges.map(edge => edge.id)"))


def test_ask_click_a_node_and_carry_it_over(page, sample_app, sample, trace):
    visit(page, sample_app)
    ask(page, QUESTION)
    expect(path_rows(page).first).to_contain_text(trace.paths[0].nodes[1])
    expect(network(page)).to_have_attribute("data-step", "paths")
    settled(page)

    bridge = trace.paths[0].steps[0]
    click_on_canvas(page, bridge.to_id)
    expect(panel(page).locator(".hl-title")).to_have_text(bridge.to_name)
    expect(panel(page)).to_contain_text("Where its heat came from")

    page.get_by_role("link", name="Passages that mention it").click()
    expect_cards(page, sample.search(QUESTION, Filters(entities=[bridge.to_id])).hits)
    expect(page.get_by_role("textbox", name="Question")).to_have_value(QUESTION)
    expect(page.locator('[class*="st-key-url_entities"]')).to_contain_text(bridge.to_name)

    button(page, f"Entity: {bridge.to_name}").click()
    expect_cards(page, sample.search(QUESTION).hits)


def test_a_path_carries_exactly_its_sections_and_a_hop_its_own(asked, sample, trace):
    number, path = next((n, p) for n, p in enumerate(trace.paths) if len({s.document_id for s in p.sources}) > 1)
    path_rows(asked).nth(number).click()
    expect(panel(asked).locator(".hl-quote").first).to_have_text(path.steps[0].edge.description)
    settled(asked)
    assert bold_edges(asked) == {step.edge.id for step in path.steps}

    asked.get_by_role("link", name="Passages behind the whole path").click()
    hits = sample.search(QUESTION, Filters.from_citations(path.sources)).hits
    expect_cards(asked, hits)
    assert {(hit.document_id, hit.headings) for hit in hits} == {(s.document_id, s.headings) for s in path.sources}

    asked.go_back()
    expect(panel(asked)).to_contain_text("Why this path")
    settled(asked)
    click_on_canvas(asked, path.steps[0].edge.id)
    expect(panel(asked)).to_contain_text("Confidence")
    asked.get_by_role("link", name="Passages behind this hop").first.click()
    expect_cards(asked, sample.search(QUESTION, Filters.from_citations(path.sources[:1])).hits)


def test_leaving_an_entity_out_reroutes_the_paths(asked, sample, trace):
    bridge = trace.paths[0].steps[0]
    rerouted = sample.graph(QUESTION, options=GraphOptions(excluded=(bridge.to_id,)))
    before = network(asked).get_attribute("data-drawing")
    click_on_canvas(asked, bridge.to_id)
    button(asked, "Leave out").click()
    expect(network(asked)).not_to_have_attribute("data-drawing", before)
    assert bridge.to_id not in picture(asked, "picture.nodes.getIds()")
    assert rerouted.paths[0].connects_named
    assert bold_edges(asked) == {step.edge.id for path in rerouted.paths for step in path.steps}

    button(asked, f"Left out: {bridge.to_name}").click()
    expect(network(asked)).to_have_attribute("data-drawing", before)


def test_the_steps_hold_still_and_labels_never_overlap(asked, trace):
    positions = picture(asked, "picture.network.getPositions()")
    for words, step in (("Starting points", "seeds"), ("Sub-graph", "subgraph"), ("Heat", "heat"), ("Paths", "paths")):
        asked.get_by_role("radio", name=words).click()
        expect(network(asked)).to_have_attribute("data-step", step)
        expect(panel(asked).get_by_role("heading").first).to_contain_text(words)
        labels = picture(asked, "(picture.network.redraw(), picture.labels)")
        if step == "seeds":
            assert {label["id"] for label in labels} == {seed.id for seed in trace.seeds}
        for a, b in combinations(labels, 2):
            assert any(a[at] + a[by] <= b[at] or b[at] + b[by] <= a[at] for at, by in ("xw", "yh"))
        assert picture(asked, "picture.network.getPositions()") == positions
    assert {label["route"] for label in labels if "route" in label} == {path.id for path in trace.paths}


def test_the_address_reproduces_the_view(asked):
    before = network(asked).get_attribute("data-drawing")
    button(asked, "Filters").click()
    choose(asked, "Authors", "Quillhaven Brand Council")
    expect(network(asked)).not_to_have_attribute("data-drawing", before)
    asked.locator("h1").click()
    settled(asked)
    path_rows(asked).first.click()
    expect(panel(asked)).to_contain_text("Why this path")
    settled(asked)

    other = asked.context.new_page()
    other.goto(asked.url)
    expect(network(other)).to_have_attribute("data-drawing", network(asked).get_attribute("data-drawing"))
    expect(panel(other).locator(".hl-quote")).to_have_text(panel(asked).locator(".hl-quote").all_inner_texts())
    assert bold_edges(other) == bold_edges(asked)
    assert parameters(other)["authors"] == ["Quillhaven Brand Council"]


def test_connecting_two_entities(page, sample_app, sample):
    visit(page, sample_app, "knowledge_graph", mode="connect", start="stockout")
    choose(page, "To", "customer lifetime value")
    paths = sample.connect("stockout", "customer lifetime value").paths
    expect(path_rows(page)).to_have_count(len(paths))
    expect(path_rows(page).first).to_contain_text(paths[0].nodes[1])


def test_downloads_and_the_file_works_offline(asked, trace, tmp_path):
    drawn = picture(asked, "picture.network.getPositions()")
    button(asked, "Download").click()
    facts = json.loads(download(asked, "Trace, as JSON").path().read_bytes())["facts"]
    assert [fact["id"] for fact in facts] == [fact.id for fact in trace.facts]
    assert trace.facts[0].nodes[0] in download(asked, "Markdown").path().read_text(encoding="utf-8")
    download(asked, "works offline").save_as(tmp_path / "network.html")

    asked.context.set_offline(True)
    asked.goto((tmp_path / "network.html").as_uri())
    assert picture(asked, "picture.network.getPositions()") == drawn
    asked.get_by_text("Path 2", exact=True).click()
    assert bold_edges(asked) == {step.edge.id for step in trace.paths[1].steps}
    click_on_canvas(asked, trace.seeds[0].id)
    expect(asked.locator("#inspector")).to_contain_text(trace.seeds[0].name)


def test_a_bad_or_stale_link_gives_a_message(page, sample_app):
    stale = {"library": "gone", "hops": "many", "sections": "[", "node": "0" * 16, "pinned": "1" * 16}
    visit(page, sample_app, "knowledge_graph", q=QUESTION, **stale)
    for message in ("no library called “gone”", "hops: Input should be", "sections.0", "no longer in this library"):
        expect(page.get_by_text(message)).to_be_visible()
    expect(network(page)).to_be_visible()
    assert not (sample_app.home / "gone").exists()
