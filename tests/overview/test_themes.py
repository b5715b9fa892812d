import json
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest

from retrieval.index import communities
from retrieval.index.scope import resolve_scope
from retrieval.overview.describing import without_numbering
from retrieval.records.filters import Filters
from retrieval.records.search import SearchOptions
from retrieval.workbench import Workbench
from tests.llm_server import BAD_KEY, llm_server
from tests.support import hoplight, write_book


def passages_of(library, filters):
    return {passage.id for passage in library.browse.filtered_passages(filters, 1000)[0]}


@pytest.mark.parametrize("most_compared", [1000, 60])
def test_planted_groups_are_found_also_from_a_sample(monkeypatch, most_compared):
    monkeypatch.setattr(communities, "_MOST_COMPARED", most_compared)
    random, planted = np.random.default_rng(0), np.repeat([0, 1, 2], [90, 60, 30])
    vectors = (random.normal(size=(3, 32))[planted] + 0.3 * random.normal(size=(180, 32))).astype(np.float32)
    groups = communities.group(vectors, lambda rows: [[] for _ in rows], 3)
    assert [sorted(rows) for rows in groups] == [list(range(90)), list(range(90, 150)), list(range(150, 180))]


def test_themes_divide_the_passages_and_quote_their_own(sample):
    themes = sample.themes()
    own = [passages_of(sample, Filters(themes=(theme.id,))) for theme in themes]
    assert 3 <= len({theme.name for theme in themes}) == len(themes)
    assert [len(ids) for ids in own] == [theme.passages for theme in themes]
    assert sum(map(len, own)) == len(set().union(*own)) == sample.browse.counts().passages
    assert any(theme.themes for theme in themes)
    for theme, ids in zip(themes, own, strict=True):
        passages = sample.browse.passages(ids)
        assert set(theme.documents) == {passage.document_id for passage in passages.values()}
        assert theme.sentences
        assert all(s.text in passages[s.citation.passage_id].content for s in theme.sentences)
        assert sum(part.passages for part in theme.themes) in (0, theme.passages)


def test_another_process_finds_the_same_themes(sample):
    printed = hoplight(sample.settings.home, "themes", "--json", "--library", sample.name)
    assert json.loads(printed.stdout) == [theme.model_dump(mode="json") for theme in sample.themes()]


def test_nothing_comes_from_outside_the_filters(sample):
    document = sample.documents()[0]
    filters = Filters(books=(document.id,))
    themes, mentioned = sample.themes(filters), {e.id for e in sample.browse.entities("", filters, 10_000)}
    assert sum(theme.passages for theme in themes) == document.passages
    for theme in (*themes, *(part for top in themes for part in top.themes)):
        assert set(theme.documents) == {s.citation.document_id for s in theme.sentences} == {document.id}
        assert mentioned.issuperset(theme.entity_ids)
        assert len(passages_of(sample, filters.model_copy(update={"themes": (theme.id,)}))) == theme.passages


def test_a_theme_filters_both_searches(sample):
    filters = Filters(themes=(sample.themes()[1].id,))
    own = passages_of(sample, filters)
    hits = sample.search("buyers and prices", filters, SearchOptions(top_k=50)).hits
    edges = sample.graph("What do buyers pay?", filters).edges
    assert set() < {hit.id for hit in hits} <= own
    assert set() < {edge.citation.passage_id for edge in edges} <= own


@pytest.mark.parametrize("theme_id", ["pricing", "0123456789abcdef-1", "-"])
def test_an_unknown_theme_is_blamed_for_the_empty_result(sample, theme_id):
    with sample.resources.catalog.snapshot() as tables:
        assert resolve_scope(tables, Filters(themes=(theme_id,))).emptied_by == ("themes",)
    assert sample.overview.theme(theme_id) is None


def test_themes_follow_the_library_from_empty_to_one_passage_and_back(library, tmp_path):
    assert library.themes() == library.overview.suggested_questions() == []
    sentence = "Honey bees gather nectar from the clover that grows along the river."
    library.add(write_book(tmp_path / "bees.md", "Keeping bees", sentence))
    [theme] = library.themes()
    assert (theme.name, theme.passages, theme.summary) == ("Keeping bees", 1, f"“{sentence}” [1]")
    library.remove("Keeping bees")
    assert library.themes() == []


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("Chapter 12: Pricing", "Pricing"),
        ("12.1 Pricing", "Pricing"),
        ("CHAPTER VII. Tea", "Tea"),
        ("Item 1A. Risks", "Risks"),
        ("3D printing", "3D printing"),
        ("Vitamin C and colds", "Vitamin C and colds"),
        ("Windows 11 set-up", "Windows 11 set-up"),
    ],
)
def test_a_name_loses_its_numbering_alone(heading, name):
    assert without_numbering(heading) == name


def test_each_suggested_question_has_a_stated_path(sample):
    questions = sample.overview.suggested_questions()
    assert len(questions) >= 2
    assert {sample.graph(question).paths[0].strength for question in questions} == {"stated"}


def test_suggestions_that_are_asked_for_together_are_worked_out_once(own_sample):
    has_begun, is_waiting, stages = threading.Event(), threading.Event(), set()

    def first(*_):
        has_begun.set()
        assert is_waiting.wait(60)

    def second(stage, *_):
        stages.add(stage)
        is_waiting.set()

    with ThreadPoolExecutor(1) as pool:
        earlier = pool.submit(own_sample.overview.suggested_questions, progress=first)
        assert has_begun.wait(60)
        assert own_sample.overview.suggested_questions(progress=second) == earlier.result() != []
    assert stages == {"Waiting for another's suggestions"}


def test_suggestions_that_are_stopped_give_up_their_turn(own_sample):
    def stop(stage, *_):
        raise CancelledError(stage)

    for _ in range(2):
        with pytest.raises(CancelledError, match="Wording questions"):
            own_sample.overview.suggested_questions(progress=stop)


def test_an_llm_writes_summaries_and_what_it_cannot_cite_is_dropped(sample):
    claims = [{"text": "Buyers *matter*.", "sources": [2, 1]}, {"text": "Invented.", "sources": [99]}]
    with (
        llm_server() as server,
        Workbench(sample.name, server.settings("openai", home=sample.settings.home)) as library,
    ):
        library.overview.suggested_questions(count=1)
        assert server.requests == []
        server.queue(BAD_KEY, {"summaries": [{"theme": 1, "claims": claims}]})
        failed, (first, second, *_) = library.themes()[0], library.themes()
    assert (failed.summary, failed.model) == (sample.themes()[0].summary, None)
    assert "the LLM failed" in failed.notices[0]
    assert (first.summary, first.model) == (r"Buyers \*matter\*. [1][2]", "openai/stand-in")
    assert (second.summary, len(second.notices)) == (sample.themes()[1].summary, 1)
