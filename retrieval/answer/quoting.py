"""Choosing the sentences that answer a question, with no LLM."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retrieval.answer.excerpts import Excerpt, excerpts, read_on
from retrieval.answer.wanted import ExcerptScorer, ScoredExcerpt, Wanted
from retrieval.question.wording import asks_for_causes, compared_things
from retrieval.records.answer import Answer, AnswerContext, Quotation
from retrieval.records.graph import Fact
from retrieval.text.language import word_set
from retrieval.text.sentences import sentences
from retrieval.text.words import terms

# Each excerpt, with the entity that leads to it from the one before.
type Thread = list[tuple[Excerpt, str]]

_PASSAGES_READ = 12
_CANDIDATES = 40
_MOST_EXCERPTS = 3
_MOST_MATCHES = 20
_ENOUGH_CHARACTERS = 700
_FIRST_CHARACTERS = 360
_CANDIDATES_A_SIDE = 12
# In the cross-encoder's logits.
_PLAUSIBLE = -2.5
_STATES_IT = 3.0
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
    notices: Sequence[str] = ()
    # They are only the closest, and may not answer.
    is_unsure: bool = False


def choose_quotations(draft: Answer, wanted: Wanted, model: str) -> Quoted:
    """None, if the context does not answer the question. They are numbered as in the context."""
    read = _along_answer(draft) or _along_readings(draft)
    cells = [cell for cell in (*draft.matches[:_MOST_MATCHES], draft.superseded) if cell and cell.citation]
    read += _joined(
        (each, "") for c in cells if c.citation and (each := _stating(draft.context, c.citation.passage_id, c.sentence))
    )
    # A few words seldom do justice to a "why", a "how" or a definition, so those are given more to read.
    if draft.short_answer is not None and (wanted.asks_fact or wanted.asks_link or draft.working or draft.matches):
        return Quoted(_quotations(read))
    if link := _along_link(draft.context, wanted) or _causes(draft.context, wanted):
        return Quoted(_quotations(_joined([*read, *link])))
    scorer, thread = ExcerptScorer(model), list[tuple[Excerpt, str]]()
    if pool := _pool(draft.context, wanted):
        thread = _side_by_side(wanted, pool, scorer) or _best(wanted, scorer.best_first(wanted, pool, _CANDIDATES))
    is_unsure = draft.short_answer is None and (wanted.asks_fact or not thread or bool(wanted.unknown_names))
    if not thread and is_unsure:
        closest = (_stating(draft.context, each.citation.passage_id, each.sentence) for each in draft.closest)
        thread = [(excerpt, "") for excerpt in closest if excerpt]
    thread = _joined([*read, *thread])
    # With an answer, such a name was found under another spelling.
    names = wanted.unknown_names if thread and draft.short_answer is None else ()
    return Quoted(_quotations(thread), [*names, *_unmentioned(wanted, thread)], scorer.notices, is_unsure)


def _quotations(thread: Thread) -> list[Quotation]:
    return [quotation for excerpt, via in thread for quotation in excerpt.quotations(via)]


def _along_readings(draft: Answer) -> Thread:
    """Each step's sentence, with the bridge that the step before found."""
    passages, thread, bridge = {passage.id: passage for passage in draft.context.passages}, [], ""
    for reading in draft.readings:
        passage, opening = passages[reading.citation.passage_id], reading.sentence.partition("\n")[0]
        lists = (each for each in excerpts(passage, draft.context.passages) if each.items and each.sentence == opening)
        excerpt = next(lists, Excerpt(passage, reading.sentence, reading.sentence))
        via = bridge if not set(terms(bridge)).isdisjoint(terms(reading.question)) else ""
        thread.append((excerpt, via))
        bridge = reading.answer
    return _joined(thread)


def _along_answer(draft: Answer) -> Thread:
    """A hop may rest on a sentence that was not read: "Acme launched X", where "X is a kettle" was."""
    paths = [path for path in draft.context.paths if path.answers]
    hops = [step for path in paths[:1] for step in path.steps]
    said = " ".join(step.edge.description for step in hops)
    if (
        len(hops) < 2
        or not draft.readings
        or draft.readings[-1].sentence not in said
        or len(draft.readings) > len(hops)
    ):
        return []
    return _along(draft.context, paths[0])


def _along_link(context: AnswerContext, wanted: Wanted) -> Thread:
    """For a question that asks how two things are linked. A weak path is never quoted."""
    path = context.paths[0] if wanted.asks_link and context.paths else None
    return _along(context, path) if path and path.connects_named and path.strength != "weak" else []


