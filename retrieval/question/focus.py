"""Which documents a question means: "the Wausau accident", "Fjord in Q2 2023", "the company that sold the pier"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import PurePath
from typing import NamedTuple

from retrieval.index import clues
from retrieval.index.clues import Cut, Description, Word
from retrieval.index.context import SearchContext
from retrieval.index.passages import Query, hybrid_search
from retrieval.index.scope import documents_in, within_documents
from retrieval.index.series import known_documents, most_about, needs_saying, saying
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.parser import Parser, load_parser
from retrieval.question import wording
from retrieval.question.question import Question, understand
from retrieval.records.documents import Document
from retrieval.records.focus import Focus
from retrieval.records.search import SearchOptions
from retrieval.text.forms import subject_of
from retrieval.text.keys import entity_key
from retrieval.text.periods import beyond_the_latest, of_period
from retrieval.text.subjects import ITS_SUBJECT, short_name
from retrieval.text.words import fold, terms

_MOST_WORDS = 60
_MOST_CHOICES = 12
# For a description in the asker's own words: the passages tried, and in logits what fits and what fits as well.
_PASSAGES_TRIED = 8
_FITS, _AS_WELL = 0.0, 2.5
_BYTES = 2_000


class Meant(NamedTuple):
    documents: Sequence[Document]
    # The question without the words that picked them.
    asked: str
    focus: Focus
    # Where the question has those words.
    places: Sequence[tuple[int, int]]
    # What it calls them: "Wausau", or "the trial that used a headset".
    called: str


def focused(search: SearchContext, question: Question) -> tuple[SearchContext, Question, Focus | None]:
    """The search and the question, kept to the documents meant. While others are in view, its words still tell."""
    if (found := meant(search, question.text)) is None:
        return search, question, None
    if notice := beyond_the_latest(found.documents, question.text):
        search.note(notice)
    within = search.within(within_documents(search.tables, search.scope, found.focus.document_ids))
    is_alone = len(found.focus.document_ids) == len(found.documents)
    asked = found.asked if is_alone else question.text
    return within, understand(within, question.text, asked=asked, expansions=question.expansions), found.focus


def find_focus(search: SearchContext, text: str) -> Focus | None:
    return found.focus if (found := meant(search, text)) else None


def meant(search: SearchContext, text: str) -> Meant | None:
    key = ("meant", text, search.scope)
    if (held := search.tables.cache.held(key)) is None:
        search.tables.cache.put(key, held := [_Picking(search, text).result()], lambda _: _BYTES)
    found: Meant | None = held[0]
    return found


class _Where(IntEnum):
    """Where a document has the words. The better place wins: a town that is one report's site is another's stop."""

    NAME = 0
    VALUE = 1
    TEXT = 2


@dataclass
class _Clue:
    run: Sequence[Word]
    where: _Where
    ids: set[str]
    # It says which document, as in "the X report", and does not merely occur.
    describes: bool
    is_sure: bool
    # Documents that do not go by these words, and yet may say something of what they name.
    others: set[str] = field(default_factory=set)
    # Not a part of a longer name, as "Fjord" is in "Fjord Cargo".
    is_whole: bool = True

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """Lower for a clue that is more surely meant to pick."""
        is_pointed = self.where is _Where.NAME or (self.describes and self.run[-1].case == "capital")
        return not is_pointed, not self.is_sure, self.where


class _Picking:
    def __init__(self, search: SearchContext, text: str) -> None:
        self._search, self._text, self._known = search, text, known_documents(search.tables)
        self._documents = documents_in(search.tables, search.scope)
        self._able = self._documents.keys() & self._known.series.keys()
        if len(self._documents) == 1:
            self._able = {id_ for id_ in self._able if not self._known.series[id_].is_prose}
        self._kinds = {kind for series in self._known.series_of(self._able) for kind in series.kinds}
        self._words = clues.words_of(text)[:_MOST_WORDS] if self._able else []

    def result(self) -> Meant | None:
        text, documents = self._text, self._documents
        described = list(clues.descriptions(text, self._parser, self._kinds)) if self._words else []
        found = [clue for run in clues.runs_of(text, self._words, self._kinds) for clue in self._clues(run, described)]
        ids, used, is_several = self._narrowed(found)
        if is_several and wording.linking_words(text):
            return None
        spent = [each for each in described if any(each.holds(clue.run[0]) for clue in used)]
        words = [(clue.run[0].start, clue.run[-1].end) for clue in used]
        if not is_several and not _is_one([documents[id_] for id_ in ids]):
            for each in described:
                if each not in spent and (fitting := self._fitting(each, ids)):
                    ids, spent = fitting, [*spent, each]
                    words.append((each.end - len(each.said), each.end))
                    break
        named = [document for id_, document in documents.items() if id_ in ids]
        dated = of_period(named or list(documents.values()), text, is_named=bool(named))
        # A period that only one of the subjects named has a report for must not drop the other.
        dated = dated if not named or _subjects(dated) == _subjects(named) else []
        if not (chosen := dated or named):
            return None
        others = [] if dated else sorted(set().union(*(clue.others for clue in used), self._linked(chosen)) - ids)
        subjects = {fold(short_name(subject_of(d))): subject_of(d) for d in named if subject_of(d)}
        is_choice = not is_several and not subjects and 1 < len(chosen) <= _MOST_CHOICES
        focus = Focus(
            words=tuple(re.sub("['’]s?$", "", text[start:end]) for start, end in sorted(words)),
            subjects=tuple(subjects.values()),
            periods=tuple(dict.fromkeys(d.period or str(d.period_end) for d in dated)),
            document=chosen[0].label if len(named) == 1 and not subjects else "",
            document_ids=(*(document.id for document in chosen), *others),
            choices={document.id: document.label for document in chosen} if is_choice else {},
        )
        asked = clues.without(text, self._cuts(used, spent, named[0])) if _is_one(named) else text
        called = text[text.lower().rfind("the ", 0, spent[0].start) : spent[0].end] if spent else " ".join(focus.words)
        return Meant(chosen, asked, focus, sorted(words), called)

    def _parser(self) -> Parser:
        return load_parser(self._search.resources.settings.parser_model)

    def _clues(self, run: list[Word], described: Sequence[Description]) -> Iterator[_Clue]:
        """The whole run if any document goes by it, else its parts that some do, else wherever it stands."""
        nouns = clues.noun_of(self._text, self._words, run)
        nouns += [each.noun for each in described if each.holds(run[0])]
        kind = {id_ for id_ in self._able if not self._known.series[id_].kinds.isdisjoint(nouns)}
        # Prose is picked only as a document: a chapter that names a firm does not hold all that is said of it.
        able = kind | {id_ for id_ in self._able if not self._known.series[id_].is_prose}
        is_name, found = run[-1].case == "capital", False
        for part, ids in self._named_parts(run, able):
            is_whole = len(part) == len(run) or not is_name
            rest = [term for word in run if word not in part and word.text.istitle() for term in word.terms]
            if is_whole or (ids := self._having(rest, _Where.TEXT, ids)):
                describes = not ids.isdisjoint(kind) and (is_name or part[-1] == run[-1])
                clue = self._clue(part, _Where.NAME, ids, kind if describes else set(), is_whole)
                found = found or (clue is not None and is_whole and (is_name or describes))
                yield from filter(None, [clue])
        # A text's title may say nothing. It goes by what it is about, which is named just before the noun.
        written = {id_ for id_ in kind if self._known.series[id_].is_written}
        for part in (run[at:] for at in range(len(run))) if written and not found else ():
            ids = most_about(self._search.tables, [term for word in part for term in word.terms], written)
            if ids and (clue := self._clue(part, _Where.NAME, ids, kind, True)):
                yield clue
                return
        is_modifier = bool(kind) and self._is_modifier(run)
        for where in (_Where.VALUE, _Where.TEXT) if not found and (is_name or is_modifier) else ():
            if ids := self._having([term for word in run for term in word.terms], where, kind or able):
                if clue := self._clue(run, where, ids, kind, True):
                    yield clue
                return

    def _named_parts(self, run: list[Word], able: set[str]) -> Iterator[tuple[list[Word], set[str]]]:
        start = 0
        while start < len(run):
            ids, end = self._having(run[start].terms, _Where.NAME, able), start + 1
            ids = {id_ for id_ in ids if _can_open(run[start], self._documents[id_])}
            while ids and end < len(run) and (fewer := self._having(run[end].terms, _Where.NAME, ids)):
                ids, end = fewer, end + 1
            if ids:
                yield run[start:end], ids
            start = end

    def _having(self, wanted: Sequence[str], where: _Where, among: set[str]) -> set[str]:
        for term in wanted:
            if where is _Where.TEXT:
                among = among & saying(self._search.tables, term) if among else among
            else:
                among = among & (self._known.named if where is _Where.NAME else self._known.valued).get(term, set())
        return among

    def _clue(self, run: Sequence[Word], where: _Where, ids: set[str], kind: set[str], is_whole: bool) -> _Clue | None:
        """`kind` is the documents of the kind that these words describe, if they do."""
        ids, describes = ids & kind or ids, bool(kind)
        wanted, documents, series = [term for word in run for term in word.terms], self._documents, self._known.series
        is_name = run[-1].case == "capital" or run[-1].owns
        is_subject = all(subject_of(documents[id_]) for id_ in ids) and where is _Where.NAME
        is_sure = is_name or (
            is_subject and any(terms(short_name(subject_of(documents[id_]))) == wanted for id_ in ids)
        )
        mentioning = self._having(wanted, _Where.TEXT, set(documents))
        peers = {id_ for each in self._known.series_of(ids) for id_ in each.ids} & documents.keys()
        if describes and all(series[id_].is_written for id_ in ids):
            peers |= {id_ for id_ in kind if series[id_].is_written}
            # Many a text mentions in passing what one is about.
            mentioning = ids | (mentioning - peers) if where is _Where.NAME else mentioning
        # What most documents of a kind say is a part of their form, unless it is their subject.
        if not (is_subject and is_sure) and len(mentioning & peers) > max(1, len(peers) / 2):
            return None
        others = {id_ for id_ in mentioning - ids if not (is_sure and subject_of(documents[id_]))}
        if describes and not any(series[id_].is_prose for id_ in ids):
            others -= peers
        is_own = not others and len(ids) == 1 and (where is _Where.VALUE or _is_code(run))
        if describes or ((where is _Where.NAME or is_own) and not all(word.text.isdigit() for word in run)):
            return _Clue(run, where, ids, describes, is_sure or describes, others, is_whole)
        return None

    def _is_modifier(self, run: Sequence[Word]) -> bool:
        after = next((word for word in self._words if word.start == run[-1].end + 1), None)
        is_definite = self._text[: run[0].start].lower().endswith("the ")
        return is_definite and after is not None and not self._kinds.isdisjoint(after.terms[-1:])

    def _narrowed(self, found: Sequence[_Clue]) -> tuple[set[str], list[_Clue], bool]:
        """The surest clue first. Two sure names that no document has together mean a document each."""
        ids, used, is_several = set[str](), list[_Clue](), False
        for clue in sorted(found, key=lambda clue: clue.rank):
            is_firm = clue.rank[:2] == (False, False)
            if not ids or (ids & clue.ids and (is_firm or not ids <= clue.ids)):
                ids = ids if is_several else ids & clue.ids or set(clue.ids)
            elif is_firm and clue.is_whole:
                ids, is_several = ids | clue.ids, True
            else:
                continue
            used.append(clue)
        shared = set.intersection(*(clue.others | clue.ids for clue in used)) if used else set()
        return ids, used if is_several else [replace(clue, others=shared) for clue in used], is_several

    def _fitting(self, described: Description, among: set[str]) -> set[str]:
        """The documents with a passage that the cross-encoder takes to say this."""
        search, series = self._search, self._known.series
        # A clause alone may describe a form or a report. Prose must be called by its kind.
        among = {
            id_
            for id_ in among or self._able
            if described.noun in series[id_].kinds or (described.is_clause and not series[id_].is_prose)
        }
        if len(among) < 2 or search.is_empty:
            return set()
        wanted = terms(described.said)
        rare = [term for term in wanted if len(among & saying(search.tables, term)) <= max(1, len(among) / 2)]
        if not rare:
            return set()
        within = search.within(within_documents(search.tables, search.scope, among))
        best = hybrid_search(within, Query(described.said), _PASSAGES_TRIED, SearchOptions())[:_PASSAGES_TRIED]
        passages = list(search.tables.passages.get(scored.id for scored in best).values())
        model = load_cross_encoder(search.resources.settings.reranker_model)
        logits = model.score(described.said, [passage.content for passage in passages])
        least = max(_FITS, float(logits.max(initial=_FITS)) - _AS_WELL)
        ids = {passage.document_id for passage, logit in zip(passages, logits, strict=True) if logit >= least}
        worded = {passage.document_id for passage in passages if set(wanted) <= set(terms(passage.content))}
        return {id_ for id_ in ids if any(id_ in saying(search.tables, term) for term in rare)} or worded

    def _linked(self, chosen: Sequence[Document]) -> set[str]:
        """Forms of another kind that a field points to, as an invoice's does to its supplier's record."""
        if len(chosen) != 1:
            return set()
        series = self._known.series
        ids = {id_ for each in chosen[0].fields for id_ in self._known.about.get(entity_key(each.value), ())}
        return {id_ for id_ in ids & self._able if series[id_] is not series.get(chosen[0].id)}

    def _cuts(self, used: Sequence[_Clue], spent: Sequence[Description], document: Document) -> list[Cut]:
        series, cuts = self._known.series[document.id], []
        kept = []
        for clue in used:
            is_subject = bool(subject_of(document)) and clue.where is _Where.NAME
            if not is_subject and not self._is_a_label(clue, document):
                kept.append(clue.run[0])
            # "How old is Ann?" is not "How old is it?" on a form that only names her as the doctor.
            elif clue.is_whole and (
                clue.where is _Where.NAME or (series.labels and (clue.describes or _is_code(clue.run)))
            ):
                pronoun = ITS_SUBJECT if is_subject else "it"
                cuts.append(clues.cut_for(self._text, self._words, clue.run, pronoun, series.kinds))
        spent = [each for each in spent if not any(map(each.holds, kept))]
        return cuts + [Cut(each.start, each.end) for each in spent if series.labels or each.noun in series.kinds]

    def _is_a_label(self, clue: _Clue, document: Document) -> bool:
        """Words that only say which document is meant. Without any others, the question would be another."""
        wanted = [term for word in clue.run for term in word.terms]
        is_a_form_s_name = clue.run[-1].case == "capital" and not self._known.series[document.id].is_written
        return (clue.describes or is_a_form_s_name) and not needs_saying(self._search.tables, wanted, document.id)


def _is_one(documents: Sequence[Document]) -> bool:
    """One document, or the reports on one subject."""
    return len({fold(short_name(subject_of(document))) or document.id for document in documents}) == 1


def _subjects(documents: Sequence[Document]) -> set[str]:
    return {fold(short_name(subject_of(document))) for document in documents}


def _is_code(run: Sequence[Word]) -> bool:
    return any(map(str.isdigit, run[-1].text))


def _can_open(word: Word, document: Document) -> bool:
    """A subject goes by the start of its name or by its file's: "International" is not "Fjord International"."""
    firsts = (*terms(short_name(subject_of(document)))[:1], *terms(PurePath(document.file_name).stem))
    return not subject_of(document) or word.terms[0] in firsts
