"""Choosing the sentences that answer a question, with no LLM."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retrieval.answer.excerpts import Excerpt, excerpts, read_on
from retrieval.answer.funnel import Funnel
from retrieval.answer.routes import Route, along_chain, along_path, side_by_side
from retrieval.answer.scoring import Judge, Judged, Wanted
from retrieval.records.answer import Answer, AnswerContext, FunnelStep, Quotation
from retrieval.text.sentences import sentences
from retrieval.text.words import terms

_PASSAGES_READ = 12
_CANDIDATES = 40
_MOST_EXCERPTS = 3
_ENOUGH_CHARACTERS = 700
_FIRST_CHARACTERS = 360
# In the cross-encoder's logits.
_PLAUSIBLE = -2.5
_WORTH_BELOW_BEST = 3.5
# Shares of the question's wording.
_HALF = 0.5
_TELLING = 0.25
_REPEAT = 0.6
# The surer the cross-encoder is, the less of the wording an answer needs.
_COVERED = ((2.0, 0.0), (0.0, _TELLING), (_PLAUSIBLE, _HALF), (-5.0, 0.9))


class Quoted(NamedTuple):
    quotations: Sequence[Quotation] = ()
    unmentioned: Sequence[str] = ()
    steps: Sequence[FunnelStep] = ()
    notices: Sequence[str] = ()


def choose_quotations(draft: Answer, rarity: Mapping[str, float], model: str) -> Quoted:
    """None, if the context does not answer the question. They are numbered as in the context."""
    funnel, wanted, context = Funnel(), Wanted(draft.rewritten_question, rarity), draft.context
    if not (pool := _pool(context)):
        return Quoted()
    judge = Judge(model)
    judged = judge.best_first(wanted, pool, _CANDIDATES)
    route = side_by_side(wanted.question, rarity, pool, judge) or along_path(wanted, context, judged)
    if not route:
        route = along_chain(wanted, context, judged)
        if not _is_covered(wanted, route, judged):
            route = []
        elif not route:
            route = _best(wanted, judged)
    quotations = [quotation for excerpt, via in route for quotation in excerpt.quotations(via)]
    funnel.passed("Choose the quotations", sentences=len(pool), quotations=len(quotations))
    return Quoted(quotations, _unmentioned(wanted, route), funnel.steps, judge.notices)


def _pool(context: AnswerContext) -> list[Excerpt]:
    """From the best passages, and the graph's own sentences wherever they stand."""
    from_graph = {entity.description for entity in context.entities}
    from_graph |= {relation.description for relation in context.relations}
    return [
        excerpt
        for passage in context.passages
        for excerpt in excerpts(passage, context.passages)
        if passage.number <= _PASSAGES_READ or excerpt.sentence in from_graph
    ]


def _is_covered(wanted: Wanted, chain: Route, judged: Sequence[Judged]) -> bool:
    """The cross-encoder reads one excerpt at a time, so wording that several share between them counts too."""
    best = max(item.logit for item in judged)
    alone = max(wanted.share(item.found) for item in judged)
    together = wanted.share(wanted.found_in(*(excerpt.headed for excerpt, _ in chain)))
    wording = max(alone, together)
    return any(best >= logit and wording >= share for logit, share in _COVERED)


def _best(wanted: Wanted, judged: Sequence[Judged]) -> Route:
    """The best excerpt, read on a little, then those nearly as good and those that bring more of the question."""
    first = judged[0]
    chosen = [first.excerpt if first.excerpt.items else read_on(first.excerpt, _FIRST_CHARACTERS)]
    for item in judged[1:]:
        if len(chosen) == _MOST_EXCERPTS:
            break
        has_room = sum(len(excerpt.whole) for excerpt in chosen) < _ENOUGH_CHARACTERS
        is_on_subject = wanted.share(wanted.found_in(item.excerpt.whole)) >= _TELLING * wanted.share(first.found)
        is_close = has_room and is_on_subject and item.worth >= first.worth - _WORTH_BELOW_BEST
        news = wanted.share(item.found - wanted.found_in(*(excerpt.headed for excerpt in chosen)))
        is_wanted = is_close or (news >= _TELLING and item.logit >= _PLAUSIBLE)
        if is_wanted and not any(_repeats(item.excerpt, other) for other in chosen):
            chosen.append(item.excerpt)
    return [(excerpt, "") for excerpt in chosen]


def _repeats(one: Excerpt, other: Excerpt) -> bool:
    if not set(sentences(one.whole)).isdisjoint(sentences(other.whole)):
        return True
    ours, theirs = set(terms(one.whole)), set(terms(other.whole))
    return len(ours & theirs) > _REPEAT * len(ours)


def _unmentioned(wanted: Wanted, route: Route) -> list[str]:
    found = wanted.found_in(*(f"{excerpt.passage.citation.text}\n{excerpt.passage.content}" for excerpt, _ in route))
    missing = (term for term in wanted.words if term not in found and wanted.shares[term] >= _TELLING)
    return list(dict.fromkeys(wanted.words[term] for term in missing)) if route else []
