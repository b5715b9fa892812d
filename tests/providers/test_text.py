"""Sentences, terms, BM25 and the local embedder."""

import math
import unicodedata

import numpy as np
import pytest

from retrieval.errors import ProviderError
from retrieval.providers import bm25
from retrieval.providers.local_embedder import DEFAULT_MODEL, LocalEmbedder, load_local_embedder
from retrieval.text.sentences import sentences
from retrieval.text.words import terms, tokens


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Watson paid $3.50, e.g. for tea.", "He left."],
        ["J. R. R. Tolkien never saw the U.S. Navy.", "It sailed."],
        ["It is sold by Apple Inc.", "The price rose."],
        ["She asked, “Why?”", "Nobody knew."],
        ["Levels fell.", "p53 rose."],
        ["1. Open the box.", "See No. 5 inside."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_line_breaks_and_chinese_stops_end_sentences():
    assert sentences("a list\n\nitem 他来了。我走了！") == ["a list", "item 他来了。", "我走了！"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The running shoes", "run shoe"),
        ("Thủ đô Hà Nội", "thu do ha noi"),
        ("Hà Nội", unicodedata.normalize("NFD", "Hà Nội")),
        ("ＣＲＭ Straße", "crm strasse"),
    ],
)
def test_spellings_share_terms(one, other):
    assert set(terms(other)) <= set(terms(one))
    assert terms(other)


def test_acronyms_are_not_stop_words_and_offsets_point_at_words():
    text = "Who runs the WHO in 北京?"
    assert [text[t.start : t.end] for t in tokens(text) if not t.is_stop_word] == ["runs", "WHO", "北", "北京", "京"]


def test_bm25_matches_the_formula():
    weights = bm25.term_weights(["a", "a", "b", "c"], average_length=2)
    assert weights["a"] == pytest.approx(2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 2)))
    assert bm25.idf(1, 10) == pytest.approx(math.log(1 + 9.5 / 1.5))
    assert bm25.inner_product({"a": 2.0, "z": 9.0}, weights) == 2 * weights["a"]


def test_a_vector_does_not_depend_on_its_batch():
    embedder = load_local_embedder(DEFAULT_MODEL)
    together = embedder.embed_documents(["a small dog", "tax law " * 500, "a puppy"])
    assert np.array_equal(together[0], embedder.embed_documents(["a small dog"])[0])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)
    assert together[0] @ together[2] > 0.5 > together[0] @ together[1]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ProviderError, match=r"no file tokenizer\.json"):
        LocalEmbedder(str(tmp_path))
