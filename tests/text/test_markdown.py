from html import escape

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from retrieval.text.markdown import inline, unescaped
from tests.properties.seeded import seeded

GITHUB = MarkdownIt("commonmark").enable(["strikethrough", "table"])
PIECES = [*"\\`*_~[]()<>!#&;:|=+-.^ \n\x0b", "a", "b", "12", "amp", "~~", "<b>", "[1]", "x.html"]


@seeded(400)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip))
@example(r"\<b>")
@example("[1]: other.html")
@example("~~s~~ and __init__")
@example("12. A list")
@example("&amp; C #")
def test_text_is_shown_as_it_was_typed(text):
    line, written = " ".join(text.split()), inline(text)
    shown = escape(line, quote=False)
    assert GITHUB.render(f"{written}\n\n[1]") == f"<p>{shown}</p>\n<p>[1]</p>\n"
    assert GITHUB.render(f"# {written}") == f"<h1>{shown}</h1>\n"
    assert GITHUB.render(f"> {written} [1]") == f"<blockquote>\n<p>{shown} [1]</p>\n</blockquote>\n"
    assert unescaped(written) == line


@pytest.mark.parametrize("text", [r"Q&A: 3 < 4, $5 (or 6%) in C:\new_files", "Po —[flows into]→ Adriatic", "2.5 m"])
def test_ordinary_text_gets_no_escapes(text):
    assert inline(text) == text


def test_more_punctuation_can_be_escaped():
    assert inline("$5 | [2]", also="$|[]") == r"\$5 \| \[2\]"
