from datetime import date

import pytest

from retrieval.readers.metadata import split_authors
from tests.readers.blocks import outline, texts


def test_front_matter_gives_the_metadata(read):
    document = read(
        "a.md",
        "---\nTitle: 1984\nauthors: [Acme Ltd, Globex]\ndate: 3 May 2021\ntype: novel\ndomain: fiction\n"
        "tags: a, b\nconfidence: 0.5\nauthority: 80%\n---\nBody.",
    )
    assert document.metadata.model_dump(exclude_defaults=True) == {
        "title": "1984",
        "authors": ("Acme Ltd", "Globex"),
        "created": date(2021, 5, 3),
        "type": "novel",
        "domain": "fiction",
        "tags": ("a", "b"),
        "confidence": 0.5,
        "authority": 0.8,
    }
    assert texts(document) == ["Body."]


@pytest.mark.parametrize("title", ["Pricing: A Guide", "5\" disk \\ 100%_o'clock", "<b>Bold</b> *star*", "No"])
def test_an_unquoted_title_is_kept_as_written(read, title):
    assert read("a.md", f"---\ntitle: {title}\n---\nBody.").metadata.title == title


def test_unusable_metadata_is_a_warning(read):
    document = read("a.md", "---\ndate: 01/02/2024\nconfidence: high\n---\nBody.")
    assert (document.metadata.created, document.metadata.confidence) == (None, 1.0)
    assert ["01/02/2024" in document.warnings[0], "high" in document.warnings[1]] == [True, True]


@pytest.mark.parametrize(
    ("written", "authors"),
    [
        ("Marie Curie, Niels Bohr, Max Planck", ("Marie Curie", "Niels Bohr", "Max Planck")),
        ("Marie Curie and Niels Bohr", ("Marie Curie", "Niels Bohr")),
        ("Curie, Marie; Bohr, Niels", ("Curie, Marie", "Bohr, Niels")),
        ("Curie, M., Bohr, N.", ("Curie, M.", "Bohr, N.")),
        ("Acme Widgets, Inc.", ("Acme Widgets, Inc.",)),
        ("Curie, Marie", ("Curie, Marie",)),
        ("Johnson & Johnson", ("Johnson & Johnson",)),
        ("Department of Health, Education, and Welfare", ("Department of Health, Education, and Welfare",)),
    ],
)
def test_authors(written, authors):
    assert split_authors(written) == authors


def test_structure(read):
    document = read(
        "a.md",
        "---\nAn opening between rules.\n\n---\n\nGuide\n=====\n\n## Code\n\n```\n# a comment\n```\n\n"
        "## Lists\n\n- one\n  - two\n\n3. three\n\n| Food | Calories |\n|---|---|\n| Berries | 150 |\n\n## To do\n",
    )
    assert outline(document) == [
        ((), "An opening between rules."),
        (("Guide", "Code"), "# a comment"),
        (("Guide", "Lists"), "one"),
        (("Guide", "Lists"), "two"),
        (("Guide", "Lists"), "3. three"),
        (("Guide", "Lists"), "Food: Berries; Calories: 150"),
        (("Guide",), "To do"),
    ]


def test_markup_goes_and_text_stays(read):
    document = read(
        "a.md",
        "**Bold** [link](http://a.example)\n<i>and</i> $5 and $10, 2*3*4, a <b> tag.<!-- x -->\n\n<p>A &amp; B</p>",
    )
    assert texts(document) == ["Bold link and $5 and $10, 2*3*4, a <b> tag.", "A & B"]


@pytest.mark.parametrize(
    ("text", "title"), [("# Guide\n\nA.", "Guide"), ("# Chapter 1\n\nA.", "notes"), ("# A\n\na\n\n# B\n\nb", "notes")]
)
def test_fallback_title(read, text, title):
    assert read("upload.tmp", text, name="notes.MD").metadata.title == title
