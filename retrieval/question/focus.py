"""The documents that a question names by their subject or period: "Fjord", "Q2 2023", "the latest quarter"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from retrieval.index.context import SearchContext
from retrieval.question.question import Question
from retrieval.records.documents import Document
from retrieval.records.focus import Focus
from retrieval.text.dates import Period, find_dates, read_date
from retrieval.text.subjects import KINDS, QUALIFIERS, short_name
from retrieval.text.words import fold, terms

LATEST = re.compile(
    r"\b(?:latest|last|most recent|newest|current|this) (?:reported |fiscal |financial )?"
    r"(quarter(?:ly report)?|half(?:[- ]year)?|(?:annual )?report|year|filing|period|results)\b(?! of\b| ended\b)",
    re.IGNORECASE,
)
_FISCAL = re.compile(r"fiscal|financial|FY", re.IGNORECASE)


def focused(question: Question) -> tuple[Question, Focus | None]:
    """The question, put to the documents that it names."""
    search = question.search
    if (focus := find_focus(search, question.text)) is None:
        return question, None
    wanted = set(focus.document_ids)
    passages = (id_ for id_, place in search.tables.passages.placements().items() if place.document_id in wanted)
    return replace(question, search=search.within(search.scope.narrowed(passages))), focus


def find_focus(search: SearchContext, text: str) -> Focus | None:
    """A document without a subject stays in view if it speaks of the one named, unless a period is named too."""
    documents = _described(search)
    named = [document for document in documents if any(subject_places(document, text))]
    dated = _of_period(named or documents, text, is_named=bool(named))
    if not (chosen := dated or named):
        return None
    subjects = tuple({fold(short_name(d.subject)): d.subject for d in named}.values())
    periods = tuple(dict.fromkeys(d.period or str(d.period_end) for d in dated))
    ids = [document.id for document in chosen] + ([] if dated else _mentioning(search, subjects))
    return Focus(subjects=subjects, periods=periods, document_ids=tuple(ids))


def subject_places(document: Document, text: str) -> Iterator[tuple[int, int]]:
    """Where the text names the document's subject: in full, by its first words, or by a ticker in its file's name."""
    if not document.subject:
        return
    name = short_name(document.subject)
    tickers = re.findall(r"(?<![A-Za-z])[A-Z]{3,5}(?![A-Za-z])", PurePath(document.file_name).stem)
    tickers = [word for word in tickers if word[0] == name[0].upper() and word.lower() not in KINDS | QUALIFIERS]
    first = re.split(r"[ .]", name)[0]
    starts = [name[: space.start()] for space in re.finditer(" ", name)][::-1]
    others = (word for word in (*starts, first, *tickers) if len(word) > 2 and fold(word) in fold(text))
    full = (each for each in (document.subject, name) if fold(each) in fold(text))
    # The first word of "General Tools" names it only where no other name goes on from it.
    if spellings := [*map(re.escape, full), *(rf"{re.escape(word)}(?-i:(?! [A-Z][a-z]))" for word in others)]:
        for match in re.finditer(rf"(?<!\w)({'|'.join(spellings)})(['’]s)?(?!\w)", text, re.IGNORECASE):
            is_whole = fold(match[1]) != fold(first) or fold(first) == fold(name)
            if not match[1].islower() or match[2] or (is_whole and (text.islower() or " " in match[1])):
                yield match.span()


def own_period(document: Document, asked: Period, text: str) -> Period | None:
    """What the document calls its period. A file's name may count by the calendar where the report does not."""
    filed = read_date(PurePath(document.file_name).stem.replace("_", " "))
    stated = read_date(document.period)
    is_calendar = _FISCAL.search(document.period) and not _FISCAL.search(text) and filed and filed.key == asked.key
    is_vaguer = not stated or (stated.precision != asked.precision and filed and filed.precision == asked.precision)
    return filed if is_calendar or is_vaguer else stated


def _described(search: SearchContext) -> list[Document]:
    tables = search.tables
    documents: list[Document] = tables.cache.get(
        "described documents", lambda: [d for d in tables.documents.all().values() if d.subject or d.period_end]
    )
    if not documents or search.scope.passages is None:
        return documents
    places = tables.passages.placements()
    in_scope = {places[id_].document_id for id_ in search.scope.passages if id_ in places}
    return [document for document in documents if document.id in in_scope]


def _of_period(documents: Sequence[Document], text: str, is_named: bool) -> list[Document]:
    """None unless every period in the text is some document's own: a report also speaks of earlier ones."""
    asked = find_dates(text)
    if not asked and (latest := LATEST.search(text)):
        return _latest([document for document in documents if document.subject], latest[1].lower())
    found = [[d for d in documents if _covers(d, period, text, is_named)] for period in asked]
    return list({d.id: d for each in found for d in each}.values()) if all(found) else []


def _latest(documents: Sequence[Document], kind: str) -> list[Document]:
    """Each subject's own."""
    dated = [document for document in documents if document.period_end]
    if kind.startswith(("year", "annual")):
        dated = [document for document in dated if is_annual(document)]
    elif kind.startswith("quarter"):
        dated = [document for document in dated if not is_annual(document)] or dated
    ends = {fold(short_name(d.subject)): d.period_end for d in sorted(dated, key=lambda d: str(d.period_end))}
    return [document for document in dated if document.period_end == ends[fold(short_name(document.subject))]]


def is_annual(document: Document) -> bool:
    stated = read_date(document.period)
    is_year = re.match(r"(?i)(?:fiscal |financial )?year|(?:twelve|12)[ -]months|5[23][ -]weeks", document.period)
    return bool(is_year or (stated and stated.precision in ("year", "years")))


def _covers(document: Document, asked: Period, text: str, is_named: bool) -> bool:
    if not (end := document.period_end):
        return False
    own = own_period(document, asked, text)
    if asked.precision in ("quarter", "half"):
        if own and own.precision == asked.precision:
            return own.key == asked.key
        return bool(document.subject) and not is_annual(document) and asked.last[:2] == (end.year, end.month)
    if asked.precision == "day":
        return bool(document.subject) and asked.last_date == end
    return is_named and asked.precision != "month" and is_annual(document) and asked.last[0] == end.year


def _mentioning(search: SearchContext, subjects: Sequence[str]) -> list[str]:
    documents, passages = search.tables.documents.all(), search.tables.passages
    if all(document.subject for document in documents.values()):
        return []
    found = (id_ for subject in subjects for id_ in passages.with_terms(terms(short_name(subject))))
    ids = dict.fromkeys(passages.placements()[id_].document_id for id_ in found if id_ in search.scope)
    return [id_ for id_ in ids if not documents[id_].subject]
