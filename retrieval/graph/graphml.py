"""The whole entity graph as GraphML, for Gephi, Cytoscape and NetworkX."""

import re
from typing import IO

import networkx as nx

from retrieval.stores.tables import Tables

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(tables: Tables, file: IO[bytes]) -> None:
    """Parallel relations stay. Readers take one kind of edge for a whole file, so `directed` marks the arrows."""
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for entity in tables.entities.all():
        texts = {"name": entity.name, "label": entity.name, "type": entity.type, "description": entity.description}
        graph.add_node(entity.id, passages=entity.passages, **_for_xml(texts | {"aliases": "; ".join(entity.aliases)}))
    relations = tables.relations.all()
    citations = tables.passages.citations(relation.passage_id for relation in relations)
    for relation in relations:
        cited = citations[relation.passage_id]
        texts = {"type": relation.type, "phrase": relation.phrase, "description": relation.sentence}
        texts |= {"section": cited.source}
        texts |= {"original_document": cited.original_document, "author": cited.author, "passage_id": cited.passage_id}
        numbers = {"directed": relation.directed, "confidence": relation.confidence}
        graph.add_edge(relation.source, relation.target, relation.id, **_for_xml(texts), **numbers)
    nx.write_graphml(graph, file)


def _for_xml(texts: dict[str, str]) -> dict[str, str]:
    return {name: _NOT_IN_XML.sub(" ", text) for name, text in texts.items()}
