"""The ways to rank passages, behind one contract."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from retrieval.graph.chains import ChainSearch, Walk
from retrieval.graph.search import passage_heat
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored, best_first, rescaled, single
from retrieval.index.passages import hybrid_search, keyword_search, semantic_search, with_pairs
from retrieval.index.phrases import quoted_phrases, scope_with_phrases
from retrieval.question.question import Question
from retrieval.records.graph import GraphOptions
from retrieval.records.search import Chain, ChainLink, SearchOptions, Strategy
from retrieval.text.sentences import sentences
from retrieval.text.words import terms, tokens


class Ranking(NamedTuple):
    # Best first, with scores on the strategy's own scale.
    passages: Sequence[Scored]
    chains: Sequence[Chain] = ()


# The last argument is how many passages are wanted. A ranking is shorter only when no more match.
Ranker = Callable[[SearchContext, Question, SearchOptions, int], Ranking]


def semantic(search: SearchContext, question: Question, options: SearchOptions, limit: int) -> Ranking:
    found = semantic_search(search, question.query.embedded_text, limit, options.ef)
    least = options.min_similarity
    return Ranking(single("semantic", {id_: score for id_, score in found.items() if least is None or score >= least}))


def keyword(search: SearchContext, question: Question, options: SearchOptions, limit: int) -> Ranking:
    weights = question.keyword_weights
    if phrases := quoted_phrases(question.text):
        search = search.within(scope_with_phrases(search, phrases, options.fields))
        if not weights:
            # A phrase of stop words alone, such as "to be", has no terms to rank by.
            return Ranking(single("keyword", dict.fromkeys(search.scope.passages or (), 1.0)))
    found = keyword_search(search, weights, limit, options.fields)
    return Ranking(single("keyword", with_pairs(search, question.query, weights, found, options.fields)))


def hybrid(search: SearchContext, question: Question, options: SearchOptions, limit: int) -> Ranking:
    return Ranking(hybrid_search(search, question.query, limit, options))


def graph(search: SearchContext, question: Question, options: SearchOptions, limit: int) -> Ranking:
    """By the heat that the Knowledge Graph page draws."""
    graph_options = GraphOptions(hops=options.depth, damping=options.damping, relation_types=options.edge_types)
    heated = single(
        "graph", {id_: h for id_, h in passage_heat(search, question, graph_options, options).items() if h > 0}
    )
    if len(heated) >= limit:
        return Ranking(heated)
    # Passages that no heat reached follow in hybrid order, below the coldest that it did.
    scale, reached = (heated[-1].score / 2 if heated else 1.0), {scored.id for scored in heated}
    rest = (scored for scored in hybrid(search, question, options, limit).passages if scored.id not in reached)
    return Ranking([*heated, *(rescaled(scored, scored.score * scale) for scored in rest)])


def multihop(search: SearchContext, question: Question, options: SearchOptions, limit: int) -> Ranking:
    """By the chance of being on the chain that answers the question."""
    chains = ChainSearch(WeightedGraph(search, question, GraphOptions()))
    matches = chains.opening_matches(options, limit)
    followed = chains.follow(chains.first_steps(matches), options.max_hops, options.passages_per_hop)
    parts = {scored.id: rescaled(scored, followed.opens[scored.id]).parts for scored in matches}
    for passage_id, chance in followed.reached.items():
        parts.setdefault(passage_id, {})["graph"] = chance
    return Ranking(best_first(parts), _likeliest_chains(chains, followed.ended, options.passages_per_hop))


RANKERS: dict[Strategy, Ranker] = {
    "semantic": semantic,
    "keyword": keyword,
    "hybrid": hybrid,
    "graph": graph,
    "multihop": multihop,
}


def _likeliest_chains(chains: ChainSearch, ended: list[Walk], count: int) -> list[Chain]:
    distinct: dict[frozenset[str], Walk] = {}
    # A passage alone is a hit and no chain, unless nothing follows from any.
    for walk in sorted(
        (walk for walk in ended if _every_hop_has_a_reason(chains, walk)),
        key=lambda walk: (len(walk.steps) == 1, -walk.chance),
    ):
        distinct.setdefault(frozenset(step.passage.id for step in walk.steps), walk)
    return [Chain(links=_chain_links(chains, walk), score=walk.chance) for walk in list(distinct.values())[:count]]


def _every_hop_has_a_reason(chains: ChainSearch, walk: Walk) -> bool:
    """A bridge, or a word of the question that the passages before did not have."""
    passages = [step.passage for step in walk.steps]
    return all(
        step.bridge or not step.passage.words.isdisjoint(chains.uncovered(passages[:hop]))
        for hop, step in enumerate(walk.steps[1:], 1)
    )


def _chain_links(chains: ChainSearch, walk: Walk) -> tuple[ChainLink, ...]:
    search, text, links = chains.graph.search, chains.question.text, []
    passages = search.tables.passages.get(step.passage.id for step in walk.steps)
    bridges = search.tables.entities.get((step.bridge for step in walk.steps), search.scope.passages)
    for hop, step in enumerate(walk.steps):
        before, passage = [earlier.passage for earlier in walk.steps[:hop]], passages[step.passage.id]
        uncovered, bridge = chains.uncovered(before), bridges[step.bridge].name if step.bridge else ""
        open_words = [text[token.start : token.end] for token in tokens(text) if token.term in uncovered]
        wanted = uncovered | dict.fromkeys(terms(bridge), 1.0)
        sub_question = ": ".join(filter(None, (bridge, " ".join(dict.fromkeys(open_words)))))
        sentence = max(sentences(passage.content), key=lambda s: sum(wanted.get(t, 0.0) for t in set(terms(s))))
        names_bridge, said = set(terms(bridge)).issubset(terms(sentence)), search.tables.mentions.sentences
        links.append(
            ChainLink(
                sub_question=sub_question if hop and sub_question else text,
                citation=passage.citation,
                sentence=sentence,
                bridge_id=step.bridge,
                bridge=bridge,
                bridge_sentence=said(before[-1].id)[step.bridge] if step.bridge else "",
                arrival_sentence="" if names_bridge else said(passage.id).get(step.bridge, ""),
            )
        )
    return tuple(links)
