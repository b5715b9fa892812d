"""The edges around some nodes that the filters allow, weighed against the question."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from retrieval.arrays import Floats, Ints, Mask
from retrieval.graph import weights
from retrieval.graph.edges import Arcs, Edges, where
from retrieval.graph.vector_rows import Cosines
from retrieval.graph.visited import visited_graph
from retrieval.index.context import SearchContext
from retrieval.records.graph import GraphOptions
from retrieval.stores.falkor import Arc


class Weigher:
    def __init__(self, context: SearchContext, question: str, options: GraphOptions, wanted: Collection[str]) -> None:
        """`wanted` are the entities asked for, which lose nothing by being hubs."""
        self._context, self._options = context, options
        self.visited = visited_graph(context.tables)
        self.numbering = self.visited.numbering
        self._cosines = Cosines(self.visited.vectors, context.embed([question])[0])
        self._specificity = self.numbering.specificity.copy()
        self._specificity[self.numbering.of(wanted)] = 1.0
        self._allowed = self._allowed_nodes()

    def neighbourhood(self, related: Sequence[int], mentioned: Sequence[int]) -> tuple[Arcs, Edges]:
        """The relations of some entities, and the mentions of or in some nodes: node by node, in the order given."""
        arcs, mentions = self.visited.around(self._context, related, mentioned)
        if self._allowed is not None:
            mentions = where(mentions, self._allowed[mentions["here"]] & self._allowed[mentions["there"]])
        return self._weighed(arcs), mentions

    def fetch(self, ids: Iterable[str]) -> None:
        """Ask FalkorDB once for nodes that several steps will need."""
        nodes = self.numbering.of(ids)
        self.visited.around(self._context, nodes[nodes < self.numbering.entity_count].tolist(), nodes.tolist())

    def relations_of(self, entities: Sequence[int]) -> Arcs:
        return self.neighbourhood(entities, ())[0]

    def weigh(self, arcs: Sequence[Arc]) -> Arcs:
        return self._weighed(self.visited.as_rows(self._context.tables, arcs))

    def passage_similarities(self, passages: Ints) -> Floats:
        return self._cosines.of(self.visited.passage_rows(self._context.tables, passages))

    def likeness(self, sentence: int, other: int) -> float:
        """The cosine between two relations' sentences."""
        return float(self.visited.vectors.matrix[sentence] @ self.visited.vectors.matrix[other])

    def _weighed(self, arcs: Arcs) -> Arcs:
        if (allowed := self._allowed) is not None:
            arcs = where(arcs, allowed[arcs["passage"]] & allowed[arcs["here"]] & allowed[arcs["there"]])
        if types := self._options.relation_types:
            arcs = where(arcs, np.isin(arcs["type"], [self.visited.types.get(type_, -1) for type_ in types]))
        arcs["similarity"] = similarity = self._cosines.of(arcs["sentence"])
        ends = self._specificity[arcs["here"]] * self._specificity[arcs["there"]]
        arcs["weight"] = weights.relation_weight(similarity, arcs["confidence"], ends)
        return arcs

    def _allowed_nodes(self) -> Mask | None:
        """None when nothing is filtered out."""
        numbering, options, passages = self.numbering, self._options, self._context.scope.passages
        if passages is None and not options.entity_types and not options.excluded:
            return None
        allowed = np.ones(len(numbering), bool)
        if passages is not None:
            allowed[numbering.entity_count :] = False
            allowed[numbering.of(passages)] = True
        if options.entity_types:
            allowed[: numbering.entity_count] = numbering.entities_of_types(options.entity_types)
        excluded = numbering.of(options.excluded)
        allowed[excluded[excluded < numbering.entity_count]] = False
        return allowed
