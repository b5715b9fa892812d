"""Reading a database once: its schema, a profile of each column, and every text value."""

import heapq
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from retrieval.errors import StoreError
from retrieval.records.base import Progress
from retrieval.records.grounding import Column, Schema, Table
from retrieval.sql.descriptions import described
from retrieval.sql.inferred_keys import inferred_keys
from retrieval.sql.words import key_of, single_tokens, spelling_rows
from retrieval.stores.databases.contract import Counted, DatabaseReader
from retrieval.stores.databases.value_index import IndexedValue, IndexWriter, Stored
from retrieval.text.words import fold

LONGEST_VALUE = 1_000
# A column with no more values than this is a list of categories, and the schema keeps them all.
FEW_VALUES = 200
INITIALS = "^"
_EXAMPLES = 3
_LONGEST_EXAMPLE = 60
_KEY_SAMPLE = 200
# Whole numbers of four digits or more are years and codes, as long as a column has few enough of them.
_MOST_NUMBERS = 5_000
_VALUES_BETWEEN_REPORTS = 20_000


class Indexer:
    def __init__(self, reader: DatabaseReader, writer: IndexWriter, progress: Progress) -> None:
        self._reader, self._writer, self._progress = reader, writer, progress
        self._words: set[str] = set()
        self._samples: dict[tuple[str, str], list[str]] = {}
        self._notices: list[str] = []
        self._place = self._cells_done = self._cells = 0

    def run(self, description_files: list[Path], version: str) -> None:
        self._progress("Reading the schema", 0, 1)
        schema = described(self._reader.schema(), description_files)
        self._cells = sum(table.rows * len(table.columns) for table in schema.tables)
        schema = schema.model_copy(update={"tables": tuple(map(self._table, schema.tables))})
        self._progress("Looking for joins", 0, 1)
        schema = self._finished(schema)
        self._progress("Writing the index", 0, 1)
        meta = {"schema": schema.model_dump_json(), "version": version, "build": uuid.uuid4().hex}
        self._writer.finish(meta, spelling_rows(self._words))

    def _finished(self, schema: Schema) -> Schema:
        if not schema.tables:
            self._notices.append("This database has no tables that can be read.")
        keys = (*schema.keys, *inferred_keys(schema, self._samples, self._reader))
        return schema.model_copy(update={"keys": keys, "notices": (*schema.notices, *self._notices)})

    def _table(self, table: Table) -> Table:
        columns = []
        for column in table.columns:
            self._progress("Indexing values", self._cells_done, self._cells)
            try:
                columns.append(self._column(table, column))
            except StoreError as error:
                self._notices.append(str(error))
                columns.append(column)
            self._place, self._cells_done = self._place + 1, self._cells_done + table.rows
        self._writer.keep_sample(table.name, table.sample_rows)
        return table.model_copy(update={"columns": tuple(columns), "sample_rows": ()})

    def _column(self, table: Table, column: Column) -> Column:
        profile = _Profile()
        values = profile.watching(self._reporting(self._reader.values(table.name, column.name)))
        self._writer.add(self._entry(value, rows) for value, rows in values)
        if profile.distinct <= _MOST_NUMBERS:
            self._writer.add(self._entry(value, rows) for value, rows in profile.numbers)
        if profile.too_long:
            self._notices.append(
                f"{table.name}.{column.name} has {profile.too_long:,} values of over {LONGEST_VALUE:,} characters, "
                "which are not searched."
            )
        self._samples[table.name, column.name] = profile.sample
        counts = {"filled": profile.filled, "distinct": profile.distinct, "texts": profile.texts}
        return column.model_copy(update={**counts, "examples": profile.examples()})

    def _reporting(self, values: Iterable[Counted]) -> Iterator[Counted]:
        for number, counted in enumerate(values, 1):
            if number % _VALUES_BETWEEN_REPORTS == 0:
                self._progress("Indexing values", min(self._cells_done + number, self._cells), self._cells)
            yield counted

    def _entry(self, value: str, rows: int) -> IndexedValue:
        found = single_tokens(value)
        words = [fold(value[token.start : token.end]) for token in found]
        terms = {token.term for token in found}
        self._words.update(words)
        if letters := initials([word for word, token in zip(words, found, strict=True) if not token.is_stop_word]):
            terms.add(INITIALS + letters)
        return IndexedValue(Stored(self._place, value, rows), key_of(words) or value.strip(), list(terms), len(words))


def initials(words: Sequence[str]) -> str:
    letters = "".join([word[0] for word in words]) if 2 <= len(words) <= 5 else ""
    return letters if letters.isalpha() else ""


class _Profile:
    def __init__(self) -> None:
        self.filled = self.distinct = self.texts = self.too_long = 0
        self.sample: list[str] = []
        self.numbers: list[tuple[str, int]] = []
        self._commonest: list[tuple[int, int, str]] = []

    def watching(self, values: Iterable[Counted]) -> Iterator[tuple[str, int]]:
        """Passes on the text values that are to be indexed."""
        for value, rows, is_text in values:
            if not value.strip():
                continue
            self.filled, self.distinct, self.texts = self.filled + rows, self.distinct + 1, self.texts + is_text
            if len(value) > LONGEST_VALUE:
                self.too_long += 1
                continue
            if len(value) <= _LONGEST_EXAMPLE:
                keep = heapq.heappush if len(self._commonest) < FEW_VALUES else heapq.heappushpop
                keep(self._commonest, (rows, -self.distinct, value))
            if len(self.sample) < _KEY_SAMPLE:
                self.sample.append(value.removesuffix(".0"))
            if is_text:
                yield value, rows
            elif self.distinct <= _MOST_NUMBERS and len(whole := value.removesuffix(".0")) >= 4 and whole.isdigit():
                self.numbers.append((whole, rows))

    def examples(self) -> tuple[str, ...]:
        commonest = [value for _, _, value in sorted(self._commonest, reverse=True)]
        return tuple(commonest if self.texts and self.distinct <= FEW_VALUES else commonest[:_EXAMPLES])
