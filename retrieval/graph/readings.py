"""Finding a short answer: a passage is read for each step of the question, and each bridge goes into the next step."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice
from typing import NamedTuple

from retrieval.errors import ProviderError
from retrieval.graph.chains import ChainSearch, chances
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.names import places_of
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.reader import AnswerSpan, load_reader
from retrieval.question import steps
from retrieval.question.figures import find_figure, may_answer
from retrieval.question.question import Question
from retrieval.question.wording import AnswerKind, answer_kind, content_words
from retrieval.records.documents import Passage
from retrieval.records.graph import Reading
from retrieval.records.search import SearchOptions
from retrieval.text.dates import read_date
from retrieval.text.keys import without_qualifier
from retrieval.text.numbers import find_amounts
from retrieval.text.sentences import sentence_spans
from retrieval.text.words import terms

_MATCHES = 20
_PASSAGES_RANKED = 8
_PASSAGES_AT_ONCE = 2
_PASSAGES_A_STEP = 3
_MOST_STEPS = 5
_BRIDGES_TRIED = 2
# In the reader's logits: enough to give an answer, and enough to read no further.
_LEAST_MARGIN = -3.0
_SURE_MARGIN = 6.0
# The same, with the passage's relevance added, in the cross-encoder's logits.
_LEAST_SCORE = -3.0
# What a passage is taken to have when it is about the very thing that the step names.
_OWN_RELEVANCE = 3.0
_LEAST_CHANCE = 0.02
_LEAST_WORDING = 0.25
_EDGES = " \n.,;:()[]\"“”'"


class Leg(NamedTuple):
    """One step, as read."""

    reading: Reading
    # The entity that the step starts from, if it has one, and those that its answer names.
    start: str
    ends: tuple[str, ...]
    margin: float
    score: float

    @property
    def is_sure(self) -> bool:
        return min(self.margin, self.score) >= _SURE_MARGIN


class Outcome(NamedTuple):
    short_answer: str | None = None
    # The legs of the way to it, or of one way for each side of a comparison. With no answer, as far as they go.
    ways: Sequence[Sequence[Leg]] = ()

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(leg.reading for legs in self.ways for leg in legs)


def find_answer(graph: WeightedGraph) -> Outcome:
    question = graph.question
    if figure := _figure(graph, question):
        return Outcome(figure.reading.answer, [[figure]])
    if question.answer_kind is None or question.unknown_names:
        return Outcome()
    try:
        if compared := steps.comparison(question):
            return _compare(graph, compared)
        outcomes = []
        for text in dict.fromkeys([steps.spelled_out(question.text), question.text]):
            outcomes.append(_follow(graph, question if text == question.text else replace(question, text=text)))
            if outcomes[-1].short_answer:
                return outcomes[-1]
        return outcomes[0]
    except ProviderError as error:
        graph.search.fall_back(f"No short answer was looked for. {error}")
        return Outcome()


def _follow(graph: WeightedGraph, question: Question, before: Sequence[Leg] = ()) -> Outcome:
    for description in steps.descriptions(question) if len(before) < _MOST_STEPS - 1 else ():
        found = _read(graph, replace(question, text=description.question), before)
        if not (bridges := [leg for leg in found if _is_a_bridge(graph, leg)][:_BRIDGES_TRIED]):
            continue
        outcomes = []
        for leg in bridges:
            onward = question.text.replace(description.words, _name(graph, leg), 1)
            outcomes.append(_follow(graph, replace(question, text=onward), [*before, leg]))
            if outcomes[-1].short_answer:
                return outcomes[-1]
        return outcomes[0]
    if found := _read(graph, question, before):
        return Outcome(found[0].reading.answer, [[*before, found[0]]])
    return Outcome(None, [before] if before else [])


def _compare(graph: WeightedGraph, compared: steps.Comparison) -> Outcome:
    sides = [_follow(graph, replace(graph.question, text=text)) for text in compared.questions]
    ways = [way for side in sides for way in side.ways]
    one, other = (side.short_answer or "" for side in sides)
    is_less = _is_less(one, other, answer_kind(compared.questions[0]))
    return Outcome(None if is_less is None else compared.sides[is_less != compared.least_wins], ways)


def _is_less(one: str, other: str, kind: AnswerKind | None) -> bool | None:
    """None when the two cannot be told apart, as with a year and a day in it, or with two currencies."""
    if kind == "date":
        first, second = read_date(one), read_date(other)
        return first.before(second) if first and second and (first.before(second) or second.before(first)) else None
    amounts = [found[0] for text in (one, other) if (found := find_amounts(text))]
    if len(amounts) < 2 or amounts[0].unit != amounts[1].unit or amounts[0].value == amounts[1].value:
        return None
    return amounts[0].value < amounts[1].value


def _figure(graph: WeightedGraph, step: Question) -> Leg | None:
    reading = find_figure(step)
    start = next(filter(graph.allows, (span.entity_id for span in step.subjects)), "")
    return Leg(reading, start, (), _SURE_MARGIN, _SURE_MARGIN) if reading else None


def _read(graph: WeightedGraph, step: Question, before: Sequence[Leg]) -> list[Leg]:
    """The answers to one step that are likely enough, best first."""
    if step.text != graph.question.text and (figure := _figure(graph, step)):
        return [figure]
    reader, legs = load_reader(step.search.resources.settings.reader_model), list[Leg]()
    passed = {id_ for leg in before for id_ in (leg.start, *leg.ends)}
    for batch in batched(_passages(graph, step), _PASSAGES_AT_ONCE):
        texts = [_as_read(step, passage) for passage, _ in batch]
        found = reader.read([(step.worded_like(text), text) for text in texts])
        for (passage, relevance), text, spans in zip(batch, texts, found, strict=True):
            shift = len(text) - len(passage.content)
            inside = [AnswerSpan(start - shift, end - shift, margin) for start, end, margin in spans if start >= shift]
            likely = [span for span in inside if span.margin >= max(_LEAST_MARGIN, _LEAST_SCORE - relevance)]
            legs += _legs(graph, step, passage, relevance, likely, passed) if likely else ()
        if any(leg.is_sure for leg in legs):
            break
    distinct = {leg.ends or leg.reading.answer: leg for leg in sorted(legs, key=lambda leg: leg.score)}
    return sorted(distinct.values(), key=lambda leg: -leg.score)


def _passages(graph: WeightedGraph, step: Question) -> list[tuple[Passage, float]]:
    """The best of those that a chain would open on and that speak of what the step names, each with its relevance."""
    search, chains = step.search, ChainSearch(step, graph)
    first = chains.first_steps(chains.opening_matches(SearchOptions(), _MATCHES))
    likely = dict(zip((s.passage.id for s in first), chances([s.evidence for s in first], "first"), strict=True))
    passages = search.tables.passages.get(sorted(likely, key=lambda id_: -likely[id_])).values()
    # A passage that has a proper name of the question may put the rest in any words.
    named = filter(step.is_named_in, passages)
    fitting = (p for p in named if step.proper_names or step.wording_in(f"{p.source} {p.content}") >= _LEAST_WORDING)
    if not (ranked := list(islice(fitting, _PASSAGES_RANKED))):
        return []
    own = [p for p in ranked if step.is_title_of(_label(p)) and likely[p.id] >= _LEAST_CHANCE * likely[ranked[0].id]]
    if own[:1] == ranked[:1] and len(own) <= _PASSAGES_A_STEP:
        # A passage that bears the step's name as its title needs no second opinion.
        rest = [p for p in ranked if p not in own and likely[p.id] >= _LEAST_CHANCE * likely[ranked[0].id]]
        relevance = [(p, _OWN_RELEVANCE + math.log(likely[p.id] / likely[ranked[0].id])) for p in (*own, *rest)]
    else:
        encoder = load_cross_encoder(search.resources.settings.reranker_model)
        logits = encoder.score(step.worded_like(ranked[0].content), [_as_read(step, p) for p in ranked]).tolist()
        relevance = sorted(zip(ranked, logits, strict=True), key=lambda pair: -pair[1])
    return relevance[:_PASSAGES_A_STEP]


def _as_read(step: Question, passage: Passage) -> str:
    """After its title, if that says whom it is about. The reader was trained on text without line breaks."""
    label, asked = _label(passage), step.rarity.keys() - set(terms(passage.content))
    is_needed = not asked.isdisjoint(terms(label)) and (step.is_title_of(label) or bool(passage.headings))
    return (f"{label}: {passage.content}" if is_needed else passage.content).replace("\n", " ")


def _label(passage: Passage) -> str:
    return (passage.original_document, *passage.headings)[-1]


def _legs(
    graph: WeightedGraph,
    step: Question,
    passage: Passage,
    relevance: float,
    spans: Sequence[AnswerSpan],
    passed: set[str],
) -> Iterator[Leg]:
    content, asked, kind = passage.content, set(terms(step.text)), answer_kind(step.text)
    sentences, taken = sentence_spans(content), list[tuple[int, int]]()
    # Past the filters, so that words which name a left-out entity are known to.
    _, mentions = graph.adjacency.around(graph.search, (), [graph.adjacency.numbers[passage.id]])
    mentioned = graph.adjacency.named(mentions["there"])
    rows = graph.search.tables.entities.get(mentioned, graph.search.scope.passages)
    for span in (_whole_words(content, span) for span in spans):
        words = content[span.start : span.end]
        if any(span.start < end and start < span.end for start, end in taken):
            continue
        if asked.issuperset(terms(" ".join(content_words(words)))) or not _is_of_kind(words, kind):
            continue
        first = max((start for start, _ in sentences if start <= span.start), default=0)
        last = min((end for _, end in sentences if end >= span.end), default=len(content))
        sentence, start, end = content[first:last], span.start - first, span.end - first
        if not may_answer(step, passage, sentence, words):
            continue
        places = {id_: places_of(sentence, (row.name, *row.aliases)) for id_, row in rows.items()}
        ends = _entities_at(places, start, end, sentence)
        taken.append((span.start, span.end))
        if not all(map(graph.allows, ends)) or (ends and passed.issuperset(ends)):
            continue
        reading = Reading(
            question=step.text,
            answer=" ".join(words.split()),
            sentence=sentence,
            start=start,
            end=end,
            citation=passage.citation,
        )
        known = [s.entity_id for s in (*step.subjects, *step.spans) if s.entity_id in rows and s.entity_id not in ends]
        yield Leg(reading, next(filter(graph.allows, known), ""), ends, span.margin, span.margin + relevance)


def _whole_words(content: str, span: AnswerSpan) -> AnswerSpan:
    start, end = span.start, span.end
    while start > 0 and content[start - 1].isalnum() and content[start].isalnum():
        start -= 1
    while end < len(content) and content[end].isalnum() and content[end - 1].isalnum():
        end += 1
    words = content[start:end]
    start += len(words) - len(words.lstrip(_EDGES))
    bare = words.strip(_EDGES)
    is_open = bare.count("(") > bare.count(")") and content.startswith(")", start + len(bare))
    return AnswerSpan(start, start + len(bare) + is_open, span.margin)


def _is_of_kind(words: str, kind: AnswerKind | None) -> bool:
    date = read_date(words)
    if kind == "amount":
        return bool(find_amounts(words) or re.search(r"\d", words))
    is_only_a_date = date is not None and 2 * (date.end - date.start) > len(words)
    return not (kind in ("place", "person") and is_only_a_date)


def _entities_at(places: dict[str, list[tuple[int, int]]], start: int, end: int, sentence: str) -> tuple[str, ...]:
    """The entity that the words name; or each of a list's; or none, if they are mostly other words."""
    shares = {
        id_: (min(end, b) - max(start, a)) / (max(end, b) - min(start, a))
        for id_, spans in places.items()
        for a, b in spans
        if a < end and start < b
    }
    best = sorted(shares, key=lambda id_: (-shares[id_], id_))
    if best and shares[best[0]] < 0.8 and re.search(r"\b(?:and|or)\b", sentence[start:end]):
        inside = {span: id_ for id_ in best for span in places[id_] if start <= span[0] and span[1] <= end}
        items = [s for s in sorted(inside) if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in inside)]
        if len(items) > 1:
            return tuple(dict.fromkeys(inside[span] for span in items))
    return tuple(best[:1]) if best and shares[best[0]] >= 0.3 else ()


def _is_a_bridge(graph: WeightedGraph, leg: Leg) -> bool:
    """Only a name or a defined term can be put into the next question."""
    stats = graph.search.tables.entities.stats()
    if leg.ends:
        return stats[leg.ends[0]].is_term and not stats[leg.ends[0]].is_value
    return leg.reading.answer[:1].isupper()


def _name(graph: WeightedGraph, leg: Leg) -> str:
    rows = graph.search.tables.entities.get(leg.ends[:1], graph.search.scope.passages)
    return without_qualifier(next((row.name for row in rows.values()), leg.reading.answer))
