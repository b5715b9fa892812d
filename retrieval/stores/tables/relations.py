"""Relations, and the sentences that are their evidence."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from retrieval.records.base import stable_id
from retrieval.records.extraction import ExtractedRelation
from retrieval.records.graph import Referent
from retrieval.stores.tables.base import EACH, CatalogTable, each
from retrieval.stores.tables.mentions import Redirects, resolve
from retrieval.stores.tables.passages import NewPassage
from retrieval.stores.tables.vectors import vector_key

_BACKS_A_RELATION = "EXISTS (SELECT 1 FROM live_relations WHERE evidence_id = e.id)"


class RelationRow(NamedTuple):
    id: str
    source: str
    target: str
    type: str
    directed: bool
    confidence: float
    passage_id: str
    evidence_id: str
    vector_key: int
    sentence: str
    phrase: str = ""
    referents: tuple[Referent, ...] = ()


class Evidence(NamedTuple):
    id: str
    passage_id: str
    vector_key: int
    sentence: str


class RelationTable(CatalogTable):
    """Reads give live relations only: not hidden, and between two different entities that are not hidden."""

    def count(self) -> int:
        return int(self._value("SELECT count(*) FROM live_relations"))

    def evidence_count(self) -> int:
        return int(self._value(f"SELECT count(*) FROM evidence e WHERE {_BACKS_A_RELATION}"))

    def evidence_ids(self) -> list[str]:
        return self._column("SELECT DISTINCT evidence_id FROM live_relations")

    def all(self) -> list[RelationRow]:
        return self._select("1")

    def get(self, ids: Iterable[str]) -> list[RelationRow]:
        return self._select(f"r.id IN {EACH}", each(ids))

    def in_passages(self, passage_ids: Iterable[str]) -> list[RelationRow]:
        return self._select(f"r.passage_id IN {EACH}", each(passage_ids))

    def with_evidence(self, evidence_ids: Iterable[str]) -> list[RelationRow]:
        return self._select(f"evidence_id IN {EACH}", each(evidence_ids))

    def evidence(self, ids: Iterable[str]) -> list[Evidence]:
        query = f"SELECT id, passage_id, vector_key, text FROM evidence e WHERE id IN {EACH} AND {_BACKS_A_RELATION}"
        return list(map(Evidence._make, self._db.execute(query, (each(ids),))))

    def of_entity(self, entity_id: str) -> list[RelationRow]:
        mentioning = "SELECT passage_id FROM mentions WHERE entity_id = ?"
        return self._select(f"r.passage_id IN ({mentioning}) AND ? IN (source_id, target_id)", entity_id, entity_id)

    def among(self, entity_ids: Collection[str]) -> list[RelationRow]:
        mentioning = f"SELECT passage_id FROM mentions WHERE entity_id IN {EACH} GROUP BY 1 HAVING count(*) > 1"
        condition = f"r.passage_id IN ({mentioning}) AND source_id IN {EACH} AND target_id IN {EACH}"
        return self._select(condition, *[each(entity_ids)] * 3)

    def hidden_pairs(self) -> set[tuple[str, frozenset[str]]]:
        """The passage and the two ends of each relation that a user has hidden."""
        query = "SELECT passage_id, source_id, target_id FROM relations WHERE hidden"
        return self._cache.get(
            "hidden pairs", lambda: {(id_, frozenset(ends)) for id_, *ends in self._db.execute(query)}
        )

    def extractors(self) -> dict[str, str]:
        """What made each document's graph, by the document's id."""
        return dict(self._db.execute("SELECT id, extractor FROM documents"))

    def type_counts(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT type, count(*) FROM live_relations GROUP BY type ORDER BY 2 DESC, 1"))

    def sentences(self) -> list[str]:
        return self._column("SELECT DISTINCT text FROM evidence")

    def signature(self, relation_id: str) -> str | None:
        found: str | None = self._value("SELECT signature FROM relations WHERE id = ?", relation_id)
        return found

    def claims(self, passage_ids: Iterable[str], *, hidden_only: bool = False) -> list[tuple[str, str, str, str]]:
        """The signature, sentence and two keys of each relation in these passages, hidden ones included."""
        query = f"""SELECT signature, text, source_key, target_key FROM relations r
            JOIN evidence e ON e.id = evidence_id WHERE r.passage_id IN {EACH} AND hidden >= ?"""
        return self._db.execute(query, (each(passage_ids), hidden_only)).fetchall()

    def extracted(self, passage_id: str) -> list[ExtractedRelation]:
        cursor = self._db.execute(
            """SELECT source_key AS source, target_key AS target, type, directed, text AS evidence, confidence,
            phrase, referents FROM relations r JOIN evidence e ON e.id = evidence_id WHERE r.passage_id = ?""",
            (passage_id,),
        )
        rows = [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]
        return [ExtractedRelation.model_validate(row | {"referents": _referents(row["referents"])}) for row in rows]

    def insert(self, passages: Sequence[NewPassage], redirects: Redirects, hidden: Collection[str]) -> None:
        evidence, relations = {}, []
        for passage in passages:
            for relation in passage.extraction.relations:
                sentence, type_ = relation.evidence, " ".join(relation.type.split())
                ends = (relation.source, relation.target)
                # With no direction, the order of the ends must not make it another relation.
                statement = (*(ends if relation.directed else sorted(ends)), type_, sentence)
                evidence_id, signature = stable_id(passage.id, sentence), stable_id(*statement)
                evidence[evidence_id] = (evidence_id, passage.id, vector_key(sentence), sentence)
                relations.append(
                    (
                        *(stable_id(passage.id, signature), passage.id, evidence_id, *ends),
                        *(resolve(end, redirects) for end in ends),
                        *(type_, relation.directed, relation.confidence, signature, signature in hidden),
                        *(relation.phrase, json.dumps([(each.words, each.name) for each in relation.referents])),
                    )
                )
        self._db.executemany("INSERT INTO evidence VALUES (?, ?, ?, ?)", evidence.values())
        self._db.executemany(f"INSERT OR IGNORE INTO relations VALUES ({', '.join('?' * 14)})", relations)

    def repoint(self, key: str, new_id: str | None, passage_ids: Sequence[str]) -> None:
        for end in ("source", "target"):
            self._db.execute(
                f"UPDATE relations SET {end}_id = ? WHERE {end}_key = ? AND passage_id IN {EACH}",
                (new_id, key, each(passage_ids)),
            )

    def hide_exactly(self, signatures: Collection[str]) -> list[str]:
        """Hide these and no others, and give the ids of the passages that this changes."""
        return self._column(
            f"UPDATE relations SET hidden = NOT hidden WHERE hidden <> (signature IN {EACH}) RETURNING passage_id",
            each(signatures),
        )

    def delete(self, passage_ids: Sequence[str]) -> None:
        for table in ("relations", "evidence"):
            self._db.execute(f"DELETE FROM {table} WHERE passage_id IN {EACH}", (each(passage_ids),))

    def _select(self, condition: str, *parameters: object) -> list[RelationRow]:
        rows = self._db.execute(
            f"""SELECT r.id, source_id, target_id, type, directed, confidence, r.passage_id, evidence_id,
            vector_key, text, phrase, referents
            FROM live_relations r JOIN evidence e ON e.id = evidence_id WHERE {condition}""",
            parameters,
        )
        return [
            RelationRow(id_, a, b, type_, bool(directed), sure, passage, evidence, key, text, phrase, _referents(meant))
            for id_, a, b, type_, directed, sure, passage, evidence, key, text, phrase, meant in rows
        ]


def _referents(stored: str) -> tuple[Referent, ...]:
    return () if stored == "[]" else tuple(Referent(words=words, name=name) for words, name in json.loads(stored))
