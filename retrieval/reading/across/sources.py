"""Where each document's value comes from: the field that a question's words mean, or else a reading."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from retrieval.index.clues import Word
from retrieval.index.context import SearchContext
from retrieval.index.fields import Column, columns, distinct_columns
from retrieval.index.series import known_documents
from retrieval.reading.across.grammar import Sentence, amount_question
from retrieval.reading.fields import choose, lines_of
from retrieval.records.documents import Document
from retrieval.text.keys import singular, without_qualifier
from retrieval.text.values import Kind, label_key
from retrieval.text.words import terms

_YEARS = range(1500, 2200)


@dataclass(frozen=True)
class Source:
    """Where each document's value comes from: fields, or else reading it for the answer to `question`."""

    question: str
    columns: Sequence[Column] = ()

    @property
    def name(self) -> str:
        return self.columns[0].label if self.columns else f"“{self.question}”"


class Fields:
    """Matches a question's words to the fields of some documents."""

    def __init__(
        self, search: SearchContext, sentence: Sentence, documents: Sequence[Document], owners: Sequence[Word]
    ):
        """`owners` are the words for what each document has one of, such as "pilots"."""
        self.search, self.sentence, self._documents, self.owners = search, sentence, documents, owners
        self.ids = {document.id for document in documents}

    @cached_property
    def columns(self) -> list[Column]:
        shared = (each for each in distinct_columns(self.search.tables) if len(self.ids & each.entries.keys()) > 1)
        return [column for column in shared if column.kind != "empty"]

    @property
    def owner(self) -> str:
        return singular(self.owners[-1].text.lower()) if self.owners else ""

    def source(self, question: str, fits: Callable[[Column], bool] = lambda column: True) -> Source:
        """The field that answers the question, as it would for one document. Each layout of form has its own."""
        search, held, chosen = self.search, columns(self.search.tables), list[Column]()
        able = {id(column) for column in self.columns if fits(column)}
        for document in self._typical:
            if not any(document.id in column.entries for column in chosen):
                lines = [line for line in lines_of(search, document) if id(held[label_key(line.field.label)]) in able]
                if choice := choose(search, document, question, lines):
                    chosen.append(held[label_key(choice.line.field.label)])
        return Source(question, chosen)

    def named(self, words: Sequence[Word], kinds: Sequence[Kind] = ()) -> Source | None:
        """The field whose label these very words are."""
        key = label_key(" ".join(word.text for word in words))
        alike = [each for each in self.columns if label_key(without_qualifier(each.label)) == key]
        alike = [column for column in alike if not kinds or column.kind in kinds]
        return Source(alike[0].label, alike[:1]) if words and alike else None

    def headed(self, word: Word) -> Source | None:
        """The one field of names whose label has this word: "Principal Investigator" for "investigators"."""
        alike = [each for each in self.columns if word.terms[-1] in terms(each.label) and each.kind != "text"]
        return Source(alike[0].label, alike) if [each.kind for each in alike] == ["name"] else None

    def amounts(self, degree: Word | None, measured: Sequence[Word], unit: str = "") -> Source:
        def fits(column: Column) -> bool:
            units = (entry.value.unit for each in column.entries.values() for entry in each)
            return column.kind == "amount" and (not unit or any(each in ("", unit) for each in units))

        question = amount_question(self.sentence, degree, measured, self.owner)
        return self.named(measured, ("amount",)) or self.source(question, fits)

    def dates(self, words: Sequence[Word]) -> Source:
        """With no word for which date is meant, a form's first."""
        first = [column for column in self.columns if column.kind == "date"][:1]
        if not words:
            return Source("What is the date?", first)
        sentence, said = self.sentence, " ".join(word.text for word in words)
        is_active = sentence.is_verb(words[-1]) and not sentence.has("was", "were", "is", "are")
        question = f"When did it {sentence.base(words[-1], 'verb')}?" if is_active else f"When was it {said}?"
        return self.named(words, ("date",)) or self.source(question, lambda c: c.kind == "date" or _holds_years(c))

    @cached_property
    def _typical(self) -> list[Document]:
        """For each of the commonest layouts, the document with the most fields."""
        series, fullest = known_documents(self.search.tables).series, dict[object, Document]()
        for document in sorted(self._documents, key=lambda document: -len(document.fields)):
            fullest.setdefault(series.get(document.id), document)
        sizes = Counter(map(series.get, self.ids))
        return [fullest[each] for each, _ in sizes.most_common(3) if fullest[each].fields]


def _holds_years(column: Column) -> bool:
    values = [entry.value for each in column.entries.values() for entry in each if entry.value.kind == "amount"]
    return bool(values) and all(value.number in _YEARS and not value.unit for value in values)
