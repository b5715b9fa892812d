"""Entities: each is a summary of its mentions, so it says only what the passages in view say."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from retrieval.records.extraction import CONCEPT, UNTYPED_NAME, VALUE_TYPES
from retrieval.stores.tables.base import EACH, CatalogTable, each
from retrieval.stores.tables.documents import DocumentTable
from retrieval.stores.tables.mentions import entity_id
from retrieval.stores.tables.vectors import name_text, vector_key
from retrieval.text.forms import DOCUMENT, document_of_key
from retrieval.text.words import fold

_BYTES_AN_ID = 120
_COLUMNS = "id, key, name, type, passages, defined, vector_key, aliases, description_passage_id, description"


class EntityRow(NamedTuple):
    id: str
    key: str
    name: str
    type: str
    passages: int
    # Some passage is about it: a title, a heading or a definition.
    defined: bool
    vector_key: int
    aliases: tuple[str, ...]
    description_passage_id: str | None
    description: str


class EntityStats(NamedTuple):
    passages: int
    type: str
    defined: bool
    is_one_word: bool

    @property
    def is_value(self) -> bool:
        """A date or an amount, which can end a path but joins nothing."""
        return self.type in VALUE_TYPES

    @property
    def is_name(self) -> bool:
        return self.type != CONCEPT and not self.is_value

    @property
    def is_term(self) -> bool:
        """A proper name or a defined concept, as opposed to a phrase that merely occurs."""
        return self.defined or self.is_name


class _MentionRow(NamedTuple):
    passage_id: str
    key: str
    name: str
    type: str
    defines: bool
    about: bool
    times: int
    aliases: str
    description: str


class EntityTable(CatalogTable):
    def count(self) -> int:
        return int(self._value("SELECT count(*) FROM entities"))

    def stats(self) -> dict[str, EntityStats]:
        """For every entity, by id."""

        def load() -> dict[str, EntityStats]:
            stats: dict[str, EntityStats] = {}
            for shared, ids in self.by_stats().items():
                stats.update(dict.fromkeys(ids, shared))
            return stats

        return self._cache.get("entity stats", load, lambda stats: _BYTES_AN_ID * len(stats))

    def by_stats(self) -> dict[EntityStats, list[str]]:
        """Most entities have the same statistics as many others, so they load many times faster in groups."""

        def load() -> dict[EntityStats, list[str]]:
            query = """SELECT passages, type, defined, NOT instr(key, ' '), group_concat(id, ' ')
                FROM entities GROUP BY 1, 2, 3, 4"""
            rows = self._db.execute(query)
            return {
                EntityStats(n, kind, bool(defined), bool(word)): ids.split() for n, kind, defined, word, ids in rows
            }

        return self._cache.get("entities by stats", load)

    def all(self) -> list[EntityRow]:
        """The most mentioned first."""
        return self._select("ORDER BY passages DESC, name")

    def most_mentioned(self, limit: int, *, terms_first: bool = False) -> list[EntityRow]:
        """`terms_first` puts the defined ones first, and of those the ones that are not a single common word."""
        first = "defined DESC, name = lower(name) AND NOT instr(name, ' ')," if terms_first else ""
        return self._select(f"ORDER BY {first} passages DESC, name LIMIT ?", limit)

    def spellings(self) -> dict[str, str]:
        """Each entity's name and aliases, folded and on lines of their own. The most mentioned first."""

        def load() -> dict[str, str]:
            rows = self._db.execute("SELECT id, name, aliases FROM entities ORDER BY passages DESC, name")
            return {id_: fold("\n".join((name, *_aliases(aliases)))) for id_, name, aliases in rows}

        return self._cache.get("spellings", load)

    def otherwise_named(self) -> list[EntityRow]:
        """Those with an alias, or with a name that is not plainly their key. A value's key keeps its plural."""
        query = f"WHERE aliases <> '[]' OR lower(name) <> key OR type IN {EACH} ORDER BY passages DESC, name"
        return self._select(query, each(VALUE_TYPES))

    def get(self, ids: Iterable[str], within: Collection[str] | None = None) -> dict[str, EntityRow]:
        """Those that exist, by id. With `within`, as those passages alone describe them."""
        if within is None:
            return {row.id: row for row in self._select(f"WHERE id IN {EACH}", each(ids))}
        return {row.id: row for row in self.labelled(self.summarise(ids, within).values())}

    def labelled(self, rows: Iterable[EntityRow]) -> list[EntityRow]:
        """A document's entity goes by its label, which depends on what other documents the library has."""
        return [self._labelled(row) if row.type == DOCUMENT else row for row in rows]

    def _labelled(self, row: EntityRow) -> EntityRow:
        document = DocumentTable(self._db, self._shared_cache).all().get(document_of_key(row.key) or "")
        is_renamed = row.id in self._cache.get("renames", self.renames)
        return row if document is None or is_renamed else row._replace(name=document.label)

    def type_counts(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT type, count(*) FROM entities GROUP BY type ORDER BY 2 DESC, 1"))

    def renames(self) -> dict[str, str]:
        """Users' names, by entity id. An entity that was merged into another leaves that one its own name."""
        return {id_: name for id_, name, is_merged in self._given_names() if not is_merged}

    def _given_names(self) -> list[tuple[str, str, bool]]:
        rows = self._db.execute(
            """SELECT coalesce(target, subject), value, subject IN (SELECT subject FROM edits WHERE kind = 'merge')
            FROM edits LEFT JOIN redirects ON key = subject WHERE kind = 'rename' ORDER BY id"""
        )
        return [(entity_id(key), name, bool(is_merged)) for key, name, is_merged in rows]

    def refresh(self, ids: Collection[str]) -> None:
        """Summarise these again."""
        new = self.summarise(ids, None)
        self._db.execute(f"DELETE FROM entities WHERE id IN {EACH}", (each(ids),))
        self._db.executemany(
            "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((*row[:7], json.dumps(row.aliases), *row[8:]) for row in new.values()),
        )

    def summarise(self, ids: Iterable[str], within: Collection[str] | None) -> dict[str, EntityRow]:
        grouped = defaultdict(list)
        # The plus keeps SQLite on the entities' index, which also holds the passages.
        passing, passages = ("", ()) if within is None else (f"AND +passage_id IN {EACH}", (each(within),))
        for id_, *mention in self._db.execute(
            f"""SELECT entity_id, passage_id, key, name, type, defines, about, count, aliases, description
            FROM mentions WHERE entity_id IN {EACH} {passing} ORDER BY rowid""",
            (each(ids), *passages),
        ):
            grouped[id_].append(_MentionRow(*mention))
        renames = self.renames()
        redirects = dict(self._db.execute("SELECT key, target FROM redirects"))
        rows = {id_: _summary(id_, mentions, renames, redirects) for id_, mentions in grouped.items()}
        for id_, name, _ in self._given_names():
            if id_ in rows and name not in (rows[id_].name, *rows[id_].aliases):
                rows[id_] = rows[id_]._replace(aliases=tuple(sorted((*rows[id_].aliases, name))))
        return rows

    def _select(self, clause: str, *parameters: object) -> list[EntityRow]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM entities {clause}", parameters)
        return self.labelled(
            EntityRow(id_, key, name, type_, passages, bool(defined), vector, _aliases(aliases), source, text)
            for id_, key, name, type_, passages, defined, vector, aliases, source, text in rows
        )


def _summary(
    id_: str, mentions: Sequence[_MentionRow], renames: Mapping[str, str], redirects: Mapping[str, str]
) -> EntityRow:
    key = redirects.get(mentions[0].key, mentions[0].key)
    own = [mention for mention in mentions if mention.key == key] or mentions
    name = renames.get(id_) or _commonest(mention.name for mention in own)
    best = max(mentions, key=lambda m: (bool(m.description), m.defines, m.about, m.times))
    spellings = {fold(alias): alias for m in mentions for alias in (m.name, *_aliases(m.aliases))}
    return EntityRow(
        id=id_,
        key=key,
        name=name,
        type=_commonest([mention.type for mention in own if mention.type != UNTYPED_NAME] or [UNTYPED_NAME]),
        passages=len({mention.passage_id for mention in mentions}),
        defined=any(mention.about for mention in mentions),
        vector_key=vector_key(name_text(name)),
        aliases=tuple(sorted(alias for folded, alias in spellings.items() if folded != fold(name))),
        description_passage_id=best.passage_id if best.description else None,
        description=best.description,
    )


def _aliases(stored: str) -> tuple[str, ...]:
    return () if stored == "[]" else tuple(json.loads(stored))


def _commonest(values: Iterable[str]) -> str:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value))
