"""Which spans of a document are entities, and each one's name, type and weight."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass

from retrieval.ingest.extraction.names import TYPE_OF_WORD, type_by_wording
from retrieval.ingest.extraction.reading import ReadDocument
from retrieval.ingest.extraction.sentences import (
    FUNCTION_WORDS,
    NAME_WORDS,
    NOUNS,
    STATEMENT_WORDS,
    SUBJECTS,
    Sentence,
    Span,
    Usage,
    Word,
    is_title_line,
)
from retrieval.records.extraction import CONCEPT, UNTYPED_NAME
from retrieval.text.keys import WORDS, entity_key, is_filler, singular

# In a document of more sentences, a phrase that occurs once is unlikely to be one of its terms.
_SHORT_DOCUMENT = 150
# "The Queen" is a name only in a story that keeps returning to her.
_FREQUENT_TITLE = 10


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    type: str
    # How well the entity serves as the end of a link that only a shared sentence makes, from 0 to 1.
    salience: float


def build_vocabulary(reading: ReadDocument) -> dict[str, Entry]:
    """The document's entities, by key."""
    sentences = reading.sentences
    uses: defaultdict[str, list[Span]] = defaultdict(list)
    for sentence in sentences:
        for span in dict.fromkeys([*sentence.all_spans(), *_ends(sentence)]):
            uses[span.key].append(span)
    headline = _headline_spans(reading)
    defined = {term.key: term for sentence in reversed(sentences) for term in sentence.defined}
    is_short = len(sentences) <= _SHORT_DOCUMENT
    kept = _kept_keys(reading, uses, headline, is_short) - (frozenset() if is_short else WORDS["vague"])
    stated = {end.key for sentence in sentences for end in _ends(sentence)}
    types = _stated_types(sentences)
    vocabulary = {}
    for key in sorted(kept | headline.keys()):
        subject = reading.subject if reading.subject and reading.subject.key == key else None
        spans = [span.refers_to or span for span in uses[key]] or [headline[key]]
        if spans[0].is_value and not subject:
            vocabulary[key] = Entry(spans[0].text, spans[0].type, 0.0)
            continue
        is_name = subject.is_name if subject else 2 * sum(span.is_name for span in spans) > len(spans)
        is_general = is_short and key in stated and key in STATEMENT_WORDS["general"]
        if not key or (is_filler(key) and not subject and not is_general):
            continue
        name = (
            subject.text
            if subject
            else _display_name(key, [*spans, headline.get(key, spans[0])], defined.get(key), is_name)
        )
        found = subject.type if subject else next((span.type for span in spans if span.is_name), UNTYPED_NAME)
        is_adjective = all(span.is_adjective for span in spans)
        kind = (
            found
            if is_adjective or (subject and found != UNTYPED_NAME)
            else type_by_wording(name) or types.get(key) or found
        )
        salience = 0.0 if is_adjective else _salience(key, is_name, key in headline, len(spans), len(sentences))
        vocabulary[key] = Entry(name, kind if is_name else CONCEPT, salience)
    return vocabulary


def _ends(sentence: Sentence) -> Iterator[Span]:
    return (end for statement in sentence.statements for end in (statement.source, statement.target))


def _headline_spans(reading: ReadDocument) -> dict[str, Span]:
    """Entities that the document itself singles out: by a heading, a definition or an acronym."""
    spans = [
        *(acronym.long for passage in reading.passages for acronym in passage.acronyms),
        *(term for sentence in reading.sentences for term in sentence.defined),
        *(topic for passage in reading.passages for topic in passage.topics),
        *(reading.subject.inner if reading.subject else ()),
    ]
    return {span.key: span for span in reversed(spans)}


