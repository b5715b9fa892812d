"""Questions, judged items and judgments. None of them changes what a search finds."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retrieval.records.graph import Edge, Fact
from retrieval.records.judging import Item, ItemKind, JudgedQuestion, JudgeRole, Judgment, judge_key
from retrieval.stores.tables.base import EACH, CatalogTable, each
from retrieval.stores.tables.meta import MetaTable

_REMEMBERED_CHANGES = 300
_ITEM_COLUMNS = ("id", "kind", "document_id", "external_id", "digest", "start", "end", "citation", "fact", "text")


class ItemAnchor(NamedTuple):
    """As much of an item as it takes to find it in the library again."""

    id: str
    kind: ItemKind
    document_id: str
    external_id: str | None
    digest: str
    start: int
    citation: str


class QuestionTable(CatalogTable):
    def all(self) -> dict[str, JudgedQuestion]:
        """By id, oldest first."""
        return self._select("ORDER BY rowid")

    def in_set(self, name: str) -> dict[str, JudgedQuestion]:
        return self._select("JOIN question_sets s ON question_id = id WHERE name = ? ORDER BY s.rowid", name)

    def get(self, question_id: str) -> JudgedQuestion | None:
        return self._select("WHERE id = ?", question_id).get(question_id)

    def with_text(self, text: str) -> JudgedQuestion | None:
        return next(iter(self._select("WHERE key = ? ORDER BY rowid", text.casefold()).values()), None)

    def sets(self) -> dict[str, list[str]]:
        """Each set's question ids, by name."""
        found: dict[str, list[str]] = {}
        for name, id_ in self._db.execute("SELECT name, question_id FROM question_sets ORDER BY rowid"):
            found.setdefault(name, []).append(id_)
        return found

    def put(self, questions: Iterable[JudgedQuestion]) -> None:
        self._db.executemany(
            "INSERT INTO questions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET need = excluded.need",
            ((id_, text.casefold(), text, need) for id_, text, need in questions),
        )

    def reword(self, question_id: str, text: str) -> None:
        self._db.execute("UPDATE questions SET key = ?, text = ? WHERE id = ?", (text.casefold(), text, question_id))

    def delete(self, ids: Sequence[str]) -> None:
        for table, column in (("questions", "id"), ("question_sets", "question_id"), ("run_results", "question_id")):
            self._db.execute(f"DELETE FROM {table} WHERE {column} IN {EACH}", (each(ids),))

    def rename_set(self, name: str, new_name: str) -> None:
        self._db.execute("UPDATE question_sets SET name = ? WHERE name = ?", (new_name, name))

    def join_set(self, name: str, ids: Iterable[str]) -> int:
        """How many were not in it yet."""
        rows = [(name, id_) for id_ in ids]
        return self._db.executemany("INSERT OR IGNORE INTO question_sets VALUES (?, ?)", rows).rowcount

    def leave_set(self, name: str, ids: Sequence[str]) -> None:
        """A question lasts while a set, a judgment or a run has it."""
        self._db.execute(f"DELETE FROM question_sets WHERE name = ? AND question_id IN {EACH}", (name, each(ids)))
        used = " UNION ".join(f"SELECT question_id FROM {t}" for t in ("question_sets", "judgments", "run_results"))
        self._db.execute(f"DELETE FROM questions WHERE id NOT IN ({used})")

    def _select(self, clause: str, *parameters: object) -> dict[str, JudgedQuestion]:
        rows = self._db.execute(f"SELECT id, text, need FROM questions {clause}", parameters)
        return {row[0]: JudgedQuestion(*row) for row in rows}


class ItemTable(CatalogTable):
    def get(self, ids: Iterable[str]) -> dict[str, Item]:
        items = {}
        for row in self._db.execute(f"SELECT * FROM items WHERE id IN {EACH}", (each(ids),)):
            fields = dict(zip(_ITEM_COLUMNS, row, strict=True))
            items[row[0]] = Item(**fields | {"fact": fields["fact"] and Fact.model_validate_json(fields["fact"])})
        return items

    def anchors(self, ids: Iterable[str]) -> list[ItemAnchor]:
        rows = self._db.execute(f"SELECT {', '.join(ItemAnchor._fields)} FROM items WHERE id IN {EACH}", (each(ids),))
        return list(map(ItemAnchor._make, rows))

    def put(self, items: Iterable[Item]) -> None:
        rows = (vars(item) | {"fact": item.fact and item.fact.model_dump_json()} for item in items)
        self._db.executemany(f"INSERT OR IGNORE INTO items VALUES (:{', :'.join(_ITEM_COLUMNS)})", rows)

    def drop_unused(self) -> None:
        self._db.execute(
            "DELETE FROM items WHERE id NOT IN (SELECT item_id FROM judgments UNION SELECT item_id FROM run_results)"
        )

    def is_stated(self, edge: Edge) -> bool:
        """Whether the library still says this of these two entities in the same sentence, in whatever passage."""
        query = """SELECT 1 FROM live_relations r JOIN evidence e ON e.id = evidence_id
            WHERE type = :type AND text = :description AND (
                (source_id, target_id) = (:source, :target)
                OR (NOT directed AND (source_id, target_id) = (:target, :source))
            )
            AND r.passage_id IN (
                SELECT passage_id FROM mentions WHERE entity_id = :source
                INTERSECT SELECT passage_id FROM mentions WHERE entity_id = :target
            )"""
        return self._db.execute(query, vars(edge)).fetchone() is not None

    def passage_texts(self) -> Iterable[tuple[str, str, int, str]]:
        """The id, document, start and text of every passage in the library."""
        return self._db.execute("SELECT id, document_id, start, content FROM passages")


