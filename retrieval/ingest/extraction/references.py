"""Short forms and pronouns that stand for an entity named in full elsewhere in the document."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from retrieval.ingest.extraction.acronyms import Acronym
from retrieval.ingest.extraction.lexicon import is_ordinary
from retrieval.ingest.extraction.name_words import HONORIFICS, LEGAL_FORMS, NAME_SUFFIXES, TYPE_OF_WORD
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import word_at
from retrieval.text.keys import entity_key
from retrieval.text.stopwords import FUNCTION_WORDS

# A surname stands for a full name only this many sentences after it: a book has many Smiths.
SURNAME_REACH = 40
FREQUENT_NAME = 15

_PLACE_PREPOSITIONS = ("in", "of", "near", "at")


def resolve_acronyms(spans: Iterable[Span], acronyms: Iterable[Acronym]) -> None:
    """Give each acronym its long form's key. Of two long forms, the first counts."""
    long_forms: dict[str, Span] = {}
    for acronym in acronyms:
        long_forms.setdefault(acronym.key, acronym.long)
    for span in spans:
        if long_forms and not span.text.islower():
            long = long_forms.get(span.key) or long_forms.get(entity_key(span.text.removesuffix("s")))
            if long:
                span.key, span.is_name = long.key, long.is_name


def resolve_initials(spans: Sequence[Span]) -> None:
    """Give "US" the key of "United States" where the document uses both freely, and no other name rivals it."""
    counts = Counter(span.key for span in spans if span.is_name)
    by_initials = defaultdict(list)
    for key, count in counts.items():
        if " " in key and count >= FREQUENT_NAME:
            by_initials["".join(word[0] for word in key.split() if word not in FUNCTION_WORDS)].append(key)
    for span in spans:
        if span.text.isupper() and len(fits := by_initials.get(span.key.lower(), [])) == 1:
            span.key = fits[0]


def resolve_short_names(sentences: Sequence[Sentence], subject: Span | None) -> None:
    """Give "Curie" the key of "Marie Curie", and "Acme" that of "Acme Inc.", where just one name fits."""
    seen: defaultdict[str, dict[str, int]] = defaultdict(dict)
    subject_forms = _short_forms(subject) if subject else []
    for position, sentence in enumerate(sentences):
        for span in sentence.spans:
            if not span.is_name or span.refers:
                continue
            near = [key for key, last in seen[span.key].items() if position - last <= SURNAME_REACH]
            is_place = word_at(sentence.words, span.start - 1).lower in ("in", "near")
            if subject and span.key in subject_forms and not is_place:
                span.key = subject.key
            elif len(near) == 1 and not is_place:
                seen[span.key][near[0]] = position
                span.key = near[0]
            elif word_at(sentence.words, span.start - 1).lower not in _PLACE_PREPOSITIONS:
                for form in _short_forms(span):
                    seen[form][span.key] = position


def _short_forms(name: Span) -> list[str]:
    parts = name.text.replace(",", "").split()
    if len(parts) > 1 and parts[-1].lower() in LEGAL_FORMS:
        return [entity_key(" ".join(parts[:-1]))]
    parts = [part for part in parts if part.lower() not in NAME_SUFFIXES]
    if not 2 <= len(parts) <= 4 or any(
        part.lower() in FUNCTION_WORDS or part.lower() in TYPE_OF_WORD for part in parts
    ):
        return []
    is_person = (
        parts[0].lower() not in HONORIFICS
        and (parts[0].endswith(".") or not is_ordinary(parts[0]))
        and parts[-1].istitle()
    )
    return [entity_key(parts[-1])] if is_person and len(parts[-1]) > 2 else []


def opening_name(sentence: Sentence, subject: Span) -> Span | None:
    """The name with which an article opens, where it is the title or a fuller form of it."""
    first = next((span for span in sentence.spans if span.start <= 3), None)
    if first is None or first.key == subject.key:
        return first
    title, name = set(subject.key.split()), set(first.key.split())
    follows = word_at(sentence.words, first.end)
    is_introduced = follows.lower in ("(", "is", "was", ",")
    same_surname = subject.key.split()[-1] == first.key.split()[-1] and follows.text == "(" if name else False
    fits = title <= name or (name <= title and len(name) > 1) or same_surname or len(title & name) > 1
    return first if first.is_name and is_introduced and fits else None


def refer_to_subject(sentence: Sentence, subject: Span, *, is_person: bool, kinds: frozenset[str]) -> None:
    """Read an opening "He", "It" or "The film" as the subject of the article."""
    words = sentence.words
    comma = next((i for i, word in enumerate(words[:8]) if word.text == ","), -1) if words[0].tag == "IN" else -1
    start = comma + 1
    first = word_at(words, start).lower
    if first in (("he", "she", "his", "her") if is_person else ("it", "its")):
        if first == "it" and any(word.lower == "that" for word in words[start : start + 5]):
            return
        if not any(span.start <= start < span.end for span in sentence.spans):
            sentence.spans.append(Span(start, start + 1, subject.text, subject.key, subject.is_name, refers=True))
            sentence.spans.sort(key=lambda span: span.start)
    elif first in ("the", "this") and not is_person:
        for span in sentence.spans:
            if span.start == start + 1 and span.key in kinds and word_at(words, span.end).lower != "of":
                span.key, span.is_name, span.refers = subject.key, subject.is_name, True
