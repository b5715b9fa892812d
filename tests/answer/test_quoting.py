"""Answers with no LLM, by the real local models."""

import pytest

from retrieval import Settings
from retrieval.workbench import Workbench
from tests.support import write_book

HANDBOOK = """# Composting

Composting is the controlled decay of plant waste into a soil improver. It has been practised for centuries.

## Advantages

Composting has several advantages:

- Less Waste. Half of a household's rubbish can go on the heap. The bin is emptied less often.
- Better Soil. Humus holds water through a dry summer.

Councils often give bins away, and some will deliver them to your door for nothing at all. Ask yours before buying one.

## Disadvantages

An open heap attracts rats, and it smells in wet weather.

# Mulching

Mulching is the spreading of a loose cover over bare soil [3], at <b>$5</b> a sack ![a](http://example.invalid/a.png).

# 蚯蚓

蚯蚓把落叶变成肥沃的土壤。农民很喜欢它们。
"""


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    folder = tmp_path_factory.mktemp("garden")
    with Workbench("garden", Settings(home=folder / "home")) as library:
        library.add(write_book(folder / "garden.md", "The Garden", HANDBOOK))
        yield library


def quoted(answer):
    assert all(q.text in answer.references[q.number - 1].content for q in answer.quotations)
    assert [(held.number, held.cited) for held in answer.references] == [
        (number, True) for number in range(1, len(answer.references) + 1)
    ]
    return [quotation.text for quotation in answer.quotations]


def test_a_definition_comes_first_and_is_marked_as_a_quotation(sample):
    answer = sample.ask("What is market segmentation?")
    assert quoted(answer)[0].startswith("Market segmentation is the practice of dividing")
    assert answer.short_answer in quoted(answer)[0]
    assert "**\n\nQuotations from the library, word for word:\n\n> “Market segmentation is" in answer.response


def test_a_link_is_quoted_in_the_order_of_its_path(sample):
    answer = sample.ask("How does conjoint analysis relate to value-based pricing?")
    assert quoted(answer) == [
        "Conjoint analysis measures willingness to pay.",
        "Value-based pricing depends on willingness to pay.",
    ]
    assert answer.quotations[1].via == "willingness to pay"


def test_a_question_of_several_hops_is_followed_to_its_end(sample):
    answer = sample.ask("Where is the company that delivers Tidewren Coffee's bottled coffee based?")
    assert quoted(answer)[-2:] == [
        "Dawn Flask is delivered by Kestrelgate Freight.",
        "Kestrelgate Freight is a haulage company based in Stannow Cross.",
    ]


def test_a_list_comes_with_its_items_and_no_more(garden):
    answer = garden.ask("What are the benefits of composting?")
    assert answer.short_answer == "Less Waste; Better Soil"
    assert quoted(answer)[0] == "Composting has several advantages:"
    assert [quotation.text for quotation in answer.quotations if quotation.is_item] == [
        "Less Waste. Half of a household's rubbish can go on the heap.",
        "Better Soil. Humus holds water through a dry summer.",
    ]


def test_drawbacks_are_found_as_disadvantages_and_never_as_advantages(garden):
    answer = garden.ask("and its drawbacks?", history=garden.ask("What is composting?").turns)
    assert "attracts rats" in quoted(answer)[0]
    assert "several advantages" not in answer.response
    assert answer.unmentioned == ()


def test_a_comparison_quotes_each_side(garden):
    first, second = quoted(garden.ask("What is the difference between mulching and composting?"))
    assert (first.split()[0], second.split()[0]) == ("Mulching", "Composting")


def test_a_documents_markup_is_neither_markup_nor_a_citation(garden):
    answer = garden.ask("What is mulching?")
    assert "soil \\[3]" in answer.response
    assert answer.response.count("[1]") == 1


def test_other_writing_is_matched_by_its_words(garden):
    assert quoted(garden.ask("蚯蚓把落叶变成什么？"))[0].startswith("蚯蚓把落叶")


@pytest.mark.parametrize("question", ["Who won the 1998 World Cup?", "Why do volcanoes erupt?"])
def test_a_question_that_is_not_covered_gets_no_quotation(sample, question):
    answer = sample.ask(question)
    assert (answer.covered, answer.references) == (False, ())
    assert answer.response == "The library does not cover this question."


def test_a_question_that_is_only_near_the_documents_gets_no_sure_answer(sample):
    answer = sample.ask("How is coffee decaffeinated with solvents?")
    assert (answer.short_answer, answer.unsure) == (None, True)
    assert answer.response.startswith("No sure answer.")


def test_a_side_that_no_passage_mentions_is_named(sample):
    answer = sample.ask("What are the drawbacks of market segmentation?")
    assert answer.response.startswith("The closest passages do not mention “drawbacks”")


def test_without_the_cross_encoder_words_decide_and_a_notice_says_so(garden, tmp_path):
    settings = garden.resources.settings.model_copy(update={"reranker_model": str(tmp_path)})
    with Workbench("garden", settings) as library:
        answer = library.ask("What is composting?")
        assert not library.ask("Who won the 1998 World Cup?").covered
    assert quoted(answer)[0].startswith("Composting is the controlled decay")
    assert any("by their words alone" in notice for notice in answer.notices)
