"""The context of an answer, on the sample in the real stores."""

import pytest
from pydantic import ValidationError

from retrieval import AnswerOptions, Filters, HoplightError

QUESTION = "How do stockouts affect customer lifetime value?"
MODES = ("mix", "hybrid", "local", "global", "naive")


def context_of(library, question=QUESTION, filters=None, **options):
    return library.ask_stream(question, filters, AnswerOptions(**options)).draft.context


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_finds_the_evidence_in_real_passages(sample, mode):
    context = context_of(sample, mode=mode)
    held = sample.browse.passages([passage.id for passage in context.passages])
    assert [passage.content for passage in context.passages] == [held[p.id].content for p in context.passages]
    assert [passage.number for passage in context.passages] == list(range(1, len(held) + 1))
    assert any("Stockouts increase customer churn" in passage.content for passage in context.passages[:5])
    assert bool(context.entities) == bool(context.relations) == (mode != "naive")
    assert bool(context.paths) == (mode in ("mix", "hybrid", "local"))


@pytest.mark.parametrize("mode", MODES)
def test_nothing_comes_from_outside_the_filters(sample, mode):
    document = next(document for document in sample.documents() if document.title == "Brands and Loyalty")
    allowed = " ".join(passage.content for passage in sample.browse.document_passages(document.id))
    context = context_of(sample, "What is market segmentation to a brand?", Filters(books=document.title), mode=mode)
    assert {passage.document_id for passage in context.passages} == {document.id}
    edges = [step.edge for path in context.paths for step in path.steps]
    assert all(held.description in allowed for held in (*context.entities, *context.relations, *edges))
    assert "practice of dividing a market" not in context.text


def test_chosen_keywords_replace_the_questions_own(sample):
    assert context_of(sample, mode="local", ll_keywords=["greenwashing"], top_k=1).entities[0].name == "greenwashing"
    relations = context_of(sample, mode="global", hl_keywords=["greenwashing erodes trust"], top_k=1).relations
    assert relations[0].description.startswith("Greenwashing erodes brand trust")


@pytest.mark.parametrize("total", [5, 300, 2_000])
def test_the_budget_holds_and_what_was_cut_is_recorded(sample, total):
    whole, context = context_of(sample), context_of(sample, max_total_tokens=total)
    assert sample.resources.configured_embedder().count_tokens(context.text) == context.tokens <= total
    for kind in ("entities", "relations", "paths", "passages"):
        kept, cut = [held.id for held in getattr(context, kind)], getattr(context.cut, kind)
        assert sorted([*kept, *cut]) == sorted([*(held.id for held in getattr(whole, kind)), *getattr(whole.cut, kind)])
    assert context.cut.passages
    assert [passage.id for passage in context.passages[:1]] == ([whole.passages[0].id] if total >= 300 else [])


def test_each_part_has_its_own_budget(sample):
    context = context_of(sample, max_entity_tokens=0, chunk_top_k=2)
    assert (len(context.entities), len(context.passages)) == (0, 2)
    assert context.relations
    context = context_of(sample, max_relation_tokens=0)
    assert context.entities
    assert context.relations == context.paths == ()


def test_a_budget_that_fits_no_passage_is_named_as_the_cause(sample):
    answer = sample.ask(QUESTION, options=AnswerOptions(max_total_tokens=5))
    assert "token budget" in answer.response
    assert answer.references == ()


def test_reranking_puts_the_closer_passage_first(sample):
    question = "What is greenwashing?"
    context = context_of(sample, question, mode="local", ll_keywords=["brand"], rerank="cross-encoder")
    assert "Greenwashing is the practice" in context.passages[0].content


def test_the_funnel_counts_what_the_context_holds(sample):
    answer = sample.ask(QUESTION)
    counts = {step.name: step.counts for step in answer.funnel}
    assert counts["Match the keywords"]["relations"] == 40
    assert 2 < counts["Match the keywords"]["entities"] <= counts["Expand in the graph"]["entities"]
    assert counts["Fit the budget"]["passages"] == len(answer.context.passages)
    assert counts["Choose the quotations"]["quotations"] == len(answer.quotations)


def test_an_empty_library_or_filter_is_an_empty_answer(library, sample):
    assert library.ask(QUESTION).response == "The library does not cover this question."
    answer = sample.ask(QUESTION, Filters(authors="Nobody"))
    assert (answer.covered, answer.references, answer.emptied_by) == (False, (), ("authors",))
    assert "filter on authors" in answer.response


def test_bad_input_is_refused(sample):
    with pytest.raises(HoplightError, match="empty"):
        sample.ask(" ")
    with pytest.raises(HoplightError, match="HOPLIGHT_LLM"):
        sample.ask(QUESTION, options=AnswerOptions(mode="bypass"))
    with pytest.raises(ValidationError, match="top_k"):
        AnswerOptions(top_k=0)


@pytest.mark.parametrize("question", ["?", "the", "\ud800 \0 [1] (", "定价是什么？", "it " * 200])
def test_any_text_can_be_asked_and_followed_up(sample, question):
    first = sample.ask(question)
    assert first.response
    assert sample.ask("and its drawbacks?", history=first.turns).response
