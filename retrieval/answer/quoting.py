"""Choosing the sentences that answer a question, with no LLM."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retrieval.answer.funnel import Funnel
from retrieval.providers.sentences import sentences
from retrieval.providers.tokeniser import terms
from retrieval.records.answer import Answer, FunnelStep, Quotation


class Quoted(NamedTuple):
    quotations: Sequence[Quotation]
    steps: Sequence[FunnelStep]
    notices: Sequence[str]


def choose_quotations(draft: Answer, rarity: Mapping[str, float], model: str) -> Quoted:
    funnel, quotations = Funnel(), []
    for passage in draft.context.passages[:3]:
        worth = {text: sum(rarity.get(term, 0) for term in set(terms(text))) for text in sentences(passage.content)}
        if worth[best := max(worth, key=worth.__getitem__)] > sum(rarity.values()) / 2:
            quotations.append(Quotation(text=best, number=passage.number))
    funnel.passed("Choose the quotations", quotations=len(quotations))
    return Quoted(quotations, funnel.steps, ())
