import pytest

from retrieval.records.filters import Filters


@pytest.mark.parametrize(
    "question", ["What is this library about?", "what are the main themes", "Give me an overview."]
)
def test_the_library_is_summed_up_by_theme_with_citations(sample, question):
    answer = sample.ask(question)
    assert answer.covered
    assert [q.topic for q in answer.quotations if q.topic] == [theme.name for theme in sample.themes()]
    for quotation in answer.quotations:
        assert quotation.text in answer.references[quotation.number - 1].content
        assert f"[{quotation.number}]" in answer.response


@pytest.mark.parametrize(
    ("question", "filters", "documents"),
    [
        ("Summarise the winter report", Filters(), {"Winter report"}),
        ("What is “A family history” about?", Filters(), {"A family history"}),
        ("What is this document about?", Filters(books=("Spring report",)), {"Spring report"}),
        ("Summarize Later years", Filters(), {"A family history"}),
    ],
)
def test_one_document_or_section_is_summed_up_alone(reports, question, filters, documents):
    assert {reference.original_document for reference in reports.ask(question, filters).references} == documents


def test_the_main_people_are_the_most_mentioned(reports):
    answer = reports.ask("Who are the main characters?")
    assert answer.short_answer == "Nora Lindqvist, Tomas Berg"
    assert all(quotation.topic in quotation.text for quotation in answer.quotations)


@pytest.mark.parametrize(
    "question",
    [
        "What is the strike about?",
        "What are the main risks of winter storms?",
        "Who are the main people in Macbeth?",
        "Which companies did Nora Lindqvist found?",
        "Summarise chapter 40",
        "What is in the fleet?",
    ],
)
def test_other_questions_are_left_to_the_search(reports, question):
    assert not reports.overview.is_overview_question(question)


def test_a_chapter_is_found_by_any_spelling_of_its_number(library, tmp_path):
    chapters = {
        "I": "The miller lost his only key in the deep pond behind the mill.",
        "II": "A heron brought the key back to the miller on the first day of spring.",
    }
    path = tmp_path / "tale.md"
    path.write_text("# A tale\n\n" + "\n\n".join(f"## CHAPTER {n}. Key\n\n{text}" for n, text in chapters.items()))
    library.add(path)
    for question, number in [("Summarise chapter 1", "I"), ("What happens in chapter two of this book?", "II")]:
        assert [quotation.text for quotation in library.ask(question).quotations] == [chapters[number]]