def _kept_keys(
    reading: ReadDocument, uses: dict[str, list[Span]], headline: Container[str], is_short: bool
) -> set[str]:
    standing = Counter(span.key for sentence in reading.sentences for span in sentence.spans)
    kept: set[str] = set()
    for passage in reading.passages:
        for sentence in passage.sentences:
            kept.update(
                end.key
                for each in sentence.statements
                if is_short or not each.is_minor
                for end in (each.source, each.target)
            )
            is_prose = sentence.is_parsed and not is_title_line(sentence)
            for word in sentence.words:
                span = word.span
                if span is None or span.is_value:
                    continue
                count = len(uses[span.key])
                if passage.is_table:
                    is_cell = sentence.at(word.index - 1).text in (":", "") and sentence.at(word.index + 1).text in (
                        ";",
                        "",
                    )
                    is_kept = span.is_name and is_cell and not all(map(reading.usage.is_ordinary, span.text.split()))
                elif not is_prose:
                    # Capitals are the only clue, and German gives one to every noun: "Die Stadt" is no name.
                    is_kept = span.is_name and " " in span.key and sentence.words[0].lower not in FUNCTION_WORDS
                    is_kept &= (word.index > 0 or sentence.is_parsed) and (is_short or count > 1)
                    is_kept |= span.key in reading.listed
                elif span.is_name:
                    is_title = (
                        span.key in NAME_WORDS["address"]
                        or span.key in NAME_WORDS["rank"] | NAME_WORDS["office"]
                        or span.key in TYPE_OF_WORD
                    )
                    is_kept = not is_title or count >= _FREQUENT_TITLE
                else:
                    is_kept = _is_term(sentence, word, count, headline, is_short, reading.usage)
                kept.update([span.key] if is_kept else [])
                for inner in span.inner if is_prose else ():
                    is_head = is_short and inner.end == span.end and inner.text.count(" ") == 1
                    recurs = standing[inner.key] or len(uses[inner.key]) > 2
                    if inner.is_name or (" " in inner.key and (is_head or recurs)):
                        kept.add(inner.key)
    return kept


def _is_term(
    sentence: Sentence, word: Word, count: int, headline: Container[str], is_short: bool, usage: Usage
) -> bool:
    assert word.span is not None
    key = word.span.key
    if " " not in key:
        is_rare = len(key) > 7 and not usage.is_listed(key)
        return key not in WORDS["vague"] and word.tag in NOUNS and len(key) > 2 and (is_short or is_rare or count > 1)
    if is_short or count > 1:
        return True
    # Once is enough for a compound noun, a sentence's subject, or a kind of something that has a heading.
    before = [each for each in sentence.words[: word.index] if each.start >= word.span.start]
    is_compound = all(each.tag in NOUNS or each.lower.endswith(("al", "ic")) for each in before)
    is_subject = word.dep in SUBJECTS and word.index - len(before) <= 1
    return is_subject or (len(before) <= 2 and (is_compound or key.partition(" ")[2] in headline))


def _display_name(key: str, spans: list[Span], defined: Span | None, is_name: bool) -> str:
    written = [span for span in spans if entity_key(span.text) == key] or spans
    forms = Counter(span.text for span in written if span.is_name == is_name) or Counter(span.text for span in written)
    if is_name:
        # "Trader Joe's" looks like a possessive wherever a noun follows it.
        often = max(2, forms.total() / 10)
        possessives = (form for form, count in forms.items() if form.endswith(("'s", "’s")) and count >= often)
        return next(possessives, forms.most_common(1)[0][0])
    # The singular, unless the document mostly uses the plural ("raw materials").
    singulars = Counter({form: n for form, n in forms.items() if singular(last := form.split()[-1].lower()) == last})
    is_natural = 3 * singulars.total() >= forms.total() or (defined is not None and defined.text in singulars)
    return (singulars if is_natural else forms).most_common(1)[0][0]


def _stated_types(sentences: list[Sentence]) -> dict[str, str]:
    """What is said to be a river is a place, whatever the tagger took its name for."""
    return {
        statement.source.key: kind
        for sentence in reversed(sentences)
        for statement in sentence.statements
        if statement.type in ("is a", "example of")
        and (kind := TYPE_OF_WORD.get(statement.target.key.rpartition(" ")[2]))
    }


def _salience(key: str, is_name: bool, is_headline: bool, count: int, sentences: int) -> float:
    """Specific entities that recur score best; a bare noun that is on every page scores least."""
    if key in WORDS["vague"] or key in STATEMENT_WORDS["general"]:
        return 0.0
    is_compound = " " in key
    base = 0.7 if is_name else 0.55 if is_compound else 0.3
    recurrence = 0.05 * min(math.log2(count), 3) if is_name or is_compound else 0.0
    is_everywhere = not is_name and not is_compound and count > 20 and count > sentences / 100
    return min(1.0, base + recurrence + 0.3 * is_headline) * (0.55 if is_everywhere else 1.0)
