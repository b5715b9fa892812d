import networkx

from retrieval.ingest.importers import read_index
from tests.importers.indexes import write_lightrag


def test_no_document_is_given_words_that_came_from_another(tmp_path):
    path = write_lightrag(tmp_path) / "graph_chunk_entity_relation.graphml"
    graph = networkx.read_graphml(path)
    summary = "She discovered radium. She taught at the Sorbonne. She found radium while at the Sorbonne."
    graph.nodes["Marie Curie"]["description"] = summary
    graph.edges["Marie Curie", "Radium"].update(description="Curie discovered it, and taught.", source_id="c1<SEP>c3")
    networkx.write_graphml(graph, path)
    index = read_index(tmp_path)
    radium, sorbonne = ("".join(e.model_dump_json() for e in document.extractions) for document in index.documents)
    assert ("She discovered radium." in radium, "Sorbonne" in radium, "taught" in radium) == (True, False, False)
    assert ("She taught at the Sorbonne." in sorbonne, "discovered" in sorbonne) == (True, False)
    assert any("mix several documents" in warning for warning in index.warnings)
