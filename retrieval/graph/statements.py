"""The sentence that best says how two entities are linked, chosen by the models."""

from collections.abc import Sequence
from typing import NamedTuple

from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext
from retrieval.index.names import NameSpan, as_called_in, name_spans, places_of, shared_sentences
from retrieval.index.passages import keyword_search
from retrieval.question.question import Question
from retrieval.reading.evidence import Stretch, promising_passages, relevance, sentences_of
from retrieval.reading.grammar import mood_of
from retrieval.reading.prose import reading_at
from retrieval.records.documents import Passage
from retrieval.records.graph import Fact, Reading
from retrieval.text.words import terms

# In the cross-encoder's logits: a sentence this relevant may have only some of each end's words.
_PLAINLY = 3.0
_OPENING = 60
_PASSAGES_TRIED = 8


class End(NamedTuple):
    """One of the two things that a link is asked for."""

    entity_id: str
    spellings: tuple[str, ...]
    # The question means a longer phrase, which is no entity: "manufacturer's agents", and not any "agents".
    is_narrower: bool


def ends_of(graph: WeightedGraph) -> list[End]:
    """Empty unless the models are to read for a link between two entities that may be shown."""
    question, tables, linked = graph.question, graph.search.tables, graph.question.linked
    if not (graph.options.answer and linked and all(graph.allows(span.entity_id) for span in linked)):
        return []
    rows = tables.entities.get((span.entity_id for span in linked), graph.search.scope.passages)

    def end(span: NameSpan) -> End:
        row, longer = rows[span.entity_id], question.phrases_round(span)
        found = keyword_search(graph.search, tables.passages.idf(terms(longer[0])), _PASSAGES_TRIED) if longer else ()
        texts = [passage.content for passage in tables.passages.get(found).values()]
        said = next((phrase for phrase in longer if any(places_of(text, [phrase]) for text in texts)), None)
        return End(row.id, (said,) if said else (row.name, *row.aliases), said is not None)

    return [end(span) for span in linked]


def best_statement(graph: WeightedGraph, ends: Sequence[End]) -> Reading | None:
    """From the passages that a search for the question finds, whatever the extractor made of them."""
    question = graph.question
    whole = (Stretch(each, 0, len(each.passage.content)) for each in promising_passages(graph.search, question))
    pool = [
        (each, share)
        for stretch in whole
        for each in sentences_of(stretch)
        if (share := share_of_ends(graph, ends, each.candidate.passage, each.text)) >= 0.5
        if states_something(graph.search, each.text)
    ]
    logits = relevance(graph.search, question, [(each.candidate.passage, each.text) for each, _ in pool])
    fitting = [
        (share, logit, each)
        for (each, share), logit in zip(pool, logits, strict=True)
        if share == 1 or logit >= _PLAINLY
    ]
    return reading_at(question, max(fitting, key=lambda each: each[:2])[2], "", 1.0) if fitting else None


def share_of_ends(graph: WeightedGraph, ends: Sequence[End], passage: Passage, sentence: str) -> float:
    """1 if the sentence names both; else how much it has of the words of the end that it has less of."""
    document = graph.search.tables.documents.all()[passage.document_id]
    ones, others = (as_called_in(document, end.spellings) for end in ends)
    if shared_sentences(sentence, ones, others):
        return 1.0
    one, other = (set(terms(end.spellings[0])) for end in ends)
    # A word that both names have, as "brand" is in two terms, shows neither.
    own, held = (one - other, other - one), set(terms(sentence))
    return 0.99 * min(len(words & held) / len(words) for words in own) if all(own) else 0.0


def states_something(search: SearchContext, sentence: str) -> bool:
    """Not a question, and not an instruction such as an exercise gives."""
    if (mood := mood_of(search, sentence)) != "order":
        return mood != "question"
    # The parser takes "Conjoint analysis measures…" for an order to conjoin.
    tables = search.tables
    opening = (s for s in name_spans(tables, sentence[:_OPENING], search.scope.passages) if not s.start)
    return any(" " in span.text and tables.entities.stats()[span.entity_id].is_term for span in opening)


def bearing_on(search: SearchContext, question: Question, paths: Sequence[Fact]) -> list[Fact]:
    """Those whose sentences the cross-encoder finds more relevant than not."""
    return [path for path, logit in zip(paths, _relevance_of(search, question, paths), strict=True) if logit > 0]


def _relevance_of(search: SearchContext, question: Question, paths: Sequence[Fact]) -> list[float]:
    """Each is read as one text, hop after hop."""
    passages = search.tables.passages.get(path.sources[0].passage_id for path in paths)
    texts = [(passages[p.sources[0].passage_id], " ".join(s.edge.description for s in p.steps)) for p in paths]
    return relevance(search, question, texts)


def by_relevance(search: SearchContext, question: Question, paths: Sequence[Fact]) -> list[Fact]:
    """Those with the fewest unworded hops first, and among equals the most relevant."""
    unworded = [sum(step.basis != "wording" for step in path.steps) / path.hops for path in paths]
    logits = _relevance_of(search, question, paths) if len(set(unworded)) < len(paths) else unworded
    return [paths[at] for at in sorted(range(len(paths)), key=lambda at: (unworded[at], -logits[at]))]
