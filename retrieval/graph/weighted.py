"""The graph as one question sees it: only what the filters allow, and each edge weighed against the question."""

from collections.abc import Iterable, Sequence

import numpy as np

from retrieval.arrays import Floats, Ints, Mask
from retrieval.graph import weights
from retrieval.graph.adjacency import adjacency_of
from retrieval.graph.arcs import ARC, BY_PASSAGE, UNWORDED, Arcs, Mentions, pair_key, where
from retrieval.index.context import SearchContext
from retrieval.question.question import Question
from retrieval.records.extraction import CO_OCCURRENCE
from retrieval.records.graph import GraphOptions
from retrieval.stores.graph_store import Arc
from retrieval.stores.tables.relations import RelationRow

# So many vectors stay in the processor's cache between being copied out and being scored.
_ROWS_AT_ONCE = 256
_PASSAGE_CONFIDENCE = 0.5


class WeightedGraph:
    def __init__(self, search: SearchContext, question: Question, options: GraphOptions) -> None:
        self.question, self.search, self.options = question, search, options
        self.adjacency = adjacency = adjacency_of(self.search.tables)
        self._cosines = np.empty(0)
        # What was asked for loses nothing by being a hub.
        asked = adjacency.numbered([*(span.entity_id for span in question.subjects), *options.pinned])
        asked = asked[asked < adjacency.entity_count]
        self._specificity, self.bridge_costs = adjacency.specificity.copy(), adjacency.bridge_costs.copy()
        self._specificity[asked], self.bridge_costs[asked] = 1.0, 0.0
        self._allowed = self._allowed_nodes()

    def allows(self, entity_id: str) -> bool:
        if not self.search.has_entity(entity_id):
            return False
        return self._allowed is None or bool(self._allowed[self.adjacency.numbers[entity_id]])

    def may_join(self, one: str, other: str, passage_id: str) -> bool:
        """Whether a path may cross where no relation does. Not where a user has hidden one, or filtered such out."""
        types, hidden = self.options.relation_types, self.search.tables.relations.hidden_pairs()
        return (not types or CO_OCCURRENCE in types) and (passage_id, frozenset((one, other))) not in hidden

    def neighbourhood(self, related: Sequence[int], mentioned: Sequence[int]) -> tuple[Arcs, Mentions]:
        """The relations of some entities, and the mentions of or in some nodes: node by node, in the order given."""
        arcs, mentions = self.adjacency.around(self.search, related, mentioned)
        if self._allowed is not None:
            mentions = where(mentions, self._allowed[mentions["here"]] & self._allowed[mentions["there"]])
        return self._weighed(arcs), mentions

    def relations_of(self, entities: Sequence[int]) -> Arcs:
        return self.neighbourhood(entities, ())[0]

    def mentions_of(self, ids: Iterable[str]) -> Mentions:
        """Of entities, or in passages."""
        return self.neighbourhood((), self.adjacency.numbered(ids).tolist())[1]

    def weigh(self, rows: Sequence[RelationRow]) -> Arcs:
        arcs = [Arc(r.id, r.source, r.target, r.passage_id, r.vector_key, r.confidence, r.type) for r in rows]
        return self._weighed(self.adjacency.as_rows(self.search.tables, arcs))

    def by_passage(self, here: int, there: Ints, passages: Ints) -> Arcs:
        """Arcs that no relation backs, from one entity to each of some others through a passage that has both."""
        arcs, ids = np.zeros(len(there), ARC), self.adjacency.ids
        arcs["here"], arcs["there"], arcs["passage"], arcs["type"] = here, there, passages, BY_PASSAGE
        arcs["id"] = pair_key(here, there) ^ passages << 16
        arcs["sentence"] = self.adjacency.passage_rows(self.search.tables, passages)
        arcs["similarity"], arcs["confidence"] = self._similarities(arcs["sentence"]), _PASSAGE_CONFIDENCE
        ends = self.bridge_costs[here] + self.bridge_costs[there]
        arcs["cost"] = weights.hop_cost(weights.SECTION_COST, arcs["similarity"], arcs["confidence"], ends)
        joins = (self.may_join(ids[here], ids[a], ids[p]) for a, p in zip(there, passages, strict=True))
        return where(arcs, np.fromiter(joins, bool))

    def passage_similarities(self, passages: Ints) -> Floats:
        return self._similarities(self.adjacency.passage_rows(self.search.tables, passages))

    def _similarities(self, rows: Ints) -> Floats:
        """The cosines between the question and these rows of vectors, each worked out once."""
        matrix = self.adjacency.vectors.matrix
        if len(self._cosines) < len(matrix):
            self._cosines = np.concatenate([self._cosines, np.full(len(matrix) - len(self._cosines), np.nan)])
        is_new = np.zeros(len(matrix), bool)
        is_new[rows] = np.isnan(self._cosines[rows])
        new, query = np.flatnonzero(is_new), self.search.embed([self.question.text])[0]
        for some in (new[start : start + _ROWS_AT_ONCE] for start in range(0, len(new), _ROWS_AT_ONCE)):
            # This stays on one thread, where a matrix product would wake BLAS's pool.
            self._cosines[some] = np.vecdot(matrix.take(some, axis=0), query)
        return self._cosines[rows]

    def _weighed(self, arcs: Arcs) -> Arcs:
        if not len(arcs):
            return arcs
        if (allowed := self._allowed) is not None:
            arcs = where(arcs, allowed[arcs["passage"]] & allowed[arcs["here"]] & allowed[arcs["there"]])
        if types := self.options.relation_types:
            arcs = where(arcs, np.isin(arcs["type"], [self.adjacency.types.get(type_, -1) for type_ in types]))
        here, there, confidence = arcs["here"], arcs["there"], arcs["confidence"]
        arcs["similarity"] = similarity = self._similarities(arcs["sentence"])
        specificity = self._specificity[here] * self._specificity[there]
        arcs["weight"] = weights.relation_weight(similarity, confidence, specificity)
        base = np.where(arcs["type"] == UNWORDED, weights.SENTENCE_COST, weights.WORDED_COST)
        ends = self.bridge_costs[here] + self.bridge_costs[there]
        arcs["cost"] = weights.hop_cost(base, similarity, confidence, ends)
        return arcs

    def _allowed_nodes(self) -> Mask | None:
        """None when nothing is filtered out."""
        adjacency, options, passages = self.adjacency, self.options, self.search.scope.passages
        if passages is None and not options.entity_types and not options.excluded:
            return None
        allowed = np.ones(len(adjacency.ids), bool)
        if passages is not None:
            allowed[adjacency.entity_count :] = False
            allowed[adjacency.numbered(passages)] = True
        if options.entity_types:
            allowed[: adjacency.entity_count] = adjacency.of_types(options.entity_types)
        excluded = adjacency.numbered(options.excluded)
        allowed[excluded[excluded < adjacency.entity_count]] = False
        return allowed
