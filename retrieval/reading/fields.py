"""Answering from a field: "How old was the pilot?" is the line "Age: 61" under "Pilot Information"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrieval.index.clues import Cut, without, words_of
from retrieval.index.context import SearchContext
from retrieval.index.fields import Column, columns, placed_fields
from retrieval.index.names import entities_by_key
from retrieval.index.scope import documents_in, passages_of
from retrieval.index.series import FEWEST_CASES, known_documents, saying
from retrieval.index.verdicts import correction
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.embedder import Vectors
from retrieval.providers.reader import load_reader
from retrieval.question.focus import meant
from retrieval.question.question import Question
from retrieval.question.wording import answer_kind, asks_yes_or_no
from retrieval.reading.decision import LIKELY, Signs, sureness
from retrieval.reading.outcome import Outcome
from retrieval.records.documents import Document, DocumentField, Passage
from retrieval.records.graph import Reading
from retrieval.text.forms import is_form
from retrieval.text.keys import entity_key, without_qualifier
from retrieval.text.values import BRACKETED, Kind, label_key, parts_of, typed
from retrieval.text.words import terms

# From this chance a field is plainly the one, and below the other none is worth the reader's time.
PLAIN, _HOPELESS = 0.9, 0.01
_LITERAL = 0.99
_SCORED, _READ = 32, 12
_MOST_WORDS = 20
_LONGEST_SHOWN = 160
_FIELDS_A_PASSAGE = 2
# What a question word asks for, in words that an embedder can hold against a label.
_ASKED_FOR = {"place": "location", "person": "name of the person", "date": "date", "amount": "amount"}
_KINDS: dict[str | None, tuple[Kind, ...]] = {
    "place": ("name",),
    "person": ("name",),
    "date": ("date",),
    "amount": ("amount",),
}
_TYPES = {"place": ("place",), "person": ("person", "organisation")}


class Line(NamedTuple):
    field: DocumentField
    passage: Passage
    # The value; or for an empty field what another document has there, so that it is chosen as readily.
    shown: str

    @property
    def section(self) -> str:
        return self.passage.headings[-1] if self.passage.headings else ""

    @property
    def text(self) -> str:
        return f"{self.field.label}: {self.shown[:_LONGEST_SHOWN]}"


class Choice(NamedTuple):
    line: Line
    signs: Signs
    chance: float


def read_field(search: SearchContext, question: Question) -> Outcome | None:
    """None if no field of the one document meant is what is asked. An empty field gives an outcome with no answer."""
    found = meant(search, question.text)
    documents = found.documents if found else list(documents_in(search.tables, search.scope).values())
    text = found.asked if found else question.in_documents_words
    if not documents or not all(each.fields for each in documents) or len(text.split()) > _MOST_WORDS:
        return None
    if len(documents) > 1:
        return _each_its_own(search, documents, question.text, found.places if found else ())
    (document,) = documents
    lines = lines_of(search, document)
    choice = choose(search, document, text, lines)
    if choice is None or not _has_its_names(search, document, text, choice.line):
        return None
    if _is_among_prose(search, document) and set(terms(text)).isdisjoint(terms(choice.line.field.label)):
        return None
    if choice.chance < PLAIN and _names_a_section_of_prose(search, document, text, lines):
        return None
    field = choice.line.field
    if judged := correction(search, field.label, document.id):
        return Outcome(judged.answer, [[judged.reading]] if judged.reading else [])
    kind = typed(field.value).kind
    answer = "" if kind == "empty" else kind.capitalize() if asks_yes_or_no(text) else part_asked(text, choice.line)
    reading = field_reading(question.text, field, choice.line.passage, answer, choice.chance)
    return Outcome(answer, [[reading]]) if answer else Outcome(closest=[reading])


def _each_its_own(
    search: SearchContext, documents: Sequence[Document], text: str, places: Sequence[tuple[int, int]]
) -> Outcome | None:
    """A field of "the report", where many fit, has no one answer. Any report's would pass for the right one."""
    series = known_documents(search.tables).series_of(each.id for each in documents)
    is_free = all(word.case != "capital" or any(a <= word.start < b for a, b in places) for word in words_of(text))
    if len(series) != 1 or not series[0].labels or not is_free or (len(documents) < FEWEST_CASES and not places):
        return None
    fullest = max(documents, key=lambda document: len(document.fields))
    asked = without(text, [Cut(*place) for place in places])
    others = (term for word in words_of(asked) if word.case == "small" for term in word.terms)
    is_specific = any(0 < 2 * len(saying(search.tables, term)) <= len(series[0].ids) for term in others)
    if is_specific:
        return None
    if choice := choose(search, fullest, asked, lines_of(search, fullest)):
        column = columns(search.tables)[label_key(choice.line.field.label)]
        if len({entry.field.value for each in documents for entry in column.filled(each.id)}) < 2:
            return None
    elif not any(text[:start].lower().endswith("the ") for start, _ in places):
        return None
    search.note(f"{len(documents):,} documents fit the question equally. Name one, or ask about them all.")
    return Outcome()


