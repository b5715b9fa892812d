"""The cell of a table that a question asks for. Every telling word of the question must be among the cell's labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from retrieval.index.passages import keyword_search
from retrieval.question.figure_periods import Time, end_of, is_asked_time, read_time, time_of
from retrieval.question.figure_units import with_unit
from retrieval.question.focus import LATEST, find_focus, subject_places
from retrieval.question.question import Question
from retrieval.records.documents import BLOCK_SEPARATOR, Document, Passage
from retrieval.records.graph import Reading
from retrieval.records.tables import TableCell, row_text
from retrieval.text.dates import find_dates
from retrieval.text.keys import word_lists
from retrieval.text.language import word_groups
from retrieval.text.numbers import find_amounts
from retrieval.text.subjects import short_name
from retrieval.text.words import fold, terms

_PASSAGES = 150
_LONGEST_VALUE = 60
_ASKS_FOR_MORE = re.compile(r"\b(?:why|explain|describe|compare|affects?|how (?:did|does|do|has|have|is|are))\b", re.I)
_ASKS_FOR_A_LINE = re.compile(r"what (?:was|were) .+['’]s? ", re.IGNORECASE)
_ASIDE = re.compile(r"/?\([^()]*\)|[⁰¹²³⁴-⁹⁽⁾®™]+|, (?:net of|including|excluding|less|at|\$)(?![a-z])[^;]*")
_ASKS_FOR_A_SHARE = re.compile(r"%|percent|\b(?:rate|margin|growth|share of|change)\b", re.IGNORECASE)
_CHANGE = frozenset(terms("change variance growth increase decrease"))
# What a cell loses, from 1, for each doubt. Cells that are closer than `_TIE` cannot be told apart.
_LABEL_WORD, _HEADER_WORD, _GROUP_WORD, _BY_CONTEXT, _SMALL = 0.3, 0.2, 0.04, 0.08, 0.03
_LEAST_SCORE = 0.3
_TIE = 0.02


class _Asked(NamedTuple):
    text: str
    # Terms that the cell's labels must have; those and the optional ones; and all of them before synonyms.
    needed: frozenset[str]
    words: frozenset[str]
    literal: frozenset[str]
    verbs: frozenset[str]
    subjects: frozenset[str]
    time: Time


class _Candidate(NamedTuple):
    score: float
    cell: TableCell
    passage: Passage
    document: Document
    end: date

    @property
    def digits(self) -> str:
        return re.sub(r"[^\w.]", "", self.cell.value)


def find_figure(question: Question) -> Reading | None:
    """None also when several cells fit alike, as those of two companies do if it names neither."""
    search = question.search
    scope = search.scope.narrowed(search.tables.passages.with_tables())
    if not scope.passages or _ASKS_FOR_MORE.search(question.text):
        return None
    asked = _read_question(question)
    if not asked.needed or len(asked.time.periods) > 1 or len(asked.subjects) > 1:
        return None
    spellings = {term for word in asked.words for term in _spellings().get(word, (word,))} | asked.literal
    weights = search.tables.passages.idf({*spellings, *terms(question.text)})
    documents = search.tables.documents.all()
    found = keyword_search(search.within(scope), weights, _PASSAGES) if weights else {}
    passages = [p for p in search.tables.passages.get(found).values() if _is_about(asked, documents[p.document_id], p)]
    labels = {cell.label for passage in passages if passage.table for cell in passage.table.cells()}
    # The asker's own verb matters where a line has it: stock that was repurchased is not the stock.
    asked = asked._replace(needed=asked.needed | (asked.verbs & frozenset[str]().union(*map(_keys, labels))))
    candidates = [each for p in passages for each in _candidates(asked, p, documents[p.document_id])]
    best = _clear_best(question, asked, candidates)
    if best is None or not _has_value(best.cell) or _is_another_line(asked, best.cell, labels):
        return None
    return _reading(question, best)


def may_answer(question: Question, passage: Passage, sentence: str, words: str) -> bool:
    """Whether words that were read in prose can be the figure. A report has many that are nearly it."""
    document = question.search.tables.documents.all()[passage.document_id]
    if not find_amounts(words):
        if not (document.subject and _ASKS_FOR_A_LINE.match(question.text)):
            return True
        # A sentence that leads into a table only names its lines.
        return not sentence.endswith(":") and _read_question(question).needed <= _keys(sentence)
    if passage.table:
        return len(find_amounts(sentence)) == 1 and not document.subject
    if not document.subject:
        return True
    asked = _read_question(question)
    if not _is_about(asked, document, passage) or not asked.needed <= _keys(
        " ".join((*passage.headings[-1:], sentence))
    ):
        return False
    time = read_time(sentence)
    if not (asked.time.periods or LATEST.search(asked.text)):
        return True
    # Of "in 2023 and 2022 ... $5 million and $4 million, respectively", the reader takes either.
    is_first = len(time.periods) < 2 or sentence.find(words) <= next(
        (a.end for a in find_amounts(sentence) if a.is_money), 0
    )
    return is_first and is_asked_time(asked.text, time._replace(periods=time.periods[:1]), document)


@cache
def _listed(label: str) -> frozenset[str]:
    return frozenset(terms(" ".join(word_lists("figure_words")[label])))


@cache
def _synonyms() -> dict[tuple[str, ...], tuple[str, ...]]:
    groups = [
        [tuple(terms(name)) for name in names] for first, *names in word_groups("figure_words") if first == "same"
    ]
    return {name: group[0] for group in groups for name in group}


@cache
def _spellings() -> dict[str, set[str]]:
    spellings: dict[str, set[str]] = defaultdict(set)
    for name, first in _synonyms().items():
        for term in first:
            spellings[term].update(name)
    return spellings


@lru_cache(maxsize=20_000)
def _keys(text: str) -> frozenset[str]:
    """The terms of a label or a question, with each line of accounts under one name."""
    text = re.sub(r"\bper (diluted|basic) share", r"per share \1", text.lower().replace("%", " percent "))
    words = terms(re.sub(r"\bnon[- ]", "non", text))
    keys: set[str] = set()
    while words:
        length = next((n for n in range(min(6, len(words)), 0, -1) if tuple(words[:n]) in _synonyms()), 1)
        name, words = tuple(words[:length]), words[length:]
        keys.update(_synonyms().get(name, name))
    return frozenset(keys)


def _telling(text: str) -> frozenset[str]:
    """What a label says that a question for it would say too."""
    bare = _ASIDE.sub(" ", text)
    return (
        _keys(bare if tuple(terms(bare)) in _synonyms() else read_time(bare).rest)
        - _listed("optional")
        - _listed("neutral")
    )


def _read_question(question: Question) -> _Asked:
    text, documents = question.text, question.search.tables.documents.all()
    focus = find_focus(question.search, text)
    named = [documents[id_] for id_ in focus.document_ids] if focus and focus.subjects else []
    for start, end in {place for document in named for place in subject_places(document, question.text)}:
        text = text[:start] + "\0" * (end - start) + text[end:]
    # In "did Fjord sell", the verb is the asker's own word.
    verbs = _keys(" ".join(re.findall(r"\b(?:did|does|do) (?:\0+|it|the company|we) (\w+)", text)))
    telling_verbs = (
        verbs - _listed("optional") - _listed("asking") - _keys(" ".join(word_lists("figure_words")["doing"]))
    )
    verbs |= _keys(" ".join(re.findall(r"(?i)\bhow many \w+s (\w+) (?:at|in|for|on)\b", text)))
    rest = read_time(text.replace("\0", " ")).rest
    words = _keys(rest)
    subjects = frozenset(fold(short_name(subject)) for subject in focus.subjects) if focus else frozenset[str]()
    needed = words - _listed("optional") - _listed("asking") - verbs
    return _Asked(
        question.text,
        needed or words & _listed("optional"),
        words,
        frozenset(terms(rest)),
        telling_verbs,
        subjects,
        read_time(question.text),
    )


def _is_about(asked: _Asked, document: Document, passage: Passage) -> bool:
    if document.subject or not asked.subjects:
        return not asked.subjects or fold(short_name(document.subject)) in asked.subjects
    return all(subject in fold(passage.citation.text) for subject in asked.subjects)


def _candidates(asked: _Asked, passage: Passage, document: Document) -> Iterator[_Candidate]:
    if (table := passage.table) is None:
        return
    headings = [heading for heading in passage.headings if heading != f"({table.unit})"][-2:]
    context = _keys(" ; ".join((table.caption, *headings, *table.column_names[: table.label_columns])))
    context |= frozenset() if document.subject else _keys(document.title)
    # The corner may hold what the headers share: "Three months ended June 30," before "2031" and "2030".
    corner = table.column_names[0] if table.label_columns else ""
    for cell in table.cells():
        row = table.rows[cell.row].cells
        beside = [text for at, text in enumerate(row) if at != cell.column and at >= table.label_columns]
        beside = [text for text in beside if re.search(r"[^\W\d]{3}", text) and len(text) <= _LONGEST_VALUE]
        if len(cell.value) > _LONGEST_VALUE or not (score := _fit(asked, cell, context, beside)):
            continue
        header = " ".join((corner, *cell.headers) if cell.headers[-1:] and cell.headers[-1].isdigit() else cell.headers)
        time = time_of((header, *reversed(cell.group), cell.label, corner, cell.caption, *beside))
        if not is_asked_time(asked.text, time, document):
            continue
        if not _has_value(cell) and not (asked.time.periods or LATEST.search(asked.text)):
            continue
        # With no length asked for, a balance comes before a flow, and a quarter before the year so far.
        score -= _SMALL * (
            (time.months is None) if asked.time.months else (time.months or 0) / 3 if document.subject else 0
        )
        score -= _BY_CONTEXT * bool(not time.periods and document.period_end)
        yield _Candidate(score, cell, passage, document, end_of(time, document) or date.min)


def _fit(asked: _Asked, cell: TableCell, context: frozenset[str], beside: list[str]) -> float:
    """How well the cell's labels are the question's words; 0 if they lack one. `beside` are the row's other words."""
    headers, groups, bare = " ; ".join(cell.headers), " ; ".join(cell.group), _ASIDE.sub(" ", cell.label)
    in_row = _keys(" ; ".join(beside))
    own = in_row.union(*map(_keys, (cell.label, bare, headers, groups, _ASIDE.sub(" ", groups))))
    # A bare "Total" is known only by its table, which must then have the question's verb too.
    is_its_total = cell.is_total and asked.words - _listed("optional") - _listed("asking") <= context
    if not asked.needed <= own | context or (asked.needed.isdisjoint(own) and not is_its_total):
        return 0
    label, header = _telling(cell.label), _telling(" ".join(cell.headers))
    if cell.is_total and not label:
        label = _telling(cell.group[-1]) if cell.group else asked.needed - header
    # A record that is found by another of its values need not be called by its first.
    said, unsaid = label & asked.words, frozenset() if asked.needed & in_row else label - asked.words
    unsaid -= _keys(" ".join(asked.subjects))
    if unsaid and len(said) < max(2, len(unsaid)):
        return 0
    amounts = find_amounts(cell.value)
    is_amount = bool(amounts) or not _has_value(cell)
    if header.isdisjoint(asked.words):
        # Only in accounts does a row's label alone ask for a figure. Elsewhere "What is rent?" asks for a meaning.
        is_dated = find_dates(headers) or asked.time.periods or asked.subjects
        is_plain = is_dated or (not header and len(asked.words) > 1)
        if header & _CHANGE or not (is_amount and is_plain and (said or asked.needed <= _keys(cell.label))):
            return 0
    is_share = "%" in cell.value
    has_unit = cell.unit or not amounts or amounts[0].unit
    doubts = (
        _LABEL_WORD * len(unsaid)
        + _HEADER_WORD * len(header - asked.words)
        + _HEADER_WORD * (is_share and not _ASKS_FOR_A_SHARE.search(asked.text))
        + _GROUP_WORD * min(len(_telling(groups) - asked.words), 3)
        + _BY_CONTEXT * (len(asked.needed - own) + (not has_unit))
        + _SMALL * len((_keys(bare) ^ asked.words) & _listed("optional") - {"total"})
        + _SMALL * (not asked.literal.issuperset(terms(bare.lower().removeprefix("total"))))
    )
    return max(1 - doubts + _SMALL * cell.is_total, 0.01)