class JudgmentTable(CatalogTable):
    @property
    def version(self) -> int:
        """Grows with each change to the judgments, which the library's revision ignores."""
        return int(MetaTable(self._db, None).get("judgments version", 0))

    def all(self) -> list[Judgment]:
        return list(map(Judgment._make, self._db.execute("SELECT * FROM judgments")))

    def of_question(self, question_id: str) -> list[Judgment]:
        rows = self._db.execute("SELECT * FROM judgments WHERE question_id = ?", (question_id,))
        return list(map(Judgment._make, rows))

    def get(self, question_id: str, item_id: str, role: JudgeRole, judge: str) -> Judgment | None:
        query = "SELECT * FROM judgments WHERE (question_id, item_id, role, judge) = (?, ?, ?, ?)"
        return next(map(Judgment._make, self._db.execute(query, (question_id, item_id, role, judge))), None)

    def with_wrong_hops(self) -> list[Judgment]:
        return list(map(Judgment._make, self._db.execute("SELECT * FROM judgments WHERE wrong_hops <> ''")))

    def spelling(self, judge: str) -> str:
        """The name as this judge's judgments have it."""
        if self._value("SELECT 1 FROM judgments WHERE judge = ?", judge):
            return judge
        names = self._column("SELECT DISTINCT judge FROM judgments")
        return next((name for name in names if judge_key(name) == judge_key(judge)), judge)

    def changed_since(self, version: int) -> set[str] | None:
        """Ids of the questions whose judgments have changed; None where that is no longer known."""
        recent, count = self._recent_changes(), self.version - version
        return set(recent[len(recent) - count :]) if 0 <= count <= len(recent) else None

    def put(self, judgments: Sequence[Judgment]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", judgments)
        self._changed({judgment.question_id for judgment in judgments})

    def delete(self, keys: Iterable[tuple[str, str, JudgeRole, str]]) -> None:
        """Each key is a judgment's first four fields."""
        rows = list(keys)
        self._db.executemany("DELETE FROM judgments WHERE (question_id, item_id, role, judge) = (?, ?, ?, ?)", rows)
        self._changed({row[0] for row in rows})

    def _recent_changes(self) -> list[str]:
        return list(MetaTable(self._db, None).get("judged lately", []))

    def _changed(self, question_ids: set[str]) -> None:
        """The version grows by one for each question, so that it also counts back along the recent changes."""
        meta = MetaTable(self._db, None)
        meta.set("judged lately", [*self._recent_changes(), *question_ids][-_REMEMBERED_CHANGES:])
        meta.set("judgments version", self.version + len(question_ids))


def upgrade_judgments(db: sqlite3.Connection) -> None:
    """From formats 1 and 2, where one judge could have several spellings, and a kept fact no strength."""
    stored = sorted(map(Judgment._make, db.execute("SELECT * FROM judgments")), key=lambda judgment: judgment.made)
    spellings = {judge_key(name): name for name in sorted({judgment.judge for judgment in stored}, reverse=True)}
    latest: dict[tuple[str, ...], Judgment] = {}
    for judgment in stored:
        judgment = judgment._replace(judge=spellings[judge_key(judgment.judge)])
        if earlier := latest.get(judgment[:4]):
            said = f"Earlier ({earlier.made[:10]}): {earlier.status if earlier.grade is None else earlier.grade}."
            judgment = judgment._replace(note=f"{judgment.note}\n{said} {earlier.note}".strip())
        latest[judgment[:4]] = judgment
    db.execute("DELETE FROM judgments")
    db.executemany("INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", latest.values())

    def with_strength(record: dict[str, object]) -> dict[str, object]:
        unrated = {"strength": "suggested", "reason": "It was kept before paths were rated. Read its sentences."}
        return record | unrated if "steps" in record and not record.get("reason") else record

    for table, column in (("items", "fact"), ("findings", "finding")):
        rows = db.execute(f"SELECT {column}, id FROM {table} WHERE {column} IS NOT NULL").fetchall()
        upgraded = ((json.dumps(json.loads(record, object_hook=with_strength)), id_) for record, id_ in rows)
        db.executemany(f"UPDATE {table} SET {column} = ? WHERE id = ?", upgraded)