def field_reading(question: str, field: DocumentField, passage: Passage, answer: str, chance: float) -> Reading:
    line = field.text if field.text in passage.content else f"{field.label}:"
    at = line.find(answer, len(field.label)) if answer else -1
    start, end = (at, at + len(answer)) if at >= 0 else (min(len(field.label) + 2, len(line)), len(line))
    return Reading(
        question=question,
        answer=answer,
        sentence=line,
        start=start,
        end=end,
        citation=passage.citation,
        field=field.label,
        sureness=chance,
    )


def lines_of(search: SearchContext, document: Document) -> list[Line]:
    held = columns(search.tables)
    return [
        Line(
            field,
            passage,
            field.value if typed(field.value).kind != "empty" else _example(held[label_key(field.label)]),
        )
        for field, passage in placed_fields(search.tables, document)
        if passage.id in search.scope
    ]


def _example(column: Column) -> str:
    entries = (entry for each in column.entries.values() for entry in each if entry.value.kind == column.kind)
    return next(entries).field.value if column.kind != "empty" else "blank"


def choose(search: SearchContext, document: Document, text: str, lines: Sequence[Line]) -> Choice | None:
    """The likeliest field, if it is likely. Only a form's close calls go to the reader: prose may say it better."""
    if (literal := _literally(document, text, lines)) or asks_yes_or_no(text):
        return literal
    ranked = rank_fields(search, document, text, lines)
    if answer_kind(text) in _TYPES:
        # No code or number says where or who, however the reader leans.
        ranked = [each for each in ranked if typed(each.line.shown).kind == "name"]
    if not ranked or ranked[0].chance < _HOPELESS:
        return None
    rivals = (each for each in ranked if each.line.shown != ranked[0].line.shown and each.chance >= LIKELY)
    if ranked[0].chance < PLAIN or any(rivals):
        ranked = with_reader(search, text, ranked, lines) if is_form(document, document.passages) else []
    return _plainest(text, ranked) if ranked and ranked[0].chance >= LIKELY else None


def _plainest(text: str, ranked: Sequence[Choice]) -> Choice:
    """The best; but "Injuries" for "Crew Injuries", where the question has the one word and not the other."""
    best, asked = ranked[0], set(terms(text))
    named = asked.intersection(terms(best.line.field.label))
    if named and named < set(terms(best.line.field.label)) and (asked - named).isdisjoint(terms(best.line.section)):
        kind = typed(best.line.shown).kind
        plain = (c for c in ranked if set(terms(c.line.field.label)) == named and typed(c.line.shown).kind == kind)
        is_all_said = len(asked - named) <= 1
        return next(plain, best)._replace(chance=best.chance) if is_all_said else best
    return best


def rank_fields(search: SearchContext, document: Document, text: str, lines: Sequence[Line]) -> list[Choice]:
    """The likeliest first, by meaning, wording and the kind of value."""
    kind, own = answer_kind(text), set(terms(document.title))
    if not (lines := [line for line in lines if kind not in _KINDS or typed(line.shown).kind != "text"]):
        return []
    telling = [word for word in words_of(text) if word.case != "function" and not own.issuperset(word.terms)]
    wanted = {term for word in telling for term in word.terms}
    gist = " ".join((_ASKED_FOR.get(kind or "", ""), *(word.text for word in telling))).strip() or text
    asked = search.embed([text, gist, _ASKED_FOR.get(kind or "", gist)])
    likeness = label_vectors(search, [line.field.label for line in lines]) @ asked.T
    said = [len(wanted.intersection(terms(f"{each.section} {each.text}"))) / max(len(wanted), 1) for each in lines]
    rows = np.argsort(-(likeness.sum(axis=1) + said), kind="stable")[:_SCORED].tolist()
    model = load_cross_encoder(search.resources.settings.reranker_model)
    logits = model.score(text, [f"{lines[row].section}. {lines[row].text}".lstrip(". ") for row in rows]) / 10
    choices = []
    for row, logit in zip(rows, logits.tolist(), strict=True):
        line, label = lines[row], set(terms(BRACKETED.sub("", lines[row].field.label)))
        signs = {
            "cross-encoder": logit,
            "behind in cross-encoder": logit - float(logits.max()),
            "meaning": float(likeness[row, 0]),
            "gist": float(likeness[row, 1]),
            "behind in gist": float(likeness[row, 1] - likeness[rows, 1].max()),
            "label's kind": float(likeness[row, 2]),
            "label in question": len(label.intersection(terms(text))) / max(len(label), 1),
            "question in line": said[row],
            "early": 1 / (1 + row / 3),
            **_fit_of_value(search, kind, line.shown),
        }
        choices.append(Choice(line, signs, sureness("field", signs)))
    return sorted(choices, key=lambda choice: -choice.chance)


