from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from retrieval.ingest.chunking import embedding_text, split_into_chunks
from retrieval.records.documents import Block, Metadata, ParsedDocument
from tests.properties.seeded import seeded

PIECES = [
    "Tea came by sea. ",
    "Dr. Wu, e.g. ",
    "list:",
    "word ",
    "x" * 30,
    "北京是首都。",
    "字",
    "?! ",
    "”",
    "… ",
    "3.5",
]
SPACES = [" ", "\n", "\n\n", "\t", "\r\n", "\u00a0", "\u2028", "\u200b", "\x1c", "\ufeff"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.sampled_from(SPACES) | st.text(max_size=6), max_size=40).map("".join)
BLOCKS = st.builds(
    Block, text=TEXTS, headings=st.sampled_from([(), ("A",), ("A", "B")]), page=st.sampled_from([None, 1])
)
DOCUMENTS = st.builds(ParsedDocument, metadata=st.just(Metadata(title="T")), blocks=st.lists(BLOCKS, max_size=6))
COUNTERS = st.sampled_from([len, lambda text: len(text.split()), lambda text: len(text) // 4])


@seeded(400)
@given(DOCUMENTS, COUNTERS, st.integers(12, 120))
def test_every_character_is_in_one_chunk_that_fits_and_has_its_block_s_place(document, count_tokens, window):
    chunks, text = split_into_chunks(document, count_tokens, window), document.text
    places = [(block.headings, block.page) for block in document.blocks for _ in f"{block.text}\n\n"]
    covered = Counter(offset for chunk in chunks for offset in range(chunk.start, chunk.end))
    assert [offset for offset, character in enumerate(text) if not character.isspace() and not covered[offset]] == []
    assert (set(covered.values()) <= {1}, list(covered)) == (True, sorted(covered))
    for chunk in chunks:
        assert chunk.content == text[chunk.start : chunk.end] == chunk.content.strip() != ""
        assert {places[at] for at in range(chunk.start, chunk.end) if text[at].strip()} == {
            (chunk.headings, chunk.page)
        }
        # A counter that rounds down can make the prefix and the text one more together than apart.
        assert count_tokens(embedding_text("T", chunk)) <= window + (count_tokens("abc") == 0)
