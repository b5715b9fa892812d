"""Passages by their chance of being on the chain that answers the question, and the likeliest chains."""

import json
from functools import cache
from pathlib import Path

from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored, best_first
from retrieval.index.lookup import Query, hybrid_search
from retrieval.rank.contract import Ranking
from retrieval.rank.multihop.beam import Walk, follow
from retrieval.rank.multihop.reading import Reading
from retrieval.rank.multihop.steps import first_steps
from retrieval.rank.scoring import rescaled
from retrieval.records.search import Chain, ChainLink, SearchOptions
from retrieval.text.sentences import sentences
from retrieval.text.words import terms, tokens

MODEL_FILE = Path(__file__).with_name("weights.json")
_MOST_PASSAGES_ABOUT_A_NAME = 10


@cache
def load_model() -> dict[str, dict[str, float]]:
    """The weight of each kind of evidence, as `benchmarks/fit_multihop.py` fitted it."""
    model: dict[str, dict[str, float]] = json.loads(MODEL_FILE.read_bytes())
    return model


def multihop(context: SearchContext, query: Query, options: SearchOptions, limit: int) -> Ranking:
    reading = Reading(context, query)
    matches = opening_matches(reading, query, options, limit)
    followed = follow(reading, first_steps(reading, matches), load_model(), options.max_hops, options.passages_per_hop)
    parts = {scored.id: rescaled(scored, followed.opens[scored.id]).parts for scored in matches}
    for passage_id, chance in followed.reached.items():
        parts.setdefault(passage_id, {})["graph"] = chance
    return Ranking(best_first(parts), _chains(reading, followed.ended, options.passages_per_hop))


def opening_matches(reading: Reading, query: Query, options: SearchOptions, limit: int) -> list[Scored]:
    """Hybrid search's passages, and those about an entity that the question names. The best scores 1."""
    about = [
        passage_id
        for holders in reading.holders([span.entity_id for span in reading.named]).values()
        for passage_id in [id_ for id_, is_about in holders if is_about][:_MOST_PASSAGES_ABOUT_A_NAME]
    ]
    return hybrid_search(reading.context, query, limit, options.model_copy(update={"fusion": "score"}), also=about)


def _chains(reading: Reading, ended: list[Walk], count: int) -> list[Chain]:
    distinct: dict[frozenset[str], Walk] = {}
    # A passage alone is a hit and no chain, unless nothing follows from any.
    for walk in sorted(
        (walk for walk in ended if _every_hop_has_a_reason(reading, walk)),
        key=lambda walk: (len(walk.steps) == 1, -walk.chance),
    ):
        distinct.setdefault(frozenset(step.passage.id for step in walk.steps), walk)
    return [Chain(links=_links(reading, walk), score=walk.chance) for walk in list(distinct.values())[:count]]


def _every_hop_has_a_reason(reading: Reading, walk: Walk) -> bool:
    """A bridge, or a word of the question that the passages before did not have."""
    passages = [step.passage for step in walk.steps]
    return all(
        step.bridge or not step.passage.words.isdisjoint(reading.uncovered(passages[:hop]))
        for hop, step in enumerate(walk.steps[1:], 1)
    )


def _links(reading: Reading, walk: Walk) -> tuple[ChainLink, ...]:
    tables, links = reading.context.tables, []
    passages = tables.passages.get(step.passage.id for step in walk.steps)
    bridges = tables.entities.get((step.bridge for step in walk.steps), reading.context.scope.passages)
    for hop, step in enumerate(walk.steps):
        before, passage = [earlier.passage for earlier in walk.steps[:hop]], passages[step.passage.id]
        uncovered, bridge = reading.uncovered(before), bridges[step.bridge].name if step.bridge else ""
        open_words = [
            reading.text[token.start : token.end] for token in tokens(reading.text) if token.term in uncovered
        ]
        wanted = uncovered | dict.fromkeys(terms(bridge), 1.0)
        sub_question = ": ".join(filter(None, (bridge, " ".join(dict.fromkeys(open_words)))))
        sentence = max(sentences(passage.content), key=lambda s: sum(wanted.get(t, 0.0) for t in set(terms(s))))
        names_bridge = set(terms(bridge)).issubset(terms(sentence))
        links.append(
            ChainLink(
                sub_question=sub_question if hop and sub_question else reading.text,
                citation=passage.citation,
                sentence=sentence,
                bridge_id=step.bridge,
                bridge=bridge,
                bridge_sentence=tables.mentions.sentences(before[-1].id)[step.bridge] if step.bridge else "",
                arrival_sentence="" if names_bridge else tables.mentions.sentences(passage.id).get(step.bridge, ""),
            )
        )
    return tuple(links)
