"""The check of an LLM's citations, and its words on a page and in a download."""

import pytest

from retrieval import Answer, Filters
from retrieval.answer.citations import cited_numbers, flag_sentences
from ui.ask.markup import written_html
from ui.ask.transcript import transcript
from ui.ask.view import Exchange


def problems(text):
    flags = flag_sentences(text, {1, 2, 3})
    assert all(text[flag.start : flag.end] == flag.sentence for flag in flags)
    return [(flag.sentence, flag.problem) for flag in flags]


def test_citations_are_read_in_every_usual_form():
    assert cited_numbers("a [1][2], b [4, 6], c [8-10], d 【12】, e [^14], `row[15]`, \\[16]") == {
        *(1, 2, 4, 6, 8, 9, 10, 12, 14)
    }


@pytest.mark.parametrize(
    "text",
    [
        "Tides rise [1]. They fall [2][3].",
        "Tides rise. [1] They fall.[2]",
        "## Tides\n\nThere are two:\n\n- **Spring**\n1. High tide [1]\n2. Low tide [2]\n\n---",
        "| Tide | Height |\n| --- | --- |\n| Spring | 4 m [1] |",
        "潮水上涨[1]。潮水退去。[2]",
    ],
)
def test_cited_text_has_no_flag(text):
    assert problems(text) == []


def test_a_sentence_with_no_citation_or_a_wrong_one_is_flagged():
    assert problems("Tides rise. [1] The moon is cheese. They fall [2, 9].\n- Dr. Who agrees\nEbb.\n[0]") == [
        ("The moon is cheese.", "no citation"),
        ("They fall [2, 9].", "unknown citation"),
        ("- Dr. Who agrees", "no citation"),
        ("Ebb.\n[0]", "unknown citation"),
    ]


UNTRUSTED = "**Bold** <img src=x> ![a](http://example.invalid/a) [b](http://example.invalid) ![c]\n\n[c]: http://example.invalid"


def test_an_llms_markdown_keeps_its_emphasis_and_nothing_active():
    html = written_html(UNTRUSTED, ())
    assert "<strong>Bold</strong>" in html
    assert "<img" not in html
    assert "<a" not in html


def test_a_download_has_nothing_active_either():
    from markdown_it import MarkdownIt

    answer = Answer(question="<i>Q</i>", rewritten_question="Q", mode="mix", response=UNTRUSTED, written=UNTRUSTED)
    html = MarkdownIt().render(transcript("notes", [Exchange(answer, Filters())]))
    assert "<strong>Bold</strong>" in html
    assert not [tag for tag in ("<img", "<a ", "<i>") if tag in html]
