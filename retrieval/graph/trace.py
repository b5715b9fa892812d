"""A search's arrays as the records of a trace, with names, sentences and sources."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.graph import weights
from retrieval.graph.arcs import BY_PASSAGE, Arcs, relation_ids, where
from retrieval.graph.facts import UNANSWERED, Doubt, hop_doubts, make_fact
from retrieval.graph.links import NEIGHBOURING_SENTENCES, ArcPath
from retrieval.graph.seeds import Starts
from retrieval.graph.subgraph import SubGraph
from retrieval.graph.ways import Way
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.descriptions import entity_fields, relation_fields
from retrieval.index.names import as_called_in, places_of, shared_sentences
from retrieval.records.base import stable_id
from retrieval.records.deferred import Deferred, Shared
from retrieval.records.documents import Citation
from retrieval.records.extraction import CO_OCCURRENCE
from retrieval.records.graph import (
    Edge,
    Entity,
    Fact,
    GraphTrace,
    Hop,
    MentionEdge,
    Node,
    PassageNode,
    Reading,
    Seed,
)
from retrieval.stores.tables.vectors import vector_key
from retrieval.text.forms import FIELD
from retrieval.text.sentences import sentence_spans

_BYTES_A_RECORD = 1_200
_BYTES_WITH_ITS_JSON = 1_600
_FEWEST_WORDS = 6
# The cosine from which two sentences that share a broad term mean one thing by it.
_ONE_MATTER = 0.5
_MOST_OF_THE_QUESTION = 0.8


def trace_size(trace: GraphTrace) -> int:
    """Once its records have been read."""
    return _BYTES_A_RECORD * (1 + len(trace.nodes) + len(trace.edges))


class Tracer:
    def __init__(self, graph: WeightedGraph, heat: Floats) -> None:
        self._graph, self._adjacency, self._tables, self._heat = graph, graph.adjacency, graph.search.tables, heat
        # Under a filter, an entity is described by other passages.
        self._entities = self._shared(("entity rows", graph.search.scope.passages), entity_fields)
        self._relations = self._shared("relation rows", relation_fields)
        self._passages = self._shared("passage rows", _passage_fields)
        self._seen: dict[str, dict[str, Any]] = {}
        # Stops that are no entity, such as an answer's own words.
        self._answers: dict[str, dict[str, Any]] = {}

    def trace(self, starts: Starts, subgraph: SubGraph, paths: Sequence[Fact]) -> GraphTrace:
        """The seeds, the sub-graph, and whatever else the paths pass through."""
        steps, ids, mentions = (
            [step for path in paths for step in path.steps],
            self._adjacency.id_array,
            subgraph.mentions,
        )
        seeds = self._described(seed.id for seed in starts.seeds)
        restart = np.zeros(len(self._heat))
        restart[self._adjacency.numbered(starts.restart)] = list(starts.restart.values())
        entities, passages = (
            nodes[np.argsort(-self._heat[nodes], kind="stable")]
            for nodes in (self._known_entities(subgraph.entities), self._known_passages(subgraph.passages))
        )
        stops = dict.fromkeys(id_ for step in steps for id_ in (step.from_id, step.to_id))
        beyond = self._described(id_ for id_ in stops if self._adjacency.numbers.get(id_, -1) not in entities)
        more = [Node(**fields, heat=self.heat(id_)) for id_, fields in beyond.items()]
        columns = {
            "nodes": Deferred(
                Node, (self._entities, entities), more, heat=self._heat[entities], restart=restart[entities]
            ),
            "passages": Deferred(
                PassageNode, (self._passages, passages), heat=self._heat[passages], restart=restart[passages]
            ),
            "edges": self._all_edges(subgraph.relations.arcs, steps),
            "mentions": Deferred(
                MentionEdge,
                None,
                passage_id=ids[mentions["here"]],
                entity_id=ids[mentions["there"]],
                weight=mentions["weight"],
            ),
        }
        return GraphTrace(
            question=self._graph.question.text,
            options=self._graph.options,
            seeds=tuple(Seed(id=seed.id, name=seeds[seed.id]["name"], reason=seed.reason) for seed in starts.seeds),
            paths=tuple(paths),
        ).model_copy(update=columns)

    def heat(self, entity_id: str) -> float:
        return float(self._heat[self._adjacency.numbered([entity_id])].sum())

    def route_fact(self, route: ArcPath, doubts: Sequence[Doubt] = ()) -> Fact | None:
        """None if a writer has just removed one of its relations."""
        ids, steps = self._adjacency.named(route.nodes), []
        for (here, there), arcs in zip(pairwise(ids), route.hops, strict=True):
            if arcs["type"][0] == BY_PASSAGE:
                passage = self._adjacency.ids[arcs["passage"][0]]
                steps.append(self._hop_by_passage(here, there, passage, float(arcs["similarity"][0])))
            elif edges := self._edges(where(arcs, arcs["type"] != BY_PASSAGE)):
                steps.append(self._hop(here, there, edges))
            else:
                return None
        found = [
            *self._beside(steps, doubts),
            *self._bridge_doubts(steps),
            *self._namesake_doubts(steps),
            *hop_doubts(steps),
        ]
        return make_fact("local", steps, self.heat(ids[-1]), found)

    def way_fact(self, way: Way, doubts: Sequence[Doubt]) -> Fact:
        steps = []
        for (here, there), (arcs, reading) in zip(pairwise(way.ids), way.hops, strict=True):
            for id_ in way.own_stops.keys() & {here, there}:
                name, type_ = way.own_stops[id_]
                stop = Entity(id=id_, name=name, type=type_, description=reading.sentence)
                self._answers[id_] = vars(stop) | {"description_source": reading.citation}
            if edges := self._edges(arcs):
                steps.append(self._hop(here, there, edges))
            else:
                passage = reading.citation.passage_id
                similarity = self._graph.passage_similarities(self._adjacency.numbered([passage]))[0]
                step = self._hop_by_passage(here, there, passage, float(similarity), reading.sentence)
                steps.append(_worded_by_its_label(step, reading))
        found = [*doubts, *self._namesake_doubts(steps), *hop_doubts(steps, was_read=True)]
        if not way.is_sure:
            found.append(Doubt("suggested", "Its sentences may not say quite what was asked. Read them."))
        return make_fact("local", steps, self.heat(way.ids[-1]), found)

    def sentence_fact(self, arcs: Arcs, doubts: Sequence[Doubt]) -> Fact:
        """Of the relations that one sentence backs, the one that best stands for it: worded, then hottest."""
        edges = self._edges(arcs)
        best = max(
            edges,
            key=lambda e: (e.directed, e.weight * (self.heat(e.source) + self.heat(e.target) + 1e-6) ** 0.25, e.id),
        )
        parallel = [e for e in edges if e is not best and {e.source, e.target} == {best.source, best.target}]
        steps = [self._hop(best.source, best.target, [best, *parallel])]
        return make_fact("global", steps, self.heat(best.target), [*self._beside(steps, doubts), *hop_doubts(steps)])

    def _hop(self, here: str, there: str, edges: Sequence[Edge]) -> Hop:
        best, ends = edges[0], self._described([here, there])
        meant = [[r.words for r in best.referents if r.name in names] for names in map(self._spellings, ends)]
        marks = (
            places_of(best.description, self._spellings(id_))
            or places_of(best.description, words)
            or places_of(best.description, self._called(id_, best.citation), loosely=True)
            for id_, words in zip(ends, meant, strict=True)
        )
        marked = tuple(sorted(places[0] for places in marks if places))
        return Hop(
            from_id=here,
            from_name=ends[here]["name"],
            to_id=there,
            to_name=ends[there]["name"],
            forward=best.source == here,
            edge=best,
            parallel=tuple(edges[1:]),
            basis="wording" if best.type != CO_OCCURRENCE else "sentence" if len(marked) > 1 else "section",
            marks=marked,
        )

    def _hop_by_passage(self, here: str, there: str, passage_id: str, similarity: float, sentence: str = "") -> Hop:
        passage = self._tables.passages.get([passage_id])[passage_id]
        one, other = (self._called(id_, passage.citation) for id_ in (here, there))
        if not (sentence := sentence or shared_sentences(passage.content, one, other, NEIGHBOURING_SENTENCES)):
            mentions, said = self._graph.mentions_of([passage_id]), self._tables.mentions.sentences(passage_id)
            about = self._adjacency.named(mentions["there"][mentions["about"]])
            sentence = _read_on(said.get(here if there in about else there, ""), passage.content)
        edge = Edge(
            id=stable_id("shared", *sorted((here, there)), passage_id, sentence),
            source=here,
            target=there,
            type=CO_OCCURRENCE,
            directed=False,
            description=sentence,
            confidence=0.5,
            citation=passage.citation,
            similarity=similarity,
            weight=0.0,
        )
        hop = self._hop(here, there, [edge])
        return hop if shared_sentences(sentence, one, other) else hop.model_copy(update={"basis": "section"})

    def _beside(self, steps: Sequence[Hop], doubts: Sequence[Doubt]) -> Sequence[Doubt]:
        """A fact was asked for and not found. A path is then only a lead if one sentence has most of the question."""
        wordings = (self._graph.question.wording_in(step.edge.description) for step in steps)
        if UNANSWERED not in doubts or max(wordings) >= _MOST_OF_THE_QUESTION:
            return doubts
        return [*doubts, Doubt("weak", "No answer was found. This is only near what the question names.")]

    def _bridge_doubts(self, steps: Sequence[Hop]) -> Iterator[Doubt]:
        for step, after in pairwise(steps):
            cost = self._graph.bridge_costs[self._adjacency.numbers[step.to_id]]
            is_one_passage = step.edge.citation.passage_id == after.edge.citation.passage_id
            if cost >= weights.VAGUE_BRIDGE:
                reason = f"It passes through “{step.to_name}”, which may not be the same thing in both sentences."
                yield Doubt("suggested" if is_one_passage else "weak", reason)
            elif is_one_passage or _is_a_shared_field(step, after):
                continue
            elif self._is_everywhere(step.to_id, cost) and not self._are_of_one_matter(step, after):
                yield Doubt("weak", f"Both sentences name “{step.to_name}”, but they are about different matters.")
            elif cost >= weights.LOOSE_BRIDGE:
                is_worded = step.basis == after.basis == "wording"
                yield Doubt("suggested" if is_worded else "weak", f"It passes through “{step.to_name}”, a broad term.")

    def _is_everywhere(self, entity_id: str, cost: float) -> bool:
        """A country or a broad term that many passages name in passing."""
        stats = self._tables.entities.stats()[entity_id]
        return stats.passages > weights.HUB_PASSAGES and (cost >= weights.LOOSE_BRIDGE or stats.type == "place")

    def _are_of_one_matter(self, step: Hop, after: Hop) -> bool:
        keys = [vector_key(each.edge.description) for each in (step, after)]
        held = self._tables.vectors.get(keys)
        return held.keys() >= set(keys) and bool(held[keys[0]] @ held[keys[1]] >= _ONE_MATTER)

    def _namesake_doubts(self, steps: Sequence[Hop]) -> Iterator[Doubt]:
        for step, after in pairwise(steps):
            passages = step.edge.citation.passage_id, after.edge.citation.passage_id
            if not _is_a_shared_field(step, after) and self._tables.mentions.are_namesakes(step.to_id, *passages):
                yield Doubt("weak", f"Only the name “{step.to_name}” joins two documents. They may be namesakes.")

    def _spellings(self, entity_id: str) -> tuple[str, ...]:
        fields = self._described([entity_id])[entity_id]
        return fields["name"], *fields["aliases"]

    def _called(self, entity_id: str, citation: Citation) -> tuple[str, ...]:
        return as_called_in(self._tables.documents.all()[citation.document_id], self._spellings(entity_id))

    def _described(self, ids: Iterable[str]) -> dict[str, dict[str, Any]]:
        """In the order given, without those that no passage in scope mentions."""
        ids, known, answers = list(ids), self._seen, self._answers
        if new := [id_ for id_ in ids if id_ not in known and id_ not in answers]:
            numbers = self._known_entities(self._adjacency.numbered(new)).tolist()
            known.update(zip(self._adjacency.named(numbers), map(self._entities.fields, numbers), strict=True))
        return {id_: known.get(id_) or answers[id_] for id_ in ids if id_ in known or id_ in answers}

    def _edges(self, arcs: Arcs) -> list[Edge]:
        return list(self._all_edges(arcs))

    def _all_edges(self, arcs: Arcs, steps: Sequence[Hop] = ()) -> Deferred[Edge]:
        """With the edges of those steps that are not among them."""
        arcs = self._known_relations(arcs)
        ids = arcs["id"].copy()
        more = {step.edge.id: step.edge for step in steps if np.uint64(int(step.edge.id, 16)) not in ids}
        return Deferred(
            Edge, (self._relations, ids), list(more.values()), similarity=arcs["similarity"], weight=arcs["weight"]
        )

    def _shared[Row](
        self, name: Hashable, fields_of: Callable[[Row, Mapping[str, Citation]], dict[str, Any]]
    ) -> Shared[Row]:
        """The rows that traces have needed. The catalog is asked once for each."""
        return self._tables.cache.get(name, lambda: Shared(fields_of), lambda held: _BYTES_WITH_ITS_JSON * len(held))

    def _known_entities(self, entities: Ints) -> Ints:
        if not len(new := entities[~self._entities.has(entities)]):
            return entities
        rows = self._tables.entities.get(self._adjacency.named(new), self._graph.search.scope.passages)
        cited = self._tables.passages.citations(filter(None, (row.description_passage_id for row in rows.values())))
        self._entities.add({self._adjacency.numbers[id_]: row for id_, row in rows.items()}, cited)
        return entities[self._entities.has(entities)]

    def _known_passages(self, passages: Ints) -> Ints:
        if new := self._adjacency.named(passages[~self._passages.has(passages)]):
            self._passages.add({self._adjacency.numbers[id_]: id_ for id_ in new}, self._tables.passages.citations(new))
        return passages

    def _known_relations(self, arcs: Arcs) -> Arcs:
        """A relation that a writer has just removed or moved is in the graph store a moment longer than here."""
        if not len(new := where(arcs, ~self._relations.has(arcs["id"]))):
            return arcs
        named = self._adjacency.named
        ends = dict(zip(relation_ids(new), zip(named(new["here"]), named(new["there"]), strict=True), strict=True))
        rows = [r for r in self._tables.relations.get(ends) if r.source in ends[r.id] and r.target in ends[r.id]]
        cited = self._tables.passages.citations({row.passage_id for row in rows})
        self._relations.add({int(row.id, 16): row for row in rows}, cited)
        return arcs if len(rows) == len(ends) else where(arcs, self._relations.has(arcs["id"]))


def _passage_fields(passage_id: str, citations: Mapping[str, Citation]) -> dict[str, Any]:
    return {"citation": citations[passage_id]}


def _is_a_shared_field(step: Hop, after: Hop) -> bool:
    """Two fields of one document, or one field that has the same value in two."""
    is_alike = step.edge.phrase == after.edge.phrase or step.edge.source == after.edge.source
    return step.edge.type == after.edge.type == FIELD and is_alike


def _worded_by_its_label(step: Hop, reading: Reading) -> Hop:
    """A table states its figure, and a form its field: "Acme, total net sales, $5 million"."""
    label = " ".join((*reading.cell.group, reading.cell.label)) if reading.cell else reading.field
    if not label:
        return step
    worded = {"type": "has" if reading.cell else FIELD, "phrase": label, "directed": True}
    return step.model_copy(update={"edge": step.edge.model_copy(update=worded), "basis": "wording"})


def _read_on(sentence: str, content: str) -> str:
    """A label such as "Lower Costs." says nothing without the sentence after it."""
    start = max(content.find(sentence), 0)
    ends = (end for _, end in sentence_spans(content) if len(content[start:end].split()) >= _FEWEST_WORDS)
    return content[start : max(start + len(sentence), next(ends, len(content)))]
