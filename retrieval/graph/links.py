"""The links between two given entities, wherever in the graph they run.

The first that exists is taken: a sentence that has both; a section about one that mentions the other; a chain of worded
relations; neighbouring sentences; a chain through entities that are too rare to link everything.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from retrieval.arrays import Mask
from retrieval.graph import weights
from retrieval.graph.arcs import BY_PASSAGE, UNWORDED, Arcs, Pairs, joined, pair_key, where
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.names import as_called_in, shared_sentences
from retrieval.index.passages import keyword_search
from retrieval.text.forms import DOCUMENT
from retrieval.text.words import terms

NEIGHBOURING_SENTENCES = 3
_MAX_HOPS = 8
# Beyond this, a chain of specific bridges says no more than a short one through a vague word.
_MAX_SPECIFIC_HOPS = 4
_CANDIDATES_A_PATH = 10
# Such a path is weak, so any that is not comes first.
_SECOND_UNWORDED_HOP = 3.0
_NO_PARTY = 2.0
_PASSAGES_SEARCHED = 20
_SECTIONS_AN_END = 60
# Two entities that are this far apart on both sides have no link worth reading.
_MAX_FRONTIER = 20_000


class ArcPath(NamedTuple):
    nodes: list[int]
    # For each hop, its arcs, the best first.
    hops: list[Arcs]

    @property
    def relations(self) -> Arcs:
        arcs = joined(self.hops)
        return where(arcs, arcs["type"] != BY_PASSAGE)


def find_links(graph: WeightedGraph, start: int, end: int, count: int) -> list[ArcPath]:
    """The best link, then runners-up that rest on sentences of their own."""
    near = [graph.relations_of([node]) for node in (start, end)]
    direct = where(near[0], near[0]["there"] == end)
    together = direct if len(direct) else _by_passages_of_both(graph, start, end)
    if not len(direct):
        direct = _first_sharing(graph, together, 1)
    near = [joined([arcs, _by_section(graph, node)]) for arcs, node in zip(near, (start, end), strict=True)]
    if not len(direct):
        direct = where(near[0], near[0]["there"] == end)
    ends, vague = (start, end), weights.VAGUE_BRIDGE
    worded = _between(graph, ends, near, lambda arcs: (arcs["type"] > UNWORDED) & _bridges(graph, arcs, vague), 4)
    specific = _between(graph, ends, near, lambda arcs: _bridges(graph, arcs, vague), 3)
    candidates = [ArcPath(path, worded.along(path)) for path in worded.costs().cheapest(*ends, count) if len(path) <= 5]
    if not len(direct) and not any(len(route.hops) == 2 for route in candidates):
        direct = _first_sharing(graph, together, NEIGHBOURING_SENTENCES)
    routes = [ArcPath([start, end], Pairs([direct]).along([start, end]))] if len(direct) else []
    candidates += _within_three_hops(specific, ends, count)
    for most_cost, most_hops in ((vague, _MAX_SPECIFIC_HOPS), (weights.NO_BRIDGE, _MAX_HOPS)):
        if not routes and not candidates:
            far = _between(graph, ends, near, partial(_bridges, graph, most_cost=most_cost), most_hops)
            longer = (ArcPath(path, far.along(path)) for path in far.costs().cheapest(*ends, count * 2))
            candidates = _within_three_hops(far, ends, count) or list(longer)
    if candidates and (at := _shared(graph, candidates[0])) is not None:
        candidates.append(_by_best_shared(graph, candidates[0], at))
    return _with_runners_up(graph, routes, candidates, count)


def _bridges(graph: WeightedGraph, arcs: Arcs, most_cost: float) -> Mask:
    is_cheap_enough: Mask = graph.bridge_costs[arcs["there"]] < most_cost
    return is_cheap_enough


def _within_three_hops(around: Pairs, ends: tuple[int, int], count: int) -> list[ArcPath]:
    """A longer path can be cheaper, but it drifts from subject to subject."""
    paths = around.costs().cheapest_within_three_hops(*ends, count * _CANDIDATES_A_PATH)
    return [ArcPath(path, around.along(path)) for path in paths]


def _by_passages_of_both(graph: WeightedGraph, start: int, end: int) -> Arcs:
    """Through the passages that mention the two or have their words, the cheapest first."""
    search, adjacency = graph.search, graph.adjacency
    rows = search.tables.entities.get(adjacency.named([start, end]), search.scope.passages)
    words = search.tables.passages.idf(terms(" ".join(row.name for row in rows.values())))
    ones, others = (graph.neighbourhood((), [node])[1]["there"] for node in (start, end))
    matching = adjacency.numbered(keyword_search(search, words, _PASSAGES_SEARCHED))
    passages = np.union1d(np.intersect1d(ones, others)[:_PASSAGES_SEARCHED], matching)
    arcs = graph.by_passage(start, np.full(len(passages), end), passages)
    return arcs.take(np.argsort(arcs["cost"], kind="stable"))


def _first_sharing(graph: WeightedGraph, arcs: Arcs, sentences: int) -> Arcs:
    """The extractor links only a few of a sentence's entities, and none that stands inside a longer name."""
    tables, named = graph.search.tables, graph.adjacency.named
    rows = tables.entities.get(named([*arcs["here"][:1], *arcs["there"][:1]]), graph.search.scope.passages).values()
    for at, passage in enumerate(tables.passages.get(named(arcs["passage"])).values()):
        document = tables.documents.all()[passage.document_id]
        one, other = (as_called_in(document, (row.name, *row.aliases)) for row in rows)
        if shared_sentences(passage.content, one, other, sentences):
            return arcs[at : at + 1]
    return arcs[:0]


