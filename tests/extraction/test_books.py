import json
from pathlib import Path

import networkx as nx
import pytest

from benchmarks.extraction import best_connected, chunked_documents
from retrieval.text.keys import entity_key
from tests.extraction.helpers import extract
from tests.shared_data import shared

SAMPLES = Path(__file__).resolve().parents[2] / "samples"


def extract_file(path):
    ((document, chunks),) = chunked_documents(path)
    return chunks, extract(document.metadata.title, chunks)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.md")), ids=lambda path: path.stem)
def test_everything_found_stands_in_its_passage(path):
    chunks, extractions = extract_file(path)
    assert extractions == extract_file(path)[1]
    for chunk, extraction in zip(chunks, extractions, strict=True):
        keys = [mention.key for mention in extraction.mentions]
        assert len(keys) == len(set(keys)) > 0
        assert all(mention.description in chunk.content for mention in extraction.mentions)
        for relation in extraction.relations:
            assert relation.source != relation.target
            assert {relation.source, relation.target} <= set(keys)
            assert relation.evidence in chunk.content


@pytest.mark.parametrize(
    "chain",
    [
        ("conjoint analysis", "willingness to pay", "value-based pricing"),
        ("stockout", "customer churn", "customer lifetime value"),
        ("Tidewren Coffee", "Dawn Flask", "Kestrelgate Freight", "Stannow Cross"),
        ("loyalty programme", "purchase history", "behavioural segmentation"),
    ],
)
def test_typed_relations_chain_across_the_samples(chain):
    extractions = [each for path in SAMPLES.glob("*.md") for each in extract_file(path)[1]]
    graph = nx.Graph((r.source, r.target) for each in extractions for r in each.relations if r.directed)
    assert nx.is_path(graph, [entity_key(name) for name in chain])


def test_sample_questions_need_one_to_three_hops():
    questions = json.loads((SAMPLES / "questions.json").read_text(encoding="utf-8"))
    assert {question["hops"] for question in questions} == {1, 2, 3}


def test_a_textbook_gives_its_glossary_and_no_filler_hubs():
    _, extractions = extract_file(shared("books/principles-marketing.md"))
    terms = shared("book-terms.txt").read_text(encoding="utf-8").splitlines()
    keys = {mention.key for each in extractions for mention in each.mentions}
    assert len(keys) <= 25_000
    assert sum(entity_key(term) in keys for term in terms) >= 0.9 * len(terms)
    hubs = best_connected([relation for each in extractions for relation in each.relations], 100)
    assert "target market" in hubs
    assert not {"example", "way", "other word", "variety", "number", "role", "mind", "american"} & set(hubs)
