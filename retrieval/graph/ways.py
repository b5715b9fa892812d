"""The path of an answer: the readings choose its stops, and Dijkstra joins them through the sentences read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from retrieval.graph import weights
from retrieval.graph.arcs import ARC, UNWORDED, Arcs, Pairs, joined, where
from retrieval.graph.statements import End
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext
from retrieval.index.names import places_of
from retrieval.question.question import Question, understand
from retrieval.reading.decision import SURE
from retrieval.reading.locating import entities_at
from retrieval.reading.outcome import Outcome
from retrieval.records.base import stable_id
from retrieval.records.documents import Passage
from retrieval.records.extraction import CONCEPT
from retrieval.records.graph import Reading
from retrieval.records.grid import GridCell
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.mentions import entity_id
from retrieval.text.forms import DOCUMENT, document_key
from retrieval.text.keys import without_qualifier
from retrieval.text.words import terms

_ITEMS_OF_A_LIST = 4
_WIDEST_FAN = 40
_NO_ARCS: Arcs = np.zeros(0, ARC)
_POINTS_BACK = re.compile(r"\b(?:he|she|it|they|his|her|its|their|him|them)\b", re.I)


class Way(NamedTuple):
    """A path that follows what was read."""

    ids: list[str]
    # For each hop: the relations that back it, which may be none, and the reading that it belongs to.
    hops: list[tuple[Arcs, Reading]]
    # The name and type of each stop that is no entity, such as an answer's own words, by id.
    own_stops: dict[str, tuple[str, str]]

    @property
    def is_sure(self) -> bool:
        return all(reading.sureness >= SURE for _, reading in self.hops)

    @property
    def relations(self) -> Arcs:
        return joined([arcs for arcs, _ in self.hops])


class _Leg(NamedTuple):
    reading: Reading
    # The entity that the step starts from, if it has one, and those that its answer names.
    start: str
    ends: tuple[str, ...]
    # The relations between the start and the document, where the way leads through that.
    to_document: Arcs


def ways_of(graph: WeightedGraph, outcome: Outcome) -> list[Way]:
    """The first one holds the last reading. Documents that were counted, and the operands of a sum, fan in to it."""
    result = outcome.short_answer
    if outcome.matches:
        return [way for cell in outcome.matches[:_WIDEST_FAN] for way in _from_match(graph, cell, result)]
    ways = [way for readings in reversed(outcome.ways) if readings for way in _following(graph, readings)]
    if result is None or not outcome.working or len(outcome.ways) < 2:
        return ways
    first, last = outcome.ways[0][-1], outcome.ways[-1][-1]
    stops = dict(_own_stop(name) for name in (first.answer, result, last.answer))
    joining = [Way(list(stops), [(_NO_ARCS, first), (_NO_ARCS, last)], stops)] if len(stops) == 3 else []
    return [*joining, *ways]


def through_sentence(graph: WeightedGraph, ends: Sequence[End], reading: Reading) -> Way | None:
    """One hop, by the sentence that was read. None where a user has hidden that link."""
    ids, passage_id = [end.entity_id for end in ends], reading.citation.passage_id
    rows = graph.search.tables.relations.in_passages([passage_id])
    arcs = graph.weigh([r for r in rows if {r.source, r.target} == set(ids) and r.sentence in reading.sentence])
    if not len(arcs) and not graph.may_join(ids[0], ids[1], passage_id):
        return None
    own = {end.entity_id: _own_stop(end.spellings[0], CONCEPT) for end in ends if end.is_narrower}
    hop = _NO_ARCS if own else arcs.take(np.argsort(arcs["cost"]))
    return Way([own[id_][0] if id_ in own else id_ for id_ in ids], [(hop, reading)], dict(own.values()))


def _from_match(graph: WeightedGraph, cell: GridCell, result: str | None) -> Iterator[Way]:
    if cell.citation is not None:
        found = {"answer": cell.short_answer or "", "sentence": cell.sentence, "start": 0, "end": len(cell.sentence)}
        fields = graph.search.tables.documents.all()[cell.document_id].fields
        label = next((field.label for field in fields if field.text == cell.sentence), "")
        reading = Reading(question=cell.question, citation=cell.citation, cell=cell.cell, field=label, **found)
        start, own = _document(graph, reading)
        # The winner of a ranking is the document itself, and leads to what it won by.
        end, name = _own_stop((reading.answer if result == cell.document else result) or cell.question)
        yield Way([start, end], [(_NO_ARCS, reading)], own | {end: name})


def _following(graph: WeightedGraph, readings: Sequence[Reading]) -> Iterator[Way]:
    """One for each entity of the last answer, which may be a list. With no entity to start from, its document is."""
    legs, (document, own) = [_leg(graph, reading) for reading in readings], _document(graph, readings[0])

    def own_words(reading: Reading) -> str:
        own.update([stop := _own_stop(reading.answer)])
        return stop[0]

    stops = [legs[0].start or document]
    stops += [_bridge(graph, leg, after) or own_words(leg.reading) for leg, after in pairwise(legs)]
    for end in [end for end in legs[-1].ends if end not in stops][:_ITEMS_OF_A_LIST] or [own_words(readings[-1])]:
        ids, hops = [stops[0]], list[tuple[Arcs, Reading]]()
        for leg, stop in zip(legs, [*stops[1:], end], strict=True):
            if len(leg.to_document) and ids[-1] == leg.start:
                ids.append(_document(graph, leg.reading)[0])
                hops.append((leg.to_document, leg.reading))
            onward, arcs = _within_passage(graph, ids[-1], stop, leg.reading)
            ids += onward
            hops += [(each, leg.reading) for each in arcs]
        joins = zip(pairwise(ids), hops, strict=True)
        is_allowed = all(len(arcs) or graph.may_join(*ends, r.citation.passage_id) for ends, (arcs, r) in joins)
        if is_allowed and len(set(ids)) == len(ids):
            yield Way(ids, hops, own)


def _own_stop(name: str, type_: str = "answer") -> tuple[str, tuple[str, str]]:
    return stable_id(type_, name), (name, type_)


def _document(graph: WeightedGraph, reading: Reading) -> tuple[str, dict[str, tuple[str, str]]]:
    """The id of its document's node, and that as a stop of the way's own if the graph has none."""
    id_ = entity_id(document_key(reading.citation.document_id))
    label = graph.search.tables.documents.all()[reading.citation.document_id].label
    return id_, {} if graph.allows(id_) else {id_: (label, DOCUMENT)}


def _leg(graph: WeightedGraph, reading: Reading) -> _Leg:
    search, step = graph.search, understand(graph.search, reading.question)
    passage = search.tables.passages.get([reading.citation.passage_id])[reading.citation.passage_id]
    mentions = graph.mentions_of([passage.id])
    entities = search.tables.entities.get(graph.adjacency.named(mentions["there"]), search.scope.passages)
    about = graph.adjacency.named(mentions["there"][mentions["about"]])
    titled = [id_ for id_ in about if id_ in entities and step.title_likeness(entities[id_].name)]
    is_its_words = reading.cell is None and reading.end - reading.start < len(reading.sentence)
    ends = entities_at(entities, reading) if is_its_words else ()
    starts = [*titled, *_asked_about(search, step, passage, entities, reading)]
    start = next((id_ for id_ in starts if id_ not in ends and graph.allows(id_)), "")
    document, own = _document(graph, reading)
    is_plain = reading.field or not start
    if not own and (is_plain or not search.tables.entities.stats()[start].is_name):
        # What the question names picks the document, and the document has the answer.
        arcs = graph.relations_of([graph.adjacency.numbers[document]])
        held = set(graph.adjacency.named(arcs["there"])) - set(ends)
        longest_first = sorted(step.spans, key=lambda s: s.start - s.end)
        if picking := [s.entity_id for s in longest_first if s.entity_id in held and (is_plain or s.is_name)]:
            nodes = graph.adjacency.numbered([picking[0], document]).tolist()
            return _Leg(reading, picking[0], ends, Pairs([arcs]).along(nodes)[0])
        start = document if is_plain else start
    return _Leg(reading, start, ends, _NO_ARCS)


def _asked_about(
    search: SearchContext, step: Question, passage: Passage, entities: Mapping[str, EntityRow], reading: Reading
) -> list[str]:
    """The passage's entities that the question is about, the likeliest first."""
    within = (s for s in step.spans if any(t.start <= s.start and s.end <= t.end for t in step.subjects))
    spans = sorted(
        (*step.subjects, *within, *understand(search, step.worded_like(passage)).subjects),
        key=lambda span: (not span.is_name, 0.0 if span.is_name else -step.wording_in(span.text)),
    )
    # A report speaks for its subject throughout.
    subject = set(terms(step.documents[passage.document_id].subject))
    named = [s.entity_id for s in spans if s.entity_id in entities or (s.is_name and subject >= set(terms(s.text)))]
    if reading.field:
        return named
    words = {id_: set(terms(row.name)) for id_, row in sorted(entities.items())}
    shares = {id_: len(own & step.rarity.keys()) / len(own) for id_, own in words.items() if own & step.rarity.keys()}
    alike = sorted(shares, key=lambda id_: -shares[id_] * step.wording_in(entities[id_].name))
    # The passage may have a fuller name, "Fjord Cargo" for "Fjord", or other words: "commercial messages" for "email".
    names = set(terms(" ".join(step.proper_names)))
    fuller = [id_ for id_ in alike if step.stats[id_].is_name and words[id_] & names]
    spoken_of = [id_ for id_ in alike if places_of(reading.sentence, [entities[id_].name])]
    return [*sorted([*named, *fuller], key=lambda id_: not step.stats[id_].is_name), *spoken_of]


