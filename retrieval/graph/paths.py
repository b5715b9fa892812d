"""The paths of a graph search: to the answer, between the entities that were named or pinned, and to the hottest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from retrieval.graph import weights
from retrieval.graph.arcs import UNWORDED, Arcs, Pairs, joined, where
from retrieval.graph.legs import Leg
from retrieval.graph.links import ArcPath, find_links
from retrieval.graph.seeds import Starts
from retrieval.graph.weighted import WeightedGraph
from retrieval.records.base import stable_id
from retrieval.records.graph import Reading
from retrieval.text.keys import without_qualifier
from retrieval.text.language import word_set
from retrieval.text.words import terms, tokens

_ENTITIES_TO_CONNECT = 3
_PATHS_BETWEEN_TWO = 3
_ITEMS_OF_A_LIST = 4
# What a destination's heat is multiplied by.
_FITS_THE_VERB = 8.0
_WORDED = 2.0
_VAGUE = 0.1
_POINTS_BACK = re.compile(r"\b(?:he|she|it|they|his|her|its|their|him|them)\b", re.I)


class Way(NamedTuple):
    """A path that follows what was read. Its last id may be one of no entity: the answer's own words."""

    ids: list[str]
    # For each hop: the relations that back it, which may be none, and the reading that it belongs to.
    hops: list[tuple[Arcs, Reading]]
    is_sure: bool

    @property
    def relations(self) -> Arcs:
        return joined([arcs for arcs, _ in self.hops])


def ways_of(graph: WeightedGraph, legs: Sequence[Leg]) -> Iterator[Way]:
    """One for each entity of the last answer, which may be a list. The reader chose the ends; Dijkstra joins them."""
    if not (legs := legs[next((at for at, leg in enumerate(legs) if leg.start), len(legs)) :]):
        return
    stops = [legs[0].start, *(_bridge(graph, leg, after) for leg, after in pairwise(legs))]
    for end in legs[-1].ends[:_ITEMS_OF_A_LIST] or (_own_id(legs[-1]),):
        ids, hops = [stops[0]], []
        for leg, stop in zip(legs, [*stops[1:], end], strict=True):
            onward, arcs = _within_passage(graph, ids[-1], stop, leg.reading)
            ids += onward
            hops += [(each, leg.reading) for each in arcs]
        joins = zip(pairwise(ids), hops, strict=True)
        is_allowed = all(len(arcs) or graph.may_join(*ends, r.citation.passage_id) for ends, (arcs, r) in joins)
        if is_allowed and len(set(ids)) == len(ids):
            yield Way(ids, hops, all(leg.is_sure for leg in legs))


def links_between(graph: WeightedGraph, starts: Starts, count: int = _PATHS_BETWEEN_TWO) -> list[list[ArcPath]]:
    """For each two of the most telling named entities; then for each pin, with those and with the pins before it."""
    position = {span.entity_id: span.start for span in graph.question.subjects}
    pinned = starts.ids("pinned")
    named = [id_ for id_ in starts.ids("named", "pinned") if id_ in position][:_ENTITIES_TO_CONNECT]
    named.sort(key=position.__getitem__)
    pairs = dict.fromkeys(combinations(named, 2), count if len(named) == 2 else 1)
    pins = [id_ for id_ in pinned if id_ not in named]
    for at, pin in enumerate(pins):
        others = [*pins[:at][-1:], *named[:1]]
        pairs |= {(other, pin): count if len(pins) + len(named) == 2 else 1 for other in others}
    number = graph.adjacency.numbers
    return [find_links(graph, number[one], number[other], wanted) for (one, other), wanted in pairs.items()]


def to_hottest(graph: WeightedGraph, starts: Starts, relations: Pairs, heat: Mapping[int, float]) -> list[ArcPath]:
    """From the seeds to the hottest other entities, and first to those whose relation fits the question's verb."""
    adjacency = graph.adjacency
    seeds = adjacency.numbered(seed.id for seed in starts.seeds)
    asked = adjacency.numbered(starts.ids("named", "pinned"))
    factors = np.where(graph.bridge_costs >= weights.VAGUE_BRIDGE, _VAGUE, 1.0)
    factors[adjacency.numbered(span.entity_id for span in graph.question.named)] = 0.0
    worded = where(own := graph.relations_of(asked.tolist()), own["type"] != UNWORDED)
    factors[np.unique(worded["there"])] *= _WORDED
    factors[np.unique(where(worded, _fits_the_verb(graph, worded))["there"])] *= _FITS_THE_VERB
    worth = {node: share * factors[node] for node, share in heat.items() if node < adjacency.entity_count}
    costs, count = relations.costs(), graph.options.destinations
    paths = costs.to_hottest(asked.tolist(), worth, count) or costs.to_hottest(seeds.tolist(), worth, count)
    short = (path for path in paths if len(path) <= graph.options.hops + 2)
    return [
        ArcPath(p, relations.along(p)) for p in short if not (graph.bridge_costs[p[1:-1]] >= weights.NO_BRIDGE).any()
    ]


def _fits_the_verb(graph: WeightedGraph, arcs: Arcs) -> np.ndarray:
    """ "What drives churn?" wants the causes that point at churn, and "What does it include?" what points away."""
    question, causal = graph.question, set(terms(" ".join(word_set("causal_words"))))
    fits = np.zeros(len(arcs), bool)
    for token in tokens(question.text):
        if token.is_stop_word or any(span.start <= token.start < span.end for span in question.subjects):
            continue
        meant = causal if token.term in causal else {token.term}
        types = [number for type_, number in list(graph.adjacency.types.items()) if meant.intersection(terms(type_))]
        is_done_by_it = any(span.end <= token.start for span in question.subjects)
        fits |= np.isin(arcs["type"], types) & (arcs["forward"] == is_done_by_it)
    return fits


def _bridge(graph: WeightedGraph, leg: Leg, after: Leg) -> str:
    """Where one passage says "Ernest I" and the next "Ernest I, Prince of Anhalt", the fuller name."""
    rows = graph.search.tables.entities.get([*leg.ends[:1], after.start]).values()
    names = {row.id: set(terms(without_qualifier(row.name))) for row in rows}
    if leg.ends and not names[leg.ends[0]] < names.get(after.start, set()):
        return leg.ends[0]
    return after.start or _own_id(leg)


def _own_id(leg: Leg) -> str:
    return stable_id("answer", leg.reading.answer)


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
