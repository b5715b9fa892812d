"""Vectors of a schema's words, columns and categories, kept on disk by their text."""

import io
import zipfile
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np

from retrieval.providers.embedder import Vectors
from retrieval.providers.local_embedder import load_local_embedder
from retrieval.records.base import Progress, stable_id
from retrieval.records.grounding import Schema
from retrieval.sql.indexing import FEW_VALUES
from retrieval.sql.names import Names
from retrieval.stores.databases.folder import write_whole

_MOST_CATEGORIES = 2_000
_BATCH = 200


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
