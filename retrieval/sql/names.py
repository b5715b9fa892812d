"""The words by which a question can point at each table and column, and their vectors."""

import io
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrieval.files import write_whole, writing_to
from retrieval.providers import bm25
from retrieval.providers.embedder import Vectors
from retrieval.providers.local_embedder import load_local_embedder
from retrieval.records.base import Progress, stable_id
from retrieval.records.grounding import Column, Schema, Table
from retrieval.sql.indexing import FEW_VALUES
from retrieval.sql.inferred_keys import KEY_WORDS, without_key_words
from retrieval.sql.words import name_words, stem
from retrieval.text.words import STOP_WORDS, terms

type Name = tuple[str, ...]
type ColumnId = tuple[str, str]
_LABEL_WORDS = frozenset("name title nm label fname lname".split())
_MOST_CATEGORIES = 2_000
_BATCH = 200


class ColumnNames(NamedTuple):
    place: ColumnId
    # Its own, and its label's.
    names: tuple[Name, ...]
    # Name, table and description as a phrase to embed, and as BM25 weights.
    text: str
    weights: dict[str, float]
    described_by: frozenset[str]


class Names:
    def __init__(self, schema: Schema) -> None:
        self.tables = {
            table.name: _telling(name_words(table.name.rpartition(".")[2] or table.name)) for table in schema.tables
        }
        self.table_descriptions = {table.name: frozenset(terms(table.description)) for table in schema.tables}
        # A table's description opens with what its rows are: "Purchases made on the web".
        self.table_subjects = {table.name: frozenset(terms(table.description)[:2]) for table in schema.tables}
        self.columns = [self._column(table, column) for table in schema.tables for column in table.columns]
        self.targets = {(key.table, column): key.to_table for key in schema.keys for column in key.columns}
        self.keys = {end for key in schema.keys for end in key.ends}
        self.lookups = set(self.targets.values())
        # A table that links two others has their names in its own, and is seldom what a word means.
        self.links = {table.name for table in schema.tables if self._is_link(table)}
        self.labels = {(table.name, column) for table in schema.tables for column in self._label_columns(table)}
        # A table is also called what the keys that point at it call it: "hero_id" makes "hero" of "superhero".
        self.aliases = {
            (key.to_table, alias)
            for key in schema.keys
            if len(key.columns) == 1 and (alias := _telling(without_key_words(key.columns[0])))
        }
        named = [*self.tables.values(), *(alias for _, alias in self.aliases)]
        self.words = sorted({word for name in (*named, *(n for c in self.columns for n in c.names)) for word in name})
        self.stems = {stem(word) for word in self.words}
        holders = Counter(term for column in self.columns for term in column.weights)
        self.idf = {term: bm25.idf(count, len(self.columns)) for term, count in holders.items()}

    def _column(self, table: Table, column: Column) -> ColumnNames:
        names = tuple(dict.fromkeys(filter(None, (_telling(name_words(name)) for name in (column.name, column.label)))))
        spoken = " ".join([*self.tables[table.name], *(names[-1] if names else ())])
        text = f"{spoken}: {column.description}" if column.description else spoken
        weights = bm25.term_weights(terms(text), bm25.AVERAGE_LENGTHS["sentence"])
        return ColumnNames((table.name, column.name), names, text, weights, frozenset(terms(column.description)))

    def _is_link(self, table: Table) -> bool:
        keys = sum((table.name, column.name) in self.targets for column in table.columns)
        return keys > 1 and len(table.columns) - keys <= 1 and table.name not in self.lookups

    def _label_columns(self, table: Table) -> list[str]:
        """What a person would call a row by."""
        texts = [column for column in table.columns if column.texts and (table.name, column.name) not in self.keys]
        own = {stem(word) for word in self.tables[table.name]}
        named = [
            column.name
            for column in texts
            if _LABEL_WORDS.intersection(words := name_words(column.name)) or set(map(stem, words)) <= own
        ]
        return named[:2] or [column.name for column in texts if not KEY_WORDS.intersection(name_words(column.name))][:1]


def _telling(words: Sequence[str]) -> Name:
    return tuple(word for word in words if word not in STOP_WORDS) or tuple(words)


class Meanings:
    """Always by a local model: a database's contents never leave the machine."""

    def __init__(self, schema: Schema, names: Names, model: str, file: Path, progress: Progress) -> None:
        self.embedder = load_local_embedder(model)
        self.categories = _categories(schema)
        groups = (names.words, [column.text for column in names.columns], [value for _, value in self.categories])
        vectors = self._vectors([text for group in groups for text in group], file, progress)
        ends = np.cumsum([len(group) for group in groups])
        self.of_words, self.of_columns, self.of_categories, _ = np.split(vectors, ends)

    def _vectors(self, texts: Sequence[str], file: Path, progress: Progress) -> Vectors:
        held, ids = _load(file), {text: stable_id(text) for text in texts}
        missing = [text for text, id_ in ids.items() if id_ not in held]
        for number, batch in enumerate(batched(missing, _BATCH)):
            progress("Embedding names", number * _BATCH, len(missing))
            held |= zip((ids[text] for text in batch), self.embedder.embed_documents(batch), strict=True)
        if missing:
            np.savez(data := io.BytesIO(), ids=list(ids.values()), vectors=[held[id_] for id_ in ids.values()])
            with writing_to(file.parent):
                write_whole(file, data.getvalue())
        vectors = np.array([held[ids[text]] for text in texts], dtype=np.float32)
        return vectors.reshape(len(texts), self.embedder.spec.dimension)


def _categories(schema: Schema) -> list[tuple[int, str]]:
    """The place and text of each wordlike value of the columns that have few, the smallest columns first."""
    columns = enumerate(column for table in schema.tables for column in table.columns)
    few = sorted((column.distinct, place, column.examples) for place, column in columns if column.texts)
    return [
        (place, value)
        for distinct, place, values in few
        for value in values
        if distinct <= FEW_VALUES and len(value) > 1 and value.replace(" ", "").replace("-", "").isalpha()
    ][:_MOST_CATEGORIES]


def _load(file: Path) -> dict[str, Vectors]:
    """Nothing, if the file is missing or damaged: it only saves time."""
    try:
        with np.load(file) as saved:
            return dict(zip(saved["ids"].tolist(), saved["vectors"], strict=True))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return {}