def _is_another_line(asked: _Asked, cell: TableCell, labels: set[str]) -> bool:
    """Where "Depreciation" is a line of its own, "Accumulated depreciation" does not stand in for a missing period."""
    label = _telling(cell.label)
    return asked.needed <= label and not label <= asked.words and asked.needed in map(_telling, labels)


def _has_value(cell: TableCell) -> bool:
    return any(map(str.isalnum, cell.value))


def _clear_best(question: Question, asked: _Asked, candidates: list[_Candidate]) -> _Candidate | None:
    """Of cells that fit about alike, the newest. Within a report, its statements come before their notes."""
    top = max((candidate.score for candidate in candidates), default=0)
    if top < _LEAST_SCORE:
        return None
    near = [candidate for candidate in candidates if candidate.score > top - _HEADER_WORD]
    if len(subjects := {fold(short_name(c.document.subject)): c.document.subject for c in near}) > 1 and all(subjects):
        names = " and ".join(sorted(subjects.values())[:3])
        question.search.notices.append(f"The documents have such a figure for {names}. Name the one that you mean.")
        return None
    if not asked.time.periods:
        newest = max(candidate.end for candidate in near if candidate.score > top - _BY_CONTEXT)
        near = [candidate for candidate in near if candidate.end == newest]
    top = max(candidate.score for candidate in near)
    tied = [candidate for candidate in near if candidate.score > top - _TIE]
    best = min(tied, key=lambda c: (c.document.period_end != c.end, c.passage.position, c.cell.row))
    rivals = (other for other in tied if other.digits != best.digits)
    if best.document.subject and any(abs(other.end - best.end).days > 31 for other in tied):
        question.search.notices.append("That period may be a fiscal or a calendar one. Ask with its last day.")
        return None
    is_unclear = any(
        not other.document.subject or (other.document.id, other.cell.page) == (best.document.id, best.cell.page)
        for other in rivals
    )
    # A note may repeat the figure in brackets, to subtract it. The statement that comes first has its own sign.
    same = (other for other in near if (other.document.id, other.digits) == (best.document.id, best.digits))
    first = min(same, key=lambda other: other.passage.position)
    if is_unclear:
        return None
    return first if "(" in best.cell.value and "(" not in first.cell.value else _whole_of(best, near)


