"""Questions, judged items and judgments. None of them changes what a search finds."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from retrieval.records.graph import Edge, Fact
from retrieval.records.judging import Item, ItemKind, Judgment, Question, Role
from retrieval.stores.tables.base import EACH, Table, each
from retrieval.stores.tables.meta import MetaTable

_REMEMBERED_CHANGES = 300
_ITEM_COLUMNS = ("id", "kind", "document_id", "external_id", "digest", "start", "end", "citation", "fact", "text")


class Anchor(NamedTuple):
    """As much of an item as it takes to find it in the library again."""

    id: str
    kind: ItemKind
    document_id: str
    external_id: str | None
    digest: str
    start: int


class QuestionTable(Table):
    def all(self) -> dict[str, Question]:
        """By id, oldest first."""
        return self._select("ORDER BY rowid")

    def in_set(self, name: str) -> dict[str, Question]:
        return self._select("JOIN question_sets s ON question_id = id WHERE name = ? ORDER BY s.rowid", name)

    def get(self, question_id: str) -> Question | None:
        return self._select("WHERE id = ?", question_id).get(question_id)

    def with_text(self, text: str) -> Question | None:
        return next(iter(self._select("WHERE key = ? ORDER BY rowid", text.casefold()).values()), None)

    def set_sizes(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT name, count(*) FROM question_sets GROUP BY name ORDER BY min(rowid)"))

    def put(self, questions: Iterable[Question]) -> None:
        self._db.executemany(
            "INSERT INTO questions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET need = excluded.need",
            ((id_, text.casefold(), text, need) for id_, text, need in questions),
        )

    def join_set(self, name: str, ids: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO question_sets VALUES (?, ?)", ((name, id_) for id_ in ids))

    def leave_set(self, name: str, ids: Sequence[str]) -> None:
        """A question lasts while a set, a judgment or a run has it."""
        self._db.execute(f"DELETE FROM question_sets WHERE name = ? AND question_id IN {EACH}", (name, each(ids)))
        used = " UNION ".join(f"SELECT question_id FROM {t}" for t in ("question_sets", "judgments", "run_results"))
        self._db.execute(f"DELETE FROM questions WHERE id NOT IN ({used})")

    def _select(self, clause: str, *parameters: object) -> dict[str, Question]:
        rows = self._db.execute(f"SELECT id, text, need FROM questions {clause}", parameters)
        return {row[0]: Question(*row) for row in rows}


class ItemTable(Table):
    def get(self, ids: Iterable[str]) -> dict[str, Item]:
        items = {}
        for row in self._db.execute(f"SELECT * FROM items WHERE id IN {EACH}", (each(ids),)):
            fields = dict(zip(_ITEM_COLUMNS, row, strict=True))
            items[row[0]] = Item(**fields | {"fact": fields["fact"] and Fact.model_validate_json(fields["fact"])})
        return items

    def anchors(self, ids: Iterable[str]) -> list[Anchor]:
        rows = self._db.execute(f"SELECT {', '.join(Anchor._fields)} FROM items WHERE id IN {EACH}", (each(ids),))
        return list(map(Anchor._make, rows))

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


class JudgmentTable(Table):
    @property
    def version(self) -> int:
        """Grows with each change to the judgments, which the library's revision ignores."""
        return int(MetaTable(self._db, None).get("judgments version", 0))

    def memory(self, name: Hashable) -> dict[Any, Any]:
        """A place for what stays true until the library's next revision."""
        return self._memo.get(("judging", name), dict)

    def all(self) -> list[Judgment]:
        return list(map(Judgment._make, self._db.execute("SELECT * FROM judgments")))

    def of_question(self, question_id: str) -> list[Judgment]:
        rows = self._db.execute("SELECT * FROM judgments WHERE question_id = ?", (question_id,))
        return list(map(Judgment._make, rows))

    def changed_since(self, version: int) -> set[str] | None:
        """Ids of the questions whose judgments have changed; None where that is no longer known."""
        recent, count = self._recent_changes(), self.version - version
        return set(recent[len(recent) - count :]) if 0 <= count <= len(recent) else None

    def put(self, judgments: Sequence[Judgment]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", judgments)
        self._changed({judgment.question_id for judgment in judgments})

    def delete(self, keys: Iterable[tuple[str, str, Role, str]]) -> None:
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