def _causes(context: AnswerContext, wanted: Wanted) -> Thread:
    """For "What drives churn?": the sentences that state a cause."""
    paths = context.paths if asks_for_causes(wanted.question) else ()
    stated = (path for path in paths if path.strength == "stated" and path.hops == 1 and not path.steps[0].forward)
    causes = [path for path in stated if path.steps[0].edge.type.split()[0] in word_set("causal_words")]
    return _joined((excerpt, "") for path in causes[:_MOST_EXCERPTS] for excerpt, _ in _along(context, path))


def _along(context: AnswerContext, path: Fact) -> Thread:
    stated = [_stating(context, step.edge.citation.passage_id, step.edge.description) for step in path.steps]
    return _joined(zip(filter(None, stated), path.nodes, strict=False)) if all(stated) else []


def _stating(context: AnswerContext, passage_id: str, sentence: str) -> Excerpt | None:
    """An imported or LLM-made relation is not in the passage's own words, so the closest sentence stands for it."""
    passage = next((passage for passage in context.passages if passage.id == passage_id), None)
    if passage is None:
        return None
    held, words = list(excerpts(passage, context.passages)), set(terms(sentence))
    if sentence in passage.content:
        return next((e for e in held if e.sentence == sentence), Excerpt(passage, sentence, sentence))
    return max(held, key=lambda excerpt: len(words.intersection(terms(excerpt.sentence))), default=None)


def _pool(context: AnswerContext, wanted: Wanted) -> list[Excerpt]:
    """From the best passages, and the graph's own sentences wherever they stand."""
    from_graph = {held.description for held in context.entities} | {held.description for held in context.relations}
    return [
        excerpt
        for passage in context.passages
        if passage.id in wanted.passages_on_subject
        for excerpt in excerpts(passage, context.passages)
        if passage.number <= _PASSAGES_READ or excerpt.sentence in from_graph
    ]


def _side_by_side(wanted: Wanted, pool: Sequence[Excerpt], scorer: ExcerptScorer) -> Thread:
    """For a comparison: what each of the two things is."""
    sides = [wanted.asking(f"What is {thing}?") for thing in compared_things(wanted.question)]
    best = [scorer.best_first(side, pool, _CANDIDATES_A_SIDE)[0] for side in sides]
    if any(item.logit < _STATES_IT for item in best):
        return []
    return [(read_on(item.excerpt, _FIRST_CHARACTERS), "") for item in best]


def _best(wanted: Wanted, scored: Sequence[ScoredExcerpt]) -> Thread:
    """The best excerpt, read on a little, then those nearly as good and those that bring more of the question."""
    if wanted.asks_link:
        # With no path to quote, only an excerpt that speaks of both things, or plainly answers, will do.
        scored = [item for item in scored if wanted.share(item.found) > 1 - _TELLING or item.logit >= _STATES_IT]
    if not scored or not _is_covered(wanted, scored):
        return []
    first = scored[0]
    chosen = [first.excerpt if first.excerpt.items else read_on(first.excerpt, _FIRST_CHARACTERS)]
    for item in scored[1:]:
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


def _is_covered(wanted: Wanted, scored: Sequence[ScoredExcerpt]) -> bool:
    best, wording = max(item.logit for item in scored), max(wanted.share(item.found) for item in scored)
    return any(best >= logit and wording >= share for logit, share in _COVERED)


def _repeats(one: Excerpt, other: Excerpt) -> bool:
    if not set(sentences(one.whole)).isdisjoint(sentences(other.whole)):
        return True
    ours, theirs = set(terms(one.whole)), set(terms(other.whole))
    return len(ours & theirs) > _REPEAT * len(ours)


def _joined(steps: Iterable[tuple[Excerpt, str]]) -> Thread:
    """Without saying anything twice."""
    thread: Thread = []
    for excerpt, via in steps:
        if thread and thread[-1][0].text in excerpt.text:
            thread[-1] = (excerpt if excerpt.items or not thread[-1][0].items else thread[-1][0], thread[-1][1])
        elif not any(excerpt.sentence in earlier.whole for earlier, _ in thread):
            thread.append((excerpt, via if thread else ""))
    return thread


def _unmentioned(wanted: Wanted, thread: Thread) -> list[str]:
    """Only a side of a subject, such as "drawbacks". Any other word may be there in other words."""
    found = wanted.found_in(*(f"{excerpt.passage.citation.text}\n{excerpt.passage.content}" for excerpt, _ in thread))
    return [word for term, word in wanted.aspects.items() if term not in found] if thread else []
