from retrieval.providers import local_embedder
from retrieval.providers.local_embedder import DEFAULT_MODEL, load_local_embedder


def test_a_texts_vector_does_not_depend_on_its_batch(monkeypatch):
    embedder = load_local_embedder(DEFAULT_MODEL)
    texts = ["tea", "north pier", "coal", "brand loyalty", "The tide is out.", "The pump has failed.", "word " * 300]
    alone = [embedder.embed_documents([text])[0].tolist() for text in texts]
    monkeypatch.setattr(local_embedder, "_FEWEST_TO_BATCH", 2)
    assert embedder._batch_session is not None
    assert embedder.embed_documents(texts).tolist() == alone
