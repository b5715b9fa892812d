"""One step of a question: choosing the passages to read, and reading them."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import batched, islice

from retrieval.graph.chains import ChainSearch, chances
from retrieval.graph.legs import Leg, PassageReading, label_of
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.names import places_of
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.reader import AnswerSpan, load_reader
from retrieval.question.question import Question
from retrieval.question.steps import plainly
from retrieval.records.documents import Passage
from retrieval.records.search import SearchOptions
from retrieval.text.words import terms

_MATCHES = 20
_PASSAGES_RANKED = 8
_PASSAGES_AT_ONCE = 2
_PASSAGES_A_STEP = 3
_LEAST_CHANCE = 0.02
_LEAST_WORDING = 0.25
# In logits, what a passage that bears the step's name as its title is taken to have.
_OWN_RELEVANCE = 3.0


def read_step(graph: WeightedGraph, step: Question, passed: Collection[str]) -> list[Leg]:
    """The answers that are likely enough, best first. None leads back to an entity that was `passed`."""
    reader, legs = load_reader(step.search.resources.settings.reader_model), list[Leg]()
    for batch in _passages(graph, step):
        texts = [_as_read(step, passage) for passage, _ in batch]
        asked = [plainly(step).worded_like(passage) for passage, _ in batch]
        found = reader.read(list(zip(asked, texts, strict=True)))
        for (passage, relevance), text, spans in zip(batch, texts, found, strict=True):
            shift = len(text) - len(passage.content)
            inside = [AnswerSpan(start - shift, end - shift, margin) for start, end, margin in spans if start >= shift]
            legs += PassageReading(graph, step, passage).legs(inside, relevance)
        legs = [leg for leg in legs if not leg.ends or not set(leg.ends).issubset(passed)]
        if any(leg.is_sure for leg in legs):
            break
    distinct = {leg.ends or leg.reading.answer: leg for leg in sorted(legs, key=lambda leg: leg.score)}
    return sorted(distinct.values(), key=lambda leg: -leg.score)


def _passages(graph: WeightedGraph, step: Question) -> Iterator[Sequence[tuple[Passage, float]]]:
    """Those that a chain would open on and that speak of what the step names, with their relevance, best first."""
    search, chains = step.search, ChainSearch(step, graph)
    first = chains.first_steps(chains.opening_matches(SearchOptions(), _MATCHES))
    likely = dict(zip((s.passage.id for s in first), chances([s.evidence for s in first], "first"), strict=True))
    passages = search.tables.passages.get(sorted(likely, key=lambda id_: -likely[id_])).values()
    # A passage that has a proper name of the question may put the rest in any words.
    named = filter(step.is_named_in, passages)
    fitting = (p for p in named if step.proper_names or _has_wording(step, p))
    if not (ranked := list(islice(fitting, _PASSAGES_RANKED))):
        return
    shares = {passage.id: likely[passage.id] / likely[ranked[0].id] for passage in ranked}
    titles = {p.id: step.title_likeness(label_of(p)) for p in ranked if shares[p.id] >= _LEAST_CHANCE}
    own = [p for p in ranked if 0 < titles.get(p.id, 0.0) == max(titles.values())]
    own = own if len(own) <= _PASSAGES_A_STEP else []
    # A passage that bears the step's name as its title needs no second opinion.
    yield from batched([(p, _OWN_RELEVANCE + math.log(shares[p.id])) for p in own], _PASSAGES_AT_ONCE)
    # Beside it, one whose title is only like the name, or that has only some of its words, is about a namesake.
    rest = [p for p in ranked if p not in own]
    if own:
        rest = [p for p in rest if not step.title_likeness(label_of(p)) and places_of(p.content, step.proper_names)]
    if rest:
        encoder = load_cross_encoder(search.resources.settings.reranker_model)
        logits = encoder.score(step.worded_like(rest[0]), [_as_read(step, p) for p in rest]).tolist()
        best = sorted(zip(rest, logits, strict=True), key=lambda pair: -pair[1])[: _PASSAGES_A_STEP - bool(own)]
        yield from batched([(p, min(logit, 0.0) if own else logit) for p, logit in best], _PASSAGES_AT_ONCE)


def _has_wording(step: Question, passage: Passage) -> bool:
    """With any word that has a capital and is no name, as in "the four Ps"."""
    text, asked = f"{passage.source} {passage.content}", step.in_words_of(passage)
    marked = [] if asked.text.istitle() else terms(" ".join(w for w in asked.text.split()[1:] if w[0].isupper()))
    return asked.wording_in(text) >= _LEAST_WORDING and set(marked) <= set(terms(text))


def _as_read(step: Question, passage: Passage) -> str:
    """After its title, if that says whom it is about. The reader was trained on text without line breaks."""
    label, asked = label_of(passage), step.rarity.keys() - set(terms(passage.content))
    is_needed = not asked.isdisjoint(terms(label)) and (step.title_likeness(label) > 0 or bool(passage.headings))
    return (f"{label}: {passage.content}" if is_needed else passage.content).replace("\n", " ")
