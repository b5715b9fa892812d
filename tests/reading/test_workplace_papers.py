"""Papers that speak of several firms in like words, asked in an analyst's shorthand."""

import pytest

from retrieval import Filters, Settings
from retrieval.index.context import open_search
from retrieval.providers.reader import LocalReader, Replies, Reply
from retrieval.question.focus import meant
from retrieval.workbench import Workbench

HAULIERS = """# Haulage agreements: yearly review

## Purpose

Each contract is reviewed once a year.

## Askvik Freight

Askvik has carried our timber since 2021. The agreement ends on 31 May 2032. They hold ISO grade B.

## Brenna Lines

Brenna carries our pulp. Brenna was late nine times. The agreement ends on 30 June 2033.

## Corran Road

Corran carries our paper. Revenue at Corran for the quarter was 4 million euros.
The chief executive officer of Corran resigned because of ill health.
"""
MAIL = "\n\n".join(
    f"From: {one}\nTo: {other}\nDate: {day} March 2031\nSubject: Kiln fault\n\n{text} " + "We will talk soon. " * 40
    for day, (one, other, text) in enumerate(
        [
            ("Ivar Dunn", "Mae Roth", "The kiln stopped on Sunday."),
            ("Mae Roth", "Ivar Dunn", "The kiln had cooled to 40 degrees."),
            ("Ivar Dunn", "Mae Roth", "The kiln needs a new burner."),
            ("Mae Roth", "Ivar Dunn", "Order the burner for the kiln."),
        ],
        3,
    )
)


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mill")
    (folder / "hauliers.md").write_text(HAULIERS)
    (folder / "kiln-fault.txt").write_text(MAIL)
    sections = (f"## Clause {number}\n\nThis contract lets the north yard for year {number}." for number in range(4))
    (folder / "lease.md").write_text("# Lease agreement\n\n" + "\n\n".join(sections))
    with Workbench("mill", Settings(home=tmp_path_factory.mktemp("home"))) as library:
        library.add(folder)
        yield library


@pytest.mark.parametrize(
    "question",
    ["When does the Askvik contract end?", "How cold did the kiln get?", "Which burner did Mae Roth order?"],
)
def test_words_that_pick_a_document_stay_if_they_are_more_than_its_label(mill, question):
    with open_search(mill.resources, Filters()) as search:
        assert meant(search, question).asked == question


def test_what_stands_under_one_firm_s_heading_is_not_said_of_the_next(mill, monkeypatch):
    monkeypatch.setattr(LocalReader, "read", lambda *_: Replies([Reply("ISO grade B", 0.99)], 0.0))
    assert "B" in mill.ask("What ISO grade does Askvik hold?").short_answer
    assert mill.ask("What ISO grade does Brenna Lines hold?").short_answer is None


@pytest.mark.parametrize(
    ("question", "word"), [("What were Corran's Q3 sales?", "Q3"), ("What revenue did Corran make in Peru?", "Peru")]
)
def test_an_unknown_word_beside_a_known_name_gets_the_closest_sentences_and_no_answer(mill, question, word):
    answer = mill.ask(question)
    assert (answer.short_answer, answer.covered, answer.unmentioned) == (None, True, (word,))
    assert "4 million euros" in answer.response


def test_an_abbreviation_that_was_read_in_full_is_not_called_unmentioned(mill):
    answer = mill.ask("Why did Corran's CEO resign?")
    assert ("ill health" in answer.short_answer, answer.unmentioned) == (True, ())


def test_a_question_about_a_stranger_is_not_covered(mill):
    assert not mill.ask("What was the revenue of Dalby Cargo?").covered


@pytest.mark.parametrize(("no", "expected"), [(0.1, "Yes"), (0.4, None)])
def test_a_reader_that_is_torn_says_neither_yes_nor_no(mill, monkeypatch, no, expected):
    replies = Replies([Reply("Yes", 0.99 - no), Reply("No", no)], 0.01)
    monkeypatch.setattr(LocalReader, "read", lambda *_: replies)
    assert mill.ask(f"Does Brenna carry our pulp{' now' * (expected is None)}?").short_answer == expected