def with_reader(search: SearchContext, text: str, ranked: Sequence[Choice], lines: Sequence[Line]) -> list[Choice]:
    """The reader sees the likeliest lines as the form has them, and its words point to one."""
    best = ranked[:_READ]
    evidence, section = [], ""
    for line in (line for line in lines if any(line is choice.line for choice in best)):
        evidence.append(f"{line.section}. {line.text}." if line.section not in ("", section) else f"{line.text}.")
        section = line.section
    is_asked = text.endswith("?") or words_of(text)[0].case == "function"
    reader = load_reader(search.resources.settings.reader_model, search.progress)
    replies = reader.read(text if is_asked else f"What is the {text}?", evidence, False)
    choices = []
    for choice in best:
        signs = {
            **choice.signs,
            "read": sum(reply.chance for reply in replies.given if _stands_in(reply.words, choice.line)),
            "read first": float(any(_stands_in(reply.words, choice.line) for reply in replies.given[:1])),
            "ranked first": float(choice is best[0]),
            "declined": replies.declined,
            "behind": choice.chance - best[0].chance,
        }
        choices.append(Choice(choice.line, signs, sureness("field_read", signs)))
    return sorted(choices, key=lambda choice: -choice.chance)


def _stands_in(words: str, line: Line) -> bool:
    said, value = set(terms(words)), set(terms(line.shown))
    return bool(said & value) and 3 * len(said & {*value, *terms(line.field.label)}) >= 2 * len(said)


def label_vectors(search: SearchContext, labels: Sequence[str]) -> Vectors:
    def embed(new: list[str]) -> dict[str, Vectors]:
        return dict(zip(new, search.embed([label.lower() for label in new]), strict=True))

    known = search.tables.cache.by_id("label vectors", labels, embed)
    return np.array([known[label] for label in labels])


def _fit_of_value(search: SearchContext, kind: str | None, value: str) -> dict[str, float]:
    own, key = typed(value).kind, entity_key(value)
    is_year = kind == "date" and len(value) == 4 and value.isdigit()
    fits = own in _KINDS[kind] or is_year if kind in _KINDS else None
    entity = entities_by_key(search.tables, {key}).get(key) if kind in _TYPES else None
    type_ = search.tables.entities.stats()[entity].type if entity else ""
    is_typed = any(type_ in types for types in _TYPES.values())
    return {
        "kind fits": float(fits is True),
        "kind misfits": float(fits is False or own in ("yes", "no")),
        "type fits": (1.0 if type_ in _TYPES.get(kind or "", ()) else -1.0) * is_typed,
    }


def _literally(document: Document, text: str, lines: Sequence[Line]) -> Choice | None:
    """The field whose label is all that the question says, if it holds one value of the kind asked for."""
    asked = {
        term for word in words_of(text) if word.case != "function" or word.text[0].isdigit() for term in word.terms
    }
    kinds = ("yes", "no") if asks_yes_or_no(text) else _KINDS.get(answer_kind(text))
    found = [
        line
        for line in lines
        if (label := set(terms(without_qualifier(line.field.label)))) and label <= asked
        if asked <= {*label, *terms(f"{line.section} {document.title}")}
        if not kinds or typed(line.shown).kind in kinds
    ]
    # "The study" may be the document and no label.
    found = [line for line in found if not set(terms(line.field.label)) <= set(terms(document.title))]
    return Choice(found[0], {}, _LITERAL) if len({line.field.value for line in found}) == 1 else None


def _has_its_names(search: SearchContext, document: Document, text: str, line: Line) -> bool:
    """A name or a year that is still in the question must be the document's own, or stand near the field."""
    named, near = known_documents(search.tables).named, set(terms(f"{line.passage.source} {line.passage.content}"))
    words = (word for word in words_of(text) if word.case == "capital" or word.text.isdigit())
    return all(term in near or document.id in named.get(term, ()) for word in words for term in word.terms)


def _is_among_prose(search: SearchContext, document: Document) -> bool:
    """The best of a few fields on a cover wins for want of rivals. Unless its label is named, the prose is read too."""
    is_alone = not known_documents(search.tables).are_cases([document.id])
    return is_alone and len(document.fields) < _FIELDS_A_PASSAGE * document.passages


def _names_a_section_of_prose(search: SearchContext, document: Document, text: str, lines: Sequence[Line]) -> bool:
    """Whether a heading with no field under it has all the question's words. Its prose is then what is asked for."""
    places, listed = search.tables.passages.placements(), {line.section for line in lines}
    headings = {heading for id_ in passages_of(search.tables, document.id) for heading in places[id_].headings[-1:]}
    wanted = {term for word in words_of(text) if word.case != "function" for term in word.terms}
    wanted -= set(terms(document.title))
    return bool(wanted) and any(wanted <= set(terms(heading)) for heading in headings - listed)


def part_asked(text: str, line: Line) -> str:
    """Of "9 days (by sea), 2 days (by air)", the amount that the question's words point to."""
    parts = parts_of(value := line.field.value)
    amounts = [part for part in parts if typed(part).kind == "amount"]
    if answer_kind(text) != "amount" or len(parts) < 2 or not amounts:
        return value
    wanted = set(terms(text)) - set(terms(f"{line.section} {line.field.label}"))
    wanted -= set.intersection(*(set(terms(part)) for part in amounts))
    best = max(amounts, key=lambda part: len(wanted.intersection(terms(part))))
    if len(amounts) == 1 or wanted.intersection(terms(best)):
        return without_qualifier(best)
    return best if "(" in best else value