def _bridge(graph: WeightedGraph, leg: _Leg, after: _Leg) -> str:
    """Where one passage says "Ernest I" and the next "Ernest I, Prince of Anhalt", the fuller name."""
    rows = graph.search.tables.entities.get([*leg.ends[:1], after.start]).values()
    names = {row.id: set(terms(without_qualifier(row.name))) for row in rows}
    if leg.ends and not names[leg.ends[0]] < names.get(after.start, set()):
        return leg.ends[0]
    return after.start


def _within_passage(graph: WeightedGraph, start: str, end: str, reading: Reading) -> tuple[list[str], list[Arcs]]:
    """The ids after `start` on the cheapest path that ends in the sentence that was read, and each hop's arcs."""
    adjacency, tables = graph.adjacency, graph.search.tables
    rows = tables.relations.in_passages([reading.citation.passage_id])
    read = {row.id for row in rows if row.sentence in reading.sentence or reading.sentence in row.sentence}
    if not _POINTS_BACK.search(reading.sentence) and not any(
        start in (r.source, r.target) for r in rows if r.id in read
    ):
        # The sentence only says what the end is: "Dawn Flask is a bottled coffee." Another says whose.
        read |= {row.id for row in rows if {row.source, row.target} == {start, end} and row.directed}
    arcs = graph.weigh([row for row in rows if end not in (row.source, row.target) or row.id in read])
    if start not in adjacency.numbers or end not in adjacency.numbers:
        return [end], [arcs[:0]]
    ends = adjacency.numbers[start], adjacency.numbers[end]
    is_direct = np.isin(arcs["here"], ends) & np.isin(arcs["there"], ends)
    is_worded = arcs["type"] != UNWORDED
    if not (is_direct & is_worded).any():
        # Through something that the same sentence names: she went to a school, and the school is in a town.
        is_specific = graph.bridge_costs < weights.VAGUE_BRIDGE
        is_specific[list(ends)] = True
        stated = Pairs([where(arcs, is_worded & is_specific[arcs["here"]] & is_specific[arcs["there"]])])
        for path in stated.costs().cheapest(*ends, 1):
            hops = stated.along(path)
            if len(hops) == 2 and all(hop["here"][0] == node for hop, node in zip(hops, path, strict=False)):
                return adjacency.named(path[1:]), hops
    return [end], Pairs([where(arcs, is_direct)]).along(ends) if is_direct.any() else [arcs[:0]]
