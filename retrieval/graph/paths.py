"""The paths of a graph search that need no reading: between the entities named or pinned, and to the hottest."""

from itertools import combinations

import numpy as np

from retrieval.arrays import Floats
from retrieval.graph import weights
from retrieval.graph.arcs import UNWORDED, Arcs, Pairs, where
from retrieval.graph.links import ArcPath, find_links
from retrieval.graph.seeds import Starts
from retrieval.graph.weighted import WeightedGraph
from retrieval.text.language import word_set
from retrieval.text.words import terms, tokens

_ENTITIES_TO_CONNECT = 3
_PATHS_BETWEEN_TWO = 3
_ALL = 0.99
# What a destination's heat is multiplied by.
_FITS_THE_VERB = 8.0
_WORDED = 2.0
_VAGUE = 0.1


def links_between(graph: WeightedGraph, starts: Starts, count: int = _PATHS_BETWEEN_TWO) -> list[list[ArcPath]]:
    """For each two of the most telling named entities; then for each pin, with those and with the pins before it."""
    if not _is_link_wanted(graph):
        return []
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


def _is_link_wanted(graph: WeightedGraph) -> bool:
    """By a pin, or in words. Or by a question that asks for no fact, two proper names, or a few things alone."""
    question, subjects = graph.question, graph.question.subjects
    if graph.options.pinned or question.linked:
        return True
    is_bare = len(subjects) <= _ENTITIES_TO_CONNECT and question.wording_in(" ".join(s.text for s in subjects)) > _ALL
    return not question.answer_kind and (question.text.endswith("?") or is_bare or sum(s.is_name for s in subjects) > 1)


def to_hottest(graph: WeightedGraph, starts: Starts, relations: Pairs, heat: Floats) -> list[ArcPath]:
    """From the seeds to the hottest other entities, and first to those whose relation fits the question's verb."""
    adjacency = graph.adjacency
    seeds = adjacency.numbered(seed.id for seed in starts.seeds)
    asked = adjacency.numbered(starts.ids("named", "pinned"))
    factors = np.where(graph.bridge_costs >= weights.VAGUE_BRIDGE, _VAGUE, 1.0)
    factors[adjacency.numbered(span.entity_id for span in graph.question.named)] = 0.0
    worded = where(own := graph.relations_of(asked.tolist()), own["type"] != UNWORDED)
    factors[worded["there"]] *= _WORDED
    factors[where(worded, _fits_the_verb(graph, worded))["there"]] *= _FITS_THE_VERB
    worth = heat[: adjacency.entity_count] * factors
    costs, count = relations.costs(), graph.options.destinations
    paths = costs.to_hottest(asked.tolist(), worth, count) or costs.to_hottest(seeds.tolist(), worth, count)
    short = (path for path in paths if len(path) <= graph.options.hops + 2)
    return [
        ArcPath(p, relations.along(p)) for p in short if not (graph.bridge_costs[p[1:-1]] >= weights.NO_BRIDGE).any()
    ]


def _fits_the_verb(graph: WeightedGraph, arcs: Arcs) -> np.ndarray:
    """ "What drives churn?" wants the causes that point at churn, and "What does it include?" what points away."""
    question, causal = graph.question, set(terms(" ".join(word_set("causal_words"))))
    fits, names = np.zeros(len(arcs), bool), list(graph.adjacency.types)
    worded = {number: terms(names[number]) for number in set(arcs["type"].tolist())}
    named = {at for span in question.subjects for at in range(span.start, span.end)}
    first_end = min((span.end for span in question.subjects), default=len(question.text))
    for token in tokens(question.text):
        if token.is_stop_word or token.start in named:
            continue
        meant = causal if token.term in causal else {token.term}
        if types := [number for number, words in worded.items() if not meant.isdisjoint(words)]:
            is_done_by_it = first_end <= token.start
            fits |= np.isin(arcs["type"], types) & (arcs["forward"] == is_done_by_it)
    return fits