def _whole_of(part: _Candidate, others: list[_Candidate]) -> _Candidate:
    """A note lists what one cost adds to each line of a statement, under those lines' names but without their group."""

    def line(candidate: _Candidate) -> object:
        return candidate.document.id, _keys(candidate.cell.label), candidate.cell.headers

    def size(candidate: _Candidate) -> float:
        return sum(abs(float(amount.value)) for amount in find_amounts(candidate.cell.value))

    wholes = [
        other
        for other in others
        if part.document.subject and other.cell.group and not part.cell.group
        if line(other) == line(part) and other.passage.position < part.passage.position and size(other) > size(part)
        if other.score > part.score - _BY_CONTEXT - _TIE
    ]
    return min(wholes, key=lambda other: other.passage.position, default=part)


def _reading(question: Question, best: _Candidate) -> Reading:
    cell, passage, table = best.cell, best.passage, best.passage.table
    assert table is not None
    text, starts = row_text(table.column_names, table.rows[cell.row])
    # A spreadsheet's passage has its headers in lower case.
    sentence = next((each for each in passage.content.split(BLOCK_SEPARATOR) if each.lower() == text.lower()), text)
    around = question.search.tables.passages.around(passage, 4)
    parts = [other.table for other in (passage, *around) if other.table and other.table.columns == table.columns]
    return Reading(
        question=question.text,
        answer=with_unit(cell, parts),
        sentence=sentence,
        start=starts[cell.column],
        end=starts[cell.column] + len(cell.value),
        citation=passage.citation,
        cell=cell,
    )
