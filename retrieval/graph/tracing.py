"""An exploration's numbers as the records of a trace, with names, sentences and sources."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from retrieval.arrays import Ints
from retrieval.graph.bridges import distinct_paths
from retrieval.graph.edges import Arcs, pair_key, relation_ids, where
from retrieval.graph.exploration import Exploration
from retrieval.graph.facts import make_fact
from retrieval.graph.paths import Path
from retrieval.graph.visited import Fields
from retrieval.index.context import SearchContext
from retrieval.index.descriptions import describe_entities, describe_relations
from retrieval.records.base import assembled
from retrieval.records.graph import Edge, Fact, GraphOptions, GraphTrace, MentionEdge, Node, PassageNode, Seed


class Tracer:
    def __init__(self, context: SearchContext, found: Exploration) -> None:
        self._context, self._found = context, found
        self._visited, self._numbering = found.weigher.visited, found.weigher.numbering
        self._entities = self._describe_entities(self._hottest_first(found.subgraph.entities))
        self._names = {fields["id"]: fields["name"] for fields in self._entities.values()}
        self._edges = self._describe_relations(found.subgraph.relations.arcs)
        self.costs = found.subgraph.relations.costs()

    def trace(self, question: str, options: GraphOptions) -> GraphTrace:
        """The seeds and the sub-graph, without paths or facts."""
        found, ids, passages = self._found, self._numbering.ids, self._hottest_first(self._found.subgraph.passages)
        heat, restart = found.heat, found.starts.restart
        citations = self._context.tables.passages.citations(self._numbering.named(passages))
        nodes = (dict(held, heat=heat[n], restart=restart.get(ids[n], 0.0)) for n, held in self._entities.items())
        return GraphTrace(
            question=question,
            options=options,
            seeds=tuple(Seed(id=seed.id, name=self._names[seed.id], reason=seed.reason) for seed in found.starts.seeds),
            nodes=tuple(assembled(Node, nodes)),
            passages=tuple(
                PassageNode(citation=citations[ids[n]], heat=heat[n], restart=restart.get(ids[n], 0.0))
                for n in passages
            ),
            edges=tuple(self._edges.values()),
            mentions=self._mentions(),
        )

    def connecting_facts(self) -> list[Fact]:
        """The paths between the entities that were named or pinned."""
        found = self._found
        paths = [
            path
            for ends, count in found.connections.items()
            for path in distinct_paths(found.weigher, found.subgraph.relations, self.costs, ends, count)
        ]
        return self.path_facts(paths, connects_named=True)

    def path_facts(self, paths: Iterable[Path], *, connects_named: bool = False) -> list[Fact]:
        facts, relations = [], self._found.subgraph.relations
        for path in paths:
            hops = (relations.between(*hop)["id"].tolist() for hop in pairwise(path))
            edges = [[self._edges[id_] for id_ in ids if id_ in self._edges] for ids in hops]
            if all(edges):
                ids, heat = self._numbering.named(path), self._found.heat[path[-1]]
                facts.append(make_fact("local", ids, edges, self._names, heat, connects_named=connects_named))
        return facts

    def global_fact(self, arcs: Arcs) -> Fact:
        """Of the relations that one sentence backs, the one that best stands for it: typed, then hottest."""
        edges = self._describe_relations(arcs).values()
        best = max(edges, key=lambda e: (e.directed, e.weight * (self._heat(e.source, e.target) + 1e-6) ** 0.25, e.id))
        ends = [best.source, best.target]
        parallel = [edge for edge in edges if edge is not best and {edge.source, edge.target} == set(ends)]
        entities = self._describe_entities(self._numbering.of(ends).tolist()).values()
        names = {fields["id"]: fields["name"] for fields in entities}
        return make_fact("global", ends, [[best, *parallel]], names, self._heat(best.target))

    def _mentions(self) -> tuple[MentionEdge, ...]:
        known, rows, ids = self._visited.mentions, self._found.subgraph.mentions, self._numbering.ids
        pairs = pair_key(rows["here"], rows["there"]).tolist()
        new = {pair: row for row, pair in enumerate(pairs) if pair not in known}
        fields = (
            {"passage_id": ids[passage], "entity_id": ids[entity], "weight": weight}
            for passage, entity, weight in rows.take(list(new.values())).tolist()
        )
        known.update(zip(new, assembled(MentionEdge, fields), strict=True))
        return tuple(map(known.__getitem__, pairs))

    def _heat(self, *ids: str) -> float:
        return sum(self._found.heat.get(self._numbering.numbers[id_], 0.0) for id_ in ids)

    def _hottest_first(self, nodes: Ints) -> list[int]:
        return sorted(nodes.tolist(), key=self._found.heat.__getitem__, reverse=True)

    def _describe_entities(self, nodes: Sequence[int]) -> dict[int, Fields]:
        scope = self._context.scope
        # Under a filter an entity is described by other passages, so that description is not kept.
        known = self._visited.entities if scope.passages is None else {}
        if new := self._numbering.named(node for node in nodes if node not in known):
            described = describe_entities(self._context.tables, new, scope)
            known.update((self._numbering.numbers[id_], vars(entity)) for id_, entity in described.items())
        return {node: known[node] for node in nodes if node in known}

    def _describe_relations(self, arcs: Arcs) -> dict[int, Edge]:
        """A relation that a writer has just removed or moved is in FalkorDB a moment longer than in the catalog."""
        known, tables, ids = self._visited.relations, self._context.tables, arcs["id"].tolist()
        if len(new := where(arcs, np.array([id_ not in known for id_ in ids], bool))):
            named = self._numbering.named
            ends = dict(zip(relation_ids(new), zip(named(new["here"]), named(new["there"]), strict=True), strict=True))
            rows = [
                row for row in tables.relations.get(ends) if row.source in ends[row.id] and row.target in ends[row.id]
            ]
            known.update((int(relation.id, 16), vars(relation)) for relation in describe_relations(tables, rows))
        fields = {
            id_: dict(known[id_], similarity=similarity, weight=weight)
            for id_, similarity, weight in zip(ids, arcs["similarity"].tolist(), arcs["weight"].tolist(), strict=True)
            if id_ in known
        }
        return dict(zip(fields, assembled(Edge, fields.values()), strict=True))
