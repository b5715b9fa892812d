"""Questions about a whole library, document or chapter: what it is about, its themes, and who is in it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from retrieval.index.scope import Scope
from retrieval.overview.describing import OVERVIEW_WORDS, Describer, without_numbering
from retrieval.overview.entities import cast_of
from retrieval.overview.themes import theme_map
from retrieval.records.overview import CitedSentence
from retrieval.stores.tables import Tables
from retrieval.text.dates import any_of
from retrieval.text.numbers import read_amount, roman
from retrieval.text.words import fold, terms

_TYPES = ("person", "organisation", "place")
_MAIN = rf"(?:the )?(?:{any_of(OVERVIEW_WORDS['main'])}) "
_LISTED = any_of(word for name in ("themes", *_TYPES) for word in OVERVIEW_WORDS[name])
_MENTIONED = r"(?: that)?(?: are| is)? (?:mentioned|discussed|covered|named|appears?)"
_WITHIN = rf"(?:{_MENTIONED})?(?: (?:of|in|across|from) (?P<of>.+))?"
_OPENING = re.compile(r"(?:(?:can|could|would) you |please |briefly,? )*(.*?)(?:,? please| for me)?[?.! ]*")
_FORMS = [
    re.compile(form)
    for form in (
        r"what(?:'s| is| are) (?P<of>.+?)(?: all| mainly| mostly)? about",
        r"what (?:does|do) (?P<of>.+?) (?:cover|contain|discuss|hold|talk about)",
        r"what(?:'s| is| happens) in (?P<of>.+)",
        r"(?:summari[sz]e|sum up)(?: (?P<of>.+))?",
        r"(?:(?:give me|write|provide|show me) )?(?:an? )?(?:short |brief )?(?:summary|overview)(?: of (?P<of>.+))?",
        rf"(?:(?:what|who|which) (?:are|is) |list |name |show me )?(?:{_MAIN}|the )(?P<kind>{_LISTED}){_WITHIN}",
        rf"(?:what|which) (?P<kind>{_LISTED})(?= (?:are|appear)\b)(?: are(?= in))?{_WITHIN}",
        rf"(?:what|which) (?P<kind>{_LISTED}) (?:does|do) (?P<of>.+?) (?:cover|discuss|mention|name)",
    )
]
_DIVISION = any_of(OVERVIEW_WORDS["division"])
_CHAPTER = re.compile(rf"(?:the )?(?P<word>{_DIVISION}) (?P<number>[\w.]+)(?: (?:of|in) (?P<of>.+))?")
_POINTING = re.compile(r"(?:(?:all|of|the|this|these|my|our|whole|entire) )*")
_MOST_POINTS = 8
_SHORT_PASSAGES = 60


class OverviewQuestion(NamedTuple):
    scope: Scope
    # The type of the entities that it asks for, if it asks for any.
    entity_type: str | None
    asks_for_themes: bool


class Point(NamedTuple):
    """A sentence of the answer, and the theme, section or entity that it stands for."""

    topic: str
    sentence: CitedSentence
    entity_id: str = ""


def read_overview_question(tables: Tables, scope: Scope, text: str) -> OverviewQuestion | None:
    """None for any other question, such as one whose subject is no document or heading of this library."""
    opening = _OPENING.fullmatch(" ".join(fold(text).replace("’", "'").split()))
    match = opening and next(filter(None, (form.fullmatch(opening[1]) for form in _FORMS)), None)
    if not match:
        return None
    kind = match.groupdict().get("kind")
    if (about := _meant(tables, scope, match["of"] or "this")) is None:
        return None
    entity_type = next((name for name in _TYPES if kind in OVERVIEW_WORDS[name]), None)
    return OverviewQuestion(about, entity_type, kind is not None and entity_type is None)


def points(tables: Tables, question: OverviewQuestion) -> list[Point]:
    scope = question.scope
    if question.entity_type:
        return [
            Point(entity.name, CitedSentence(text=entity.description, citation=entity.description_source), entity.id)
            for entity in cast_of(tables, scope, [question.entity_type], _MOST_POINTS).entities
            if entity.description_source
        ]
    places = {id_: place for id_, place in tables.passages.placements().items() if id_ in scope}
    is_one_document = len({place.document_id for place in places.values()}) == 1
    is_part = is_one_document and len({place.headings[:1] for place in places.values()} - {()}) == 1
    if is_one_document and (len(places) <= _SHORT_PASSAGES or (is_part and not question.asks_for_themes)):
        return _in_reading_order(tables, list(places))
    themes = theme_map(tables, scope).themes
    count = max(1, _MOST_POINTS // max(len(themes), 1))
    return [
        Point("" if n else theme.name, sentence)
        for theme in themes
        for n, sentence in enumerate(theme.sentences[:count])
    ]


def _in_reading_order(tables: Tables, ids: Sequence[str]) -> list[Point]:
    """A sentence from each of its longest sections, or from each stretch of a text that has no sections."""
    places, sections = tables.passages.placements(), defaultdict[str, list[str]](list)
    paths = [places[id_].headings for id_ in ids]
    level = next((n for n in range(max(map(len, paths))) if len({p[n] for p in paths if len(p) > n}) > 1), None)
    for id_, path in zip(ids, paths, strict=True):
        sections[path[level] if level is not None and len(path) > level else ""].append(id_)
    if len(sections) > 1:
        longest = sorted(sections, key=lambda heading: -len(sections[heading]))[:_MOST_POINTS]
        stretches = [(without_numbering(h), passages) for h, passages in sections.items() if h in longest]
    else:
        size = -(-len(ids) // (_MOST_POINTS - 2))
        stretches = [("", list(ids[first : first + size])) for first in range(0, len(ids), size)]
    describer, count = Describer(tables, Scope(frozenset(ids))), 1 if len(stretches) > 3 else 2
    return [
        Point("" if n else heading, sentence)
        for heading, passages in stretches
        for n, sentence in enumerate(describer.summary(passages, describer.key_entities(passages), count))
    ]


def _meant(tables: Tables, scope: Scope, words: str) -> Scope | None:
    """The passages of the library, document or chapter that the words name."""
    words = words.strip("\"'“”‘")
    bare = _POINTING.sub("", words, count=1)
    if (
        bare in OVERVIEW_WORDS["whole"]
        or bare in OVERVIEW_WORDS["document"]
        or (bare in OVERVIEW_WORDS["division"] and scope.passages)
    ):
        return scope
    if chapter := _CHAPTER.fullmatch(words):
        within = _meant(tables, scope, chapter["of"]) if chapter["of"] else scope
        return _numbered(tables, within, chapter["word"], chapter["number"].rstrip(".")) if within else None
    if not (wanted := set(terms(bare))):
        return None
    headed = [id_ for id_, place in tables.passages.placements().items() if _has_heading(place.headings, bare)]
    found = scope.narrowed(_titled(tables, bare, wanted) or headed)
    return found if found.passages else None


def _has_heading(headings: Sequence[str], words: str) -> bool:
    return any(words in (folded := fold(h)) and words in (folded, fold(without_numbering(h))) for h in headings)


def _titled(tables: Tables, words: str, wanted: set[str]) -> frozenset[str]:
    """A word or two of a title is only a subject, unless it is called a document: "the marketing book"."""
    *rest, last = words.split()
    is_called = last in OVERVIEW_WORDS["document"] or last.removesuffix("s") in OVERVIEW_WORDS["document"]
    if is_called and not (wanted := set(terms(" ".join(rest)))):
        return frozenset()
    ids = set()
    for document in tables.documents.all().values():
        title = set(terms(document.label))
        known = title | set(terms(f"{document.subject} {document.period} {document.author} {document.file_name}"))
        if (is_called and wanted <= known) or (wanted <= title and 2 * len(wanted) > len(title)):
            ids.add(document.id)
    return frozenset(id_ for id_, place in tables.passages.placements().items() if place.document_id in ids)


def _numbered(tables: Tables, scope: Scope, word: str, number: str) -> Scope | None:
    """Under "Chapter 7" or "CHAPTER VII"; failing that, under a heading that opens with a bare 7."""
    amount = read_amount(number)
    spellings = [number]
    if amount and amount.value == int(amount.value) and 0 < amount.value < 400:
        spellings += [str(int(amount.value)), roman(int(amount.value)).lower()]
    places = {id_: place for id_, place in tables.passages.placements().items() if id_ in scope}
    headings = {heading for place in places.values() for heading in place.headings}
    for opening in (f"{word} ", ""):
        pattern = re.compile(rf"{opening}(?:{'|'.join(map(re.escape, spellings))})(?!\w|\.\d)")
        if matching := {heading for heading in headings if pattern.match(fold(heading))}:
            return Scope(frozenset(id_ for id_, place in places.items() if not matching.isdisjoint(place.headings)))
    return None
