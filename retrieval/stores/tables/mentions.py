"""Which passages mention which entities."""

import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from retrieval.records.base import stable_id
from retrieval.records.extraction import Mention
from retrieval.stores.tables.base import EACH, CatalogTable, each
from retrieval.stores.tables.passages import NewPassage
from retrieval.stores.tables.vectors import name_text, vector_key

# Keys that stand for another key, or for nothing when the entity is hidden.
Redirects = Mapping[str, str | None]


class MentionLink(NamedTuple):
    passage_id: str
    entity_id: str
    about: bool


class _Description(NamedTuple):
    kinds: set[str]
    neighbours: set[str]


def entity_id(key: str) -> str:
    return stable_id("entity", key)


def resolve(key: str, redirects: Redirects) -> str | None:
    target = redirects.get(key, key)
    return None if target is None else entity_id(target)


class MentionTable(CatalogTable):
    def in_passages(self, passage_ids: Iterable[str]) -> list[MentionLink]:
        return self._links(f"passage_id IN {EACH} AND entity_id IS NOT NULL", passage_ids)

    def entities_in(self, passage_ids: frozenset[str]) -> frozenset[str]:
        """Remembered, since one filter usually serves many searches."""
        query = f"SELECT entity_id FROM mentions WHERE passage_id IN {EACH} AND +entity_id IS NOT NULL"
        return self._cache.get(
            ("entities in", passage_ids), lambda: frozenset(map(sys.intern, self._column(query, each(passage_ids))))
        )

    def of_entities(self, entity_ids: Iterable[str]) -> list[MentionLink]:
        return self._links(f"entity_id IN {EACH}", entity_ids)

    def count(self) -> int:
        return int(
            self._value(
                "SELECT count(*) FROM (SELECT DISTINCT entity_id, passage_id FROM mentions WHERE entity_id > '')"
            )
        )

    def entity_ids(self, keys: Iterable[str]) -> dict[str, str]:
        """By key, for the keys that some passage mentions."""
        return dict(
            self._db.execute(
                f"SELECT DISTINCT key, entity_id FROM mentions WHERE key IN {EACH} AND entity_id IS NOT NULL",
                (each(keys),),
            )
        )

    def sentences(self, passage_id: str) -> dict[str, str]:
        """What this passage says of each of its entities, by entity id."""
        query = "SELECT entity_id, description FROM mentions WHERE passage_id = ? AND entity_id > '' ORDER BY defines"
        return dict(self._db.execute(query, (passage_id,)))

    def short_forms(self) -> dict[str, set[str]]:
        """The keys that each short form is spelled out as, somewhere in the library."""
        meanings = defaultdict(set)
        # A person's surname must not take over the town of that name.
        for short_key, key in self._db.execute(
            """SELECT DISTINCT short_key, key FROM short_forms s WHERE NOT (
                EXISTS (SELECT 1 FROM mentions WHERE key = short_key AND type = 'place')
                AND 'person' = (SELECT type FROM mentions WHERE passage_id = s.passage_id AND key = s.key))"""
        ):
            meanings[short_key].add(key)
        return meanings

    def are_namesakes(self, entity_id: str, one_passage_id: str, other_passage_id: str) -> bool:
        """Whether only its name joins the entity in two documents, which describe different things.

        That is so when both say what it is, their words for that differ, and nothing else is said of it in both.
        """
        described = self._cache.get(("described", entity_id), lambda: self._descriptions(entity_id))
        one, other = described.get(one_passage_id), described.get(other_passage_id)
        if one is None or other is None or one is other or not (one.kinds and other.kinds):
            return False
        return one.kinds.isdisjoint(other.kinds) and one.neighbours.isdisjoint(other.neighbours)

    def _descriptions(self, entity_id: str) -> dict[str, _Description]:
        """For each passage that mentions the name, what its whole document says of it."""
        by_document: defaultdict[str, _Description] = defaultdict(lambda: _Description(set(), set()))
        by_passage = {}
        for passage_id, document_id, defines, kind, source_id, target_id, target_key in self._db.execute(
            """SELECT p.id, document_id, defines, r.type, source_id, target_id, target_key
            FROM mentions m JOIN passages p ON p.id = m.passage_id
            LEFT JOIN live_relations r ON r.passage_id = p.id AND entity_id IN (source_id, target_id)
            WHERE entity_id = ? AND m.type <> 'concept'""",
            (entity_id,),
        ):
            by_passage[passage_id] = description = by_document[document_id]
            description.neighbours.update({source_id, target_id} - {entity_id, None})
            if defines and kind == "is a" and source_id == entity_id:
                description.kinds.update(target_key.split())
        return by_passage

    def keys_within(self, entity_id: str, passage_ids: Collection[str]) -> set[str]:
        """The keys and short forms by which these passages know an entity."""
        rows = self._db.execute(
            """SELECT passage_id, key, short_key FROM mentions LEFT JOIN short_forms USING (passage_id, key)
            WHERE entity_id = ?""",
            (entity_id,),
        )
        return {key for passage_id, *keys in rows if passage_id in passage_ids for key in keys if key}

    def documents_of(self, entity_id: str) -> set[str]:
        query = "SELECT document_id FROM mentions JOIN passages ON id = passage_id WHERE entity_id = ?"
        return set(self._column(query, entity_id))

    def keys_in_documents(self, document_ids: Iterable[str]) -> dict[str, list[str]]:
        """The passages of those documents that have each key."""
        found = defaultdict(list)
        query = f"SELECT key, id FROM passages JOIN mentions ON id = passage_id WHERE document_id IN {EACH}"
        for key, passage_id in self._db.execute(query, (each(document_ids),)):
            found[key].append(passage_id)
        return found

    def rekey(self, key: str, new_key: str, new_id: str | None, passage_ids: Sequence[str]) -> None:
        """Give a name another key in these passages, in their mentions and their relations."""
        values, within = (new_key, new_id, key, each(passage_ids)), f"passage_id IN {EACH}"
        self._db.execute(f"UPDATE OR REPLACE mentions SET key = ?, entity_id = ? WHERE key = ? AND {within}", values)
        for end in ("source", "target"):
            query = f"UPDATE relations SET {end}_key = ?, {end}_id = ? WHERE {end}_key = ? AND {within}"
            self._db.execute(query, values)

    def names(self) -> list[str]:
        return self._column("SELECT DISTINCT name FROM mentions")

    def extracted(self, passage_id: str) -> list[Mention]:
        short_keys = defaultdict(list)
        for short_key, key in self._db.execute(
            "SELECT short_key, key FROM short_forms WHERE passage_id = ?", (passage_id,)
        ):
            short_keys[key].append(short_key)
        cursor = self._db.execute(
            """SELECT key, name, type, description, defines, about, count, aliases
            FROM mentions WHERE passage_id = ? ORDER BY rowid""",
            (passage_id,),
        )
        rows = [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]
        return [
            Mention.model_validate(row | {"aliases": json.loads(row["aliases"]), "short_keys": short_keys[row["key"]]})
            for row in rows
        ]

    def insert(self, passages: Sequence[NewPassage], redirects: Redirects) -> None:
        found = [(passage.id, mention) for passage in passages for mention in passage.extraction.mentions]
        self._db.executemany(
            "INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    *(passage_id, m.key, resolve(m.key, redirects), m.name, m.type, m.defines, m.about, m.count),
                    *(json.dumps(m.aliases), vector_key(name_text(m.name)), m.description),
                )
                for passage_id, m in found
            ),
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO short_forms VALUES (?, ?, ?)",
            ((passage_id, short, m.key) for passage_id, m in found for short in m.short_keys if short != m.key),
        )

    def repoint(self, key: str, new_id: str | None) -> list[str]:
        """Make a key stand for another entity, and give the ids of the passages that this changes."""
        return self._column("UPDATE mentions SET entity_id = ? WHERE key = ? RETURNING passage_id", new_id, key)

    def delete(self, passage_ids: Sequence[str]) -> None:
        for table in ("mentions", "short_forms"):
            self._db.execute(f"DELETE FROM {table} WHERE passage_id IN {EACH}", (each(passage_ids),))

    def _links(self, condition: str, ids: Iterable[str]) -> list[MentionLink]:
        rows = self._db.execute(
            f"SELECT passage_id, entity_id, max(about) FROM mentions WHERE {condition} GROUP BY entity_id, passage_id",
            (each(ids),),
        )
        return [MentionLink(passage_id, id_, bool(about)) for passage_id, id_, about in rows]
