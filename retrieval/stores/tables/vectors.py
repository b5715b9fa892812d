"""Vectors by the text that they embed, kept so that no repair or new version pays for one twice."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from retrieval.providers.embedder import Vectors
from retrieval.records.base import stable_id
from retrieval.stores.tables.base import EACH, CatalogTable, each

_LITTLE_ENDIAN_FLOAT = "<f4"
BYTES_A_NUMBER = 4


def vector_key(text: str) -> int:
    return int(stable_id(text), 16) >> 1


def name_text(name: str) -> str:
    """What is embedded for an entity's name. Spellings that differ in case share a vector."""
    return name.lower()


class VectorTable(CatalogTable):
    table = "vectors"

    def missing(self, texts: Iterable[str]) -> list[str]:
        by_key = {vector_key(text): text for text in texts}
        held = set(self._column(f"SELECT key FROM {self.table} WHERE key IN {EACH}", each(by_key)))
        return [text for key, text in by_key.items() if key not in held]

    def put(self, texts: Sequence[str], vectors: Iterable[Vectors]) -> None:
        blobs = (vector.astype(_LITTLE_ENDIAN_FLOAT).tobytes() for vector in vectors)
        rows = zip(map(vector_key, texts), blobs, strict=True)
        self._db.executemany(f"INSERT OR REPLACE INTO {self.table} VALUES (?, ?)", rows)

    def get(self, keys: Iterable[int]) -> dict[int, Vectors]:
        rows = self._db.execute(f"SELECT key, vector FROM {self.table} WHERE key IN {EACH}", (each(keys),))
        return {key: np.frombuffer(blob, _LITTLE_ENDIAN_FLOAT) for key, blob in rows}

    def cosines(self, keys: Iterable[int], query: Vectors) -> dict[int, float]:
        return self._cosines(f"SELECT key, vector FROM {self.table} WHERE key IN {EACH}", keys, query)

    def of_names(self, entity_ids: Iterable[str], queries: Vectors) -> dict[str, list[float]]:
        """The cosines between each entity's name and the queries."""
        joined = f"SELECT id, vector FROM entities JOIN {self.table} v ON v.key = vector_key WHERE id IN {EACH}"
        return self._cosines(joined, entity_ids, queries)

    def _cosines(self, select: str, keys: Iterable[object], queries: Vectors) -> dict[Any, Any]:
        if not (rows := self._db.execute(select, (each(keys),)).fetchall()):
            return {}
        matrix = np.frombuffer(b"".join([blob for _, blob in rows]), _LITTLE_ENDIAN_FLOAT).reshape(
            -1, queries.shape[-1]
        )
        # einsum stays on this thread, where a matrix product would wake BLAS's pool.
        return dict(zip([key for key, _ in rows], np.einsum("ij,...j->i...", matrix, queries).tolist(), strict=True))

    def drop_unused(self) -> None:
        renamed = [
            vector_key(name_text(name)) for name in self._column("SELECT value FROM edits WHERE kind = 'rename'")
        ]
        self._db.execute(
            f"""DELETE FROM {self.table} WHERE key NOT IN (
                SELECT vector_key FROM passages UNION ALL SELECT vector_key FROM evidence
                UNION ALL SELECT vector_key FROM mentions UNION ALL SELECT value FROM json_each(?))""",
            (each(renamed),),
        )

    def drop_malformed(self, dimension: int) -> None:
        self._db.execute(f"DELETE FROM {self.table} WHERE length(vector) <> ?", (dimension * BYTES_A_NUMBER,))

    def clear(self) -> None:
        self._db.execute(f"DELETE FROM {self.table}")


class StagedVectorTable(VectorTable):
    table = "staged_vectors"

    def promote(self) -> None:
        """Make these the library's vectors."""
        self._db.execute("DELETE FROM vectors")
        self._db.execute("INSERT INTO vectors SELECT * FROM staged_vectors")
        self.clear()
