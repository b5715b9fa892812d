import random

import pytest

from retrieval.ingest.chunking import embedding_text, split_into_chunks
from retrieval.records.documents import Block, Metadata, ParsedDocument

WINDOW = 100


def count_words(text):
    return len(text.split())


def document(*blocks, title="Tea"):
    blocks = tuple(Block(text=block) if isinstance(block, str) else block for block in blocks)
    return ParsedDocument(metadata=Metadata(title=title), blocks=blocks)


def sentences(count):
    lengths = random.Random(1)
    return [f"Sentence {number} says {'tea ' * lengths.randint(2, 20)}again." for number in range(count)]


@pytest.mark.parametrize(
    ("text", "count_tokens"),
    [
        (" ".join(sentences(300)), count_words),
        ("word " * 3000, count_words),
        ("北京是中国的首都，也是文化中心。" * 200, len),
        ("字" * 3000, len),
        (" ".join(sentences(100)), lambda text: len(text) // 4),
        ("x" * 100_000, count_words),
    ],
    ids=["prose", "endless sentence", "chinese", "unpunctuated", "whole exceeds parts", "endless word"],
)
def test_chunks_fit_and_cover_the_text_once(text, count_tokens):
    source = document(text, "The end.")
    chunks = split_into_chunks(source, count_tokens, WINDOW)
    assert all(chunk.content == source.text[chunk.start : chunk.end] for chunk in chunks)
    assert "".join("".join(chunk.content for chunk in chunks).split()) == "".join(source.text.split())
    assert max(count_tokens(embedding_text("Tea", chunk)) for chunk in chunks) <= WINDOW
    assert max(len(chunk.content) for chunk in chunks) < 16_000


def test_chunks_end_with_sentences_and_leave_no_scraps():
    chunks = split_into_chunks(document(" ".join(sentences(300))), count_words, WINDOW)
    assert all(chunk.content.endswith("again.") for chunk in chunks)
    assert min(count_words(chunk.content) for chunk in chunks) > WINDOW / 2


def test_a_chunk_crosses_no_heading_or_page():
    places = [(("A",), 1), (("A",), 1), (("A",), 2), (("B",), 2)]
    source = document(*(Block(text="Tea.", headings=headings, page=page) for headings, page in places))
    assert [(chunk.content, chunk.headings, chunk.page) for chunk in split_into_chunks(source, len, WINDOW)] == [
        ("Tea.\n\nTea.", ("A",), 1),
        ("Tea.", ("A",), 2),
        ("Tea.", ("B",), 2),
    ]


@pytest.mark.parametrize("joint", [" ", None])
@pytest.mark.parametrize("edited", range(0, 1000, 97))
def test_an_edit_changes_only_nearby_chunks(edited, joint):
    def contents(parts):
        source = document(joint.join(parts)) if joint else document(*parts)
        return {chunk.content for chunk in split_into_chunks(source, count_words, WINDOW)}

    before = sentences(1000)
    after = [*before[:edited], "Now it says " + "coffee " * 30 + "instead.", *before[edited + 1 :]]
    assert len(contents(before)) > 150
    assert 1 <= len(contents(after) - contents(before)) <= 10


def test_what_is_embedded():
    blocks = (
        Block(text="Hot."),
        Block(text="Wet.", headings=("A", "B", "C")),
        Block(text="Dry.", headings=("长" * 250,)),
    )
    chunks = split_into_chunks(document(*blocks), len, WINDOW)
    assert [embedding_text("Tea", chunk) for chunk in chunks] == ["Tea\nHot.", "B > C\nWet.", "长" * 53 + "\nDry."]
