"""Choosing the facts to show, for relevance and diversity."""

from collections.abc import Mapping, Sequence

import numpy as np

from retrieval.index.context import SearchContext
from retrieval.index.diversity import mmr
from retrieval.providers import llm_tasks
from retrieval.providers.embedder import unit_rows
from retrieval.records.graph import Fact
from retrieval.stores.tables.vectors import vector_key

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


def choose_facts(
    context: SearchContext, question: str, facts: Sequence[Fact], relevance: Mapping[str, float], count: int
) -> list[Fact]:
    """At most `count`, in the order given. Picks that an LLM leaves unused are filled by MMR."""
    if len(facts) <= count:
        return list(facts)
    # What joins the entities that the question names is what it asked for.
    asked_for = [index for index, fact in enumerate(facts) if fact.connects_named][: max(count // 3, 1)]
    picks = context.llm_or_local(
        "Choosing the facts",
        lambda llm: llm_tasks.pick_facts(llm, question, [fact.text for fact in facts], count),
        lambda: asked_for,
    )
    keys = [[vector_key(step.edge.description) for step in fact.steps] for fact in facts]
    held = context.tables.vectors.get(key for fact_keys in keys for key in fact_keys)
    vectors = unit_rows(np.array([np.mean([held[key] for key in fact_keys], axis=0) for fact_keys in keys]))
    scores = [relevance[fact.id] for fact in facts]
    rest = mmr(scores, vectors @ vectors.T, count - len(picks), _MMR_BALANCE, picks)
    return [facts[index] for index in sorted([*picks, *(index for index, _ in rest)])]
