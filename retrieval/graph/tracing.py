"""A sub-graph's ids and numbers as the records of a trace, with names, sentences and sources."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from retrieval.graph.facts import make_fact
from retrieval.graph.paths import Path
from retrieval.graph.subgraph import SubGraph
from retrieval.graph.weighing import WeighedArc, pair
from retrieval.records.graph import Edge, Fact, MentionEdge, Node, PassageNode
from retrieval.search.context import SearchContext
from retrieval.search.descriptions import describe_entities, describe_relations


class Tracer:
    def __init__(
        self, context: SearchContext, subgraph: SubGraph, heat: Mapping[str, float], restart: Mapping[str, float]
    ) -> None:
        self._context, self._subgraph, self._heat, self._restart = context, subgraph, heat, restart
        entities = describe_entities(context.tables, self._hottest_first(subgraph.entities), context.scope)
        self.nodes = tuple(
            Node(**vars(entity), heat=heat.get(id_, 0.0), restart=restart.get(id_, 0.0))
            for id_, entity in entities.items()
        )
        self.names = {node.id: node.name for node in self.nodes}
        self.edges = self._edges([arc for arcs in subgraph.relations.values() for arc in arcs])

    def passages(self) -> tuple[PassageNode, ...]:
        citations = self._context.tables.passages.citations(self._subgraph.passages)
        return tuple(
            PassageNode(citation=citations[id_], heat=self._heat[id_], restart=self._restart.get(id_, 0.0))
            for id_ in self._hottest_first(citations)
        )

    def mentions(self) -> tuple[MentionEdge, ...]:
        return tuple(
            MentionEdge(passage_id=passage_id, entity_id=entity_id, weight=weight)
            for (passage_id, entity_id), weight in self._subgraph.mentions.items()
        )

    def path_facts(self, paths: Iterable[Path], *, connects_named: bool = False) -> list[Fact]:
        facts = []
        for path in paths:
            hops = (self._subgraph.relations[pair(*ends)] for ends in pairwise(path))
            edges = [[self.edges[arc.arc.id] for arc in arcs if arc.arc.id in self.edges] for arcs in hops]
            # A relation that a writer has just removed is in FalkorDB a moment longer than in the catalog.
            if all(edges):
                heat = self._heat.get(path[-1], 0.0)
                facts.append(make_fact("local", path, edges, self.names, heat, connects_named=connects_named))
        return facts

    def global_fact(self, arcs: Sequence[WeighedArc]) -> Fact:
        """Of the relations that one sentence backs, the one that best stands for it: typed, then hottest."""
        edges = self._edges(arcs).values()
        best = max(edges, key=lambda e: (e.directed, e.weight * (self._heat_of_ends(e) + 1e-6) ** 0.25, e.id))
        ends = [best.source, best.target]
        parallel = [edge for edge in edges if edge is not best and {edge.source, edge.target} == set(ends)]
        entities = self._context.tables.entities.get(ends, self._context.scope.passages)
        names = {id_: row.name for id_, row in entities.items()}
        return make_fact("global", ends, [[best, *parallel]], names, self._heat.get(best.target, 0.0))

    def _heat_of_ends(self, edge: Edge) -> float:
        return self._heat.get(edge.source, 0.0) + self._heat.get(edge.target, 0.0)

    def _hottest_first(self, ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=lambda id_: (-self._heat.get(id_, 0.0), id_))

    def _edges(self, arcs: Sequence[WeighedArc]) -> dict[str, Edge]:
        by_id = {arc.arc.id: arc for arc in arcs}
        rows = [
            row
            for row in self._context.tables.relations.get(by_id)
            if (row.source, row.target) == (by_id[row.id].arc.source, by_id[row.id].arc.target)
        ]
        return {
            relation.id: Edge(
                **vars(relation), similarity=by_id[relation.id].similarity, weight=by_id[relation.id].weight
            )
            for relation in describe_relations(self._context.tables, rows)
        }