def _by_section(graph: WeightedGraph, node: int) -> Arcs:
    """To whatever the passages about an entity speak of, and to whatever the passages that speak of it are about."""
    own = graph.neighbourhood((), [node])[1]
    fit = graph.passage_similarities(own["there"]) + own["about"]
    own = own.take(np.sort(np.argsort(-fit)[:_SECTIONS_AN_END]))
    others = graph.neighbourhood((), own["there"].tolist())[1]
    is_about_it = np.isin(others["here"], own["there"][own["about"]])
    is_specific = graph.bridge_costs[others["there"]] < weights.VAGUE_BRIDGE
    others = where(others, (is_about_it | others["about"]) & is_specific & (others["there"] != node))
    return graph.by_passage(node, others["there"], others["here"])


def _between(
    graph: WeightedGraph, ends: tuple[int, int], near: list[Arcs], is_allowed: Callable[[Arcs], Mask], hops: int
) -> Pairs:
    """Searches out from both ends with no cap on a hub, which would cut a weak bridge that is the only link."""

    def onward(arcs: Arcs) -> Arcs:
        return where(arcs, is_allowed(arcs) & (pair_key(arcs["here"], arcs["there"]) != pair_key(*ends)))

    found = [onward(arcs) for arcs in near]
    frontiers = [set(arcs["there"].tolist()) - set(ends) for arcs in found]
    reached = [frontier | {end} for frontier, end in zip(frontiers, ends, strict=True)]
    for hop in range(2, hops):
        side = min((0, 1), key=lambda index: len(frontiers[index]))
        if (hop > 2 and not reached[0].isdisjoint(reached[1])) or not 0 < len(frontiers[side]) <= _MAX_FRONTIER:
            break
        found.append(onward(graph.relations_of(list(frontiers[side]))))
        frontiers[side] = set(found[-1]["there"].tolist()) - reached[side]
        reached[side] |= frontiers[side]
    arcs = joined(found)
    pairs = np.unique(pair_key(arcs["here"], arcs["there"]))
    leads_on = np.bincount(np.concatenate([pairs >> 32, pairs & 0xFFFFFFFF, ends, ends])) > 1
    return Pairs([where(arcs, leads_on[arcs["here"]] & leads_on[arcs["there"]])])


def _with_runners_up(
    graph: WeightedGraph, routes: list[ArcPath], candidates: list[ArcPath], count: int
) -> list[ArcPath]:
    chosen, used = list(routes), {int(arcs["sentence"][0]) for route in routes for arcs in route.hops}
    for route in sorted(candidates, key=lambda route: _doubt(graph, route)):
        sentences = {int(arcs["sentence"][0]) for arcs in route.hops}
        if len(chosen) < count and (not chosen or (len(sentences) == len(route.hops) and used.isdisjoint(sentences))):
            chosen.append(route)
            used |= sentences
    return chosen


def _doubt(graph: WeightedGraph, route: ArcPath) -> float:
    """Its cost, and how unlike its neighbouring sentences are, as they are when they use a bridge in two senses."""
    adjacency = graph.adjacency
    if (at := _shared(graph, route)) is not None:
        # The fit of two field lines to the question says nothing of the value that they share.
        others = (arcs["cost"][0] for arcs in (*route.hops[: at - 1], *route.hops[at + 1 :]))
        return float(sum(others)) + 2 * weights.WORDED_COST + _doubt_of_shared(graph, route.nodes[at])
    vectors = adjacency.vectors.matrix[[arcs["sentence"][0] for arcs in route.hops]]
    unworded = sum(arcs["type"][0] <= UNWORDED for arcs in route.hops)
    cost = sum(arcs["cost"][0] for arcs in route.hops) + _SECOND_UNWORDED_HOP * (unworded > 1)
    return float(cost + sum(1 - one @ other for one, other in pairwise(vectors)))


def documents_on(graph: WeightedGraph, route: ArcPath) -> list[int]:
    """The places of its stops that are documents."""
    stats = graph.search.tables.entities.stats()
    return [at for at, id_ in enumerate(graph.adjacency.named(route.nodes)) if stats[id_].type == DOCUMENT]


def _shared(graph: WeightedGraph, route: ArcPath) -> int | None:
    """The place of a bridge that stands between two documents, if there is one."""
    places = documents_on(graph, route)
    return next((at + 1 for at in places if at + 2 in places), None)


def _by_best_shared(graph: WeightedGraph, route: ArcPath, at: int) -> ArcPath:
    """The same route, with the best of all that the two documents share at that place."""
    before, after = route.nodes[at - 1], route.nodes[at + 1]
    one, other = graph.relations_of([before]), graph.relations_of([after])
    shared = np.intersect1d(one["there"][_bridges(graph, one, weights.VAGUE_BRIDGE)], other["there"]).tolist()
    if not (shared := [node for node in shared if node not in route.nodes]):
        return route
    best = min(shared, key=partial(_doubt_of_shared, graph))
    hops = Pairs([one, other]).along([before, best, after])
    return ArcPath(
        [*route.nodes[:at], best, *route.nodes[at + 1 :]], [*route.hops[: at - 1], *hops, *route.hops[at + 1 :]]
    )


def _doubt_of_shared(graph: WeightedGraph, node: int) -> float:
    """Of what two documents both have, a person or a body says more than a category, and a rare value than a common."""
    stats = graph.search.tables.entities.stats()[graph.adjacency.named([node])[0]]
    return math.log(stats.passages) + _NO_PARTY * (stats.type not in ("person", "organisation"))
