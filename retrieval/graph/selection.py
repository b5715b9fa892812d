"""The facts to show: the paths, and the sentences anywhere in the library that match the question's topics."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from retrieval.graph.arcs import Arcs
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext
from retrieval.index.entities import match_sentences
from retrieval.index.fusion import mmr
from retrieval.providers import llm_tasks
from retrieval.providers.embedder import unit_rows
from retrieval.question.question import Question
from retrieval.records.graph import Fact
from retrieval.stores.tables.relations import RelationRow
from retrieval.stores.tables.vectors import vector_key

SENTENCES_A_TOPIC = 5
_CANDIDATES = 25
_MMR_BALANCE = 0.7


def without_repeats(facts: Sequence[Fact]) -> list[Fact]:
    """A sentence that backs several relations fills one place: a fact must bring a sentence of its own."""
    kept, seen = [], set[str]()
    for fact in facts:
        sentences = {step.edge.description for step in fact.steps}
        if not sentences <= seen:
            kept.append(fact)
            seen |= sentences
    return kept


def topic_matches(
    search: SearchContext, topics: Sequence[str], passage_scores: Mapping[str, float]
) -> Iterator[Iterator[list[RelationRow]]]:
    return match_sentences(search, topics, _CANDIDATES, passage_scores)


def topic_sentences(
    graph: WeightedGraph, matches: Iterable[Iterator[list[RelationRow]]], shown: Sequence[Fact]
) -> list[Arcs]:
    """The relations of each topic's best sentences, without repeats or sentences that are `shown` already."""
    seen = {step.edge.description for fact in shown for step in fact.steps}

    def new(sentences: Iterator[list[RelationRow]]) -> Iterator[Arcs]:
        for rows in sentences:
            if rows[0].sentence not in seen and len(arcs := graph.weigh(rows)):
                seen.add(rows[0].sentence)
                yield arcs

    return [arcs for sentences in matches for arcs in islice(new(sentences), SENTENCES_A_TOPIC)]


def choose_facts(
    search: SearchContext, question: Question, facts: Sequence[Fact], passage_scores: Mapping[str, float], count: int
) -> list[Fact]:
    """At most `count`, in the order given. Picks that an LLM leaves unused are filled by MMR."""
    if len(facts) <= count:
        return list(facts)
    tables = search.tables
    asked_for = [index for index, fact in enumerate(facts) if fact.answers or fact.connects_named][: max(count // 3, 1)]
    picks = search.llm_or_local(
        "Choosing the facts",
        lambda llm: llm_tasks.pick_facts(llm, question.text, [fact.text for fact in facts], count),
        lambda: asked_for,
    )
    edges = [step.edge for fact in facts for step in fact.steps]
    held = tables.vectors.get(vector_key(edge.description) for edge in edges)
    # A sentence that backs no relation has no vector, so its passage stands for it.
    passages = tables.passages.vectors(edge.citation.passage_id for edge in edges)
    by_edge = {edge.id: held.get(vector_key(edge.description), passages[edge.citation.passage_id]) for edge in edges}
    vectors = unit_rows(np.array([np.mean([by_edge[step.edge.id] for step in fact.steps], axis=0) for fact in facts]))
    relevance = [
        fact.semantic_score + max(passage_scores.get(source.passage_id, 0.0) for source in fact.sources) / 2
        for fact in facts
    ]
    rest = mmr(relevance, vectors @ vectors.T, count - len(picks), _MMR_BALANCE, picks)
    return [facts[index] for index in sorted([*picks, *(index for index, _ in rest)])]
