import numpy as np
import pytest

from retrieval.errors import ProviderError
from retrieval.providers.embedder import EmbedderSpec, unit_rows
from retrieval.providers.remote_embedders import make_remote_embedder
from tests.llm_server import DIMENSION, RATE_LIMITED, Reply, word_vector


def recorded(server, provider, model="recorded", dimension=2):
    settings = server.settings(embedder="local", embedding_model="other", embedding_dimension=99)
    return make_remote_embedder(settings, EmbedderSpec(provider=provider, model=model, dimension=dimension))


def test_texts_go_in_hundreds_and_return_in_order_at_length_one(server, provider):
    embedder = recorded(server, provider, "gemini-embedding-001", 32)
    assert embedder.embed_documents([]).shape == (0, 32)
    assert server.requests == []
    texts = [f"passage {number}" for number in range(205)]
    vectors = embedder.embed_documents(texts)
    assert [len(request.texts) for request in server.requests] == [100, 100, 5]
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, unit_rows(np.array([word_vector(text, 32) for text in texts])), atol=1e-6)


def test_an_unknown_dimension_is_probed_once(server, provider):
    embedder = make_remote_embedder(server.settings(embedder=provider, embedding_model="new"), None)
    assert embedder.spec == EmbedderSpec(provider=provider, model="new", dimension=DIMENSION)
    assert len(server.requests) == 1


def test_gemini_has_a_default_model_and_openai_has_none(server):
    assert make_remote_embedder(server.settings(embedder="gemini"), None).spec.dimension == 768
    with pytest.raises(ProviderError, match="HOPLIGHT_EMBEDDING_MODEL"):
        make_remote_embedder(server.settings(embedder="openai"), None)
    assert server.requests == []


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        ("gemini-embedding-001", [("RETRIEVAL_QUERY", "a"), ("RETRIEVAL_DOCUMENT", "a")]),
        ("gemini-embedding-2", [(None, "task: search result | query: a"), (None, "title: none | text: a")]),
    ],
)
def test_gemini_tells_queries_from_documents(server, model, sent):
    embedder = recorded(server, "gemini", model)
    assert len(embedder.embed_queries(["a", "b"])) == len(embedder.embed_documents(["a", "b"])) == 2
    assert [(request.body["requests"][0].get("taskType"), request.texts[0]) for request in server.requests] == sent


def test_a_model_of_fixed_size_is_asked_without_one(server):
    server.queue(Reply("This model does not support specifying dimensions.", status=400))
    assert recorded(server, "openai", dimension=DIMENSION).embed_queries(["a"]).shape == (1, DIMENSION)
    assert [request.dimension for request in server.requests] == [DIMENSION, None]


def test_rate_limits_blank_texts_and_broken_characters_stop_nothing(server, provider):
    server.queue(RATE_LIMITED)
    assert recorded(server, provider).embed_documents(["", "a\ud800"]).shape == (2, 2)
    assert all(server.requests[-1].texts)


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        ([[1, 2]], "1 embeddings for 2 texts"),
        ([[1, 2, 3], [1, 2, 3]], "3 dimensions from recorded, and 2 are needed"),
        ([[1, 2], [1]], "malformed"),
        ([[1, 2], [0, 0]], "malformed"),
        ([[1, 2], [1, float("nan")]], "malformed"),
        ([[1, 2], ["a", "b"]], "malformed"),
    ],
)
def test_wrong_vectors_are_refused(server, provider, vectors, cause):
    server.queue(vectors)
    with pytest.raises(ProviderError, match=cause):
        recorded(server, provider).embed_documents(["a", "b"])


def test_the_token_estimate_counts_long_words_and_each_chinese_character(server):
    embedder = recorded(server, "gemini")
    assert embedder.count_tokens("Market segmentation, 2024") == 6
    assert embedder.count_tokens("市场细分。") == 5
