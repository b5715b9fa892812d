"""What analysts keep to come back to: findings, search settings, runs, review tables and verdicts on answers."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

from retrieval.records.base import stable_id
from retrieval.records.grid import GridCell, ReviewTable, Verdict, question_key
from retrieval.records.judging import Finding, Item, Quotes, SavedRun, judge_key, stands_in, unspaced
from retrieval.records.search import SearchOptions
from retrieval.stores.tables.base import EACH, CatalogTable, each
from retrieval.stores.tables.documents import DocumentTable
from retrieval.stores.tables.judgments import ItemTable, JudgmentTable
from retrieval.stores.tables.meta import MetaTable

# Item ids with their scores, best first, by question id.
RunResults = Mapping[str, Sequence[tuple[str, float]]]


class FindingTable(CatalogTable):
    def all(self) -> list[Finding]:
        """Oldest first."""
        return list(map(Finding.model_validate_json, self._column("SELECT finding FROM findings ORDER BY rowid")))

    def get(self, finding_id: str) -> Finding | None:
        found = self._value("SELECT finding FROM findings WHERE id = ?", finding_id)
        return None if found is None else Finding.model_validate_json(found)

    def put(self, finding: Finding) -> None:
        self._db.execute(
            "INSERT INTO findings VALUES (?, ?) ON CONFLICT DO UPDATE SET finding = excluded.finding",
            (finding.id, finding.model_dump_json()),
        )

    def delete(self, finding_id: str) -> None:
        self._db.execute("DELETE FROM findings WHERE id = ?", (finding_id,))


class SavedSettingsTable(CatalogTable):
    def all(self) -> dict[str, SearchOptions]:
        rows = self._db.execute("SELECT name, options FROM saved_settings ORDER BY rowid")
        return {name: SearchOptions.model_validate_json(options) for name, options in rows}

    def put(self, name: str, options: SearchOptions) -> None:
        self._db.execute(
            "INSERT INTO saved_settings VALUES (?, ?)", (name, options.model_dump_json(exclude_unset=True))
        )

    def delete(self, name: str) -> None:
        self._db.execute("DELETE FROM saved_settings WHERE name = ?", (name,))


class RunTable(CatalogTable):
    def all(self) -> dict[str, SavedRun]:
        return {row[0]: SavedRun(*row) for row in self._db.execute("SELECT * FROM runs ORDER BY rowid")}

    def results(self, name: str) -> RunResults:
        found: dict[str, list[tuple[str, float]]] = {}
        query = "SELECT question_id, item_id, score FROM run_results WHERE run = ? ORDER BY question_id, rank"
        for question_id, item_id, score in self._db.execute(query, (name,)):
            # Rank 0 records a question for which the run found nothing.
            found.setdefault(question_id, []).extend([(item_id, score)] if item_id else [])
        return found

    def put(self, run: SavedRun, results: RunResults) -> None:
        self._db.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", run)
        self._db.executemany(
            "INSERT INTO run_results VALUES (?, ?, ?, ?, ?)",
            (
                (run.name, question_id, rank, item_id, score)
                for question_id, ranking in results.items()
                for rank, (item_id, score) in (enumerate(ranking, 1) if ranking else [(0, ("", 0.0))])
            ),
        )

    def delete(self, name: str) -> None:
        self._db.execute("DELETE FROM runs WHERE name = ?", (name,))
        self._db.execute("DELETE FROM run_results WHERE run = ?", (name,))


class ReviewTableTable(CatalogTable):
    def all(self) -> dict[str, ReviewTable]:
        rows = self._db.execute("SELECT name, review FROM review_tables ORDER BY name")
        return {name: ReviewTable.model_validate_json(review) for name, review in rows}

    def put(self, table: ReviewTable) -> None:
        self._db.execute("INSERT OR REPLACE INTO review_tables VALUES (?, ?)", (table.name, table.model_dump_json()))

    def delete(self, name: str) -> None:
        self._db.execute("DELETE FROM review_tables WHERE name = ?", (name,))


class CellTable(CatalogTable):
    """A document's cells go when any of its passages does."""

    def read_by(self, reader: str, question: str, bases: Mapping[str, str]) -> dict[str, GridCell]:
        """By document id, those that were read from the same passages as `bases` stand for."""
        rows = self._db.execute(
            f"SELECT document_id, basis, cell FROM cells WHERE document_id IN {EACH} AND question = ? AND reader = ?",
            (each(bases), question, reader),
        )
        return {id_: GridCell.model_validate_json(cell) for id_, basis, cell in rows if bases[id_] == basis}

    def put(self, reader: str, basis: str, cell: GridCell) -> None:
        """Nothing is kept of a document that was removed while it was being read."""
        self._db.execute(
            "INSERT OR REPLACE INTO cells SELECT id, ?, ?, ?, ? FROM documents WHERE id = ?",
            (cell.question, reader, basis, cell.model_dump_json(), cell.document_id),
        )


class VerdictTable(CatalogTable):
    def all(self) -> list[Verdict]:
        """The latest first."""
        return list(map(Verdict.model_validate_json, self._column("SELECT verdict FROM verdicts ORDER BY rowid DESC")))

    def on(self, question: str) -> list[Verdict]:
        """The latest first."""
        rows = self._column("SELECT verdict FROM verdicts WHERE key = ? ORDER BY rowid DESC", question_key(question))
        return list(map(Verdict.model_validate_json, rows))

    def replacing_figures(self, document_id: str) -> list[Verdict]:
        """The latest first."""
        query = """SELECT verdict FROM verdicts WHERE json_extract(verdict, '$.source_id') = ?
            AND json_extract(verdict, '$.misread') NOT NULL ORDER BY rowid DESC"""
        return list(map(Verdict.model_validate_json, self._column(query, document_id)))

    def put(self, verdict: Verdict) -> None:
        row = (*_verdict_key(verdict), verdict.model_dump_json())
        self._db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?)", row)

    def delete(self, verdicts: Iterable[Verdict]) -> None:
        query = "DELETE FROM verdicts WHERE (key, document_id, judge) = (?, ?, ?)"
        self._db.executemany(query, map(_verdict_key, verdicts))


class QuoteTable(CatalogTable):
    """The copies of documents' text in judgments, findings, verdicts and saved runs."""

    def of(self, document_ids: Collection[str]) -> Quotes:
        quotes = self._quoting(document_ids)
        items = each(item.id for item in self._items(quotes))
        return Quotes(
            self._value(f"SELECT count(*) FROM judgments WHERE item_id IN {EACH}", items),
            sum(any(map(quotes, finding.items)) for finding in FindingTable(self._db, None).all()),
            len(self._verdicts(document_ids)),
        )

    def delete(self, document_ids: Collection[str]) -> Quotes:
        """A kept view loses only those of its items."""
        found, quotes = self.of(document_ids), self._quoting(document_ids)
        judgments, findings = JudgmentTable(self._db, None), FindingTable(self._db, None)
        quoting = {item.id for item in self._items(quotes)}
        judgments.delete(judgment[:4] for judgment in judgments.all() if judgment.item_id in quoting)
        self.blank_runs(document_ids)
        for finding in (finding for finding in findings.all() if any(map(quotes, finding.items))):
            if left := tuple(item for item in finding.items if not quotes(item)):
                # The marks of a link are sentences.
                parameters = {name: values for name, values in finding.parameters.items() if name != "marks"}
                findings.put(finding.model_copy(update={"items": left, "parameters": parameters}))
            else:
                findings.delete(finding.id)
        VerdictTable(self._db, None).delete(self._verdicts(document_ids))
        MetaTable(self._db, None).touch()
        return found

    def blank_runs(self, document_ids: Collection[str]) -> None:
        """Take out the text that only saved runs hold. They keep the rank, and know the text if it comes back."""
        judged, items = set(self._column("SELECT item_id FROM judgments")), ItemTable(self._db, None)
        blanks = {item.id: _blank(item) for item in self._items(self._quoting(document_ids)) if item.id not in judged}
        items.put(blanks.values())
        self._db.execute(
            "UPDATE run_results SET item_id = blank.value FROM json_each(?) blank WHERE item_id = blank.key",
            (json.dumps({id_: blank.id for id_, blank in blanks.items()}),),
        )
        items.drop_unused()

    def _quoting(self, document_ids: Collection[str]) -> Callable[[Item], bool]:
        """An item from another library, or from an earlier adding of the file, is known by its text."""
        documents, ids = DocumentTable(self._db, None), set(document_ids)
        here = set(self._column("SELECT id FROM documents"))

        @cache
        def text() -> str:
            return unspaced("".join(stored.parsed.text for id_ in ids if (stored := documents.stored(id_))))

        def quotes(item: Item) -> bool:
            held = ((id_, quoted) for id_, quoted in item.quotations if quoted)
            return any(id_ in ids or (id_ not in here and stands_in(quoted, text())) for id_, quoted in held)

        return quotes

    def _items(self, quotes: Callable[[Item], bool]) -> list[Item]:
        return list(filter(quotes, ItemTable(self._db, None).get(self._column("SELECT id FROM items")).values()))

    def _verdicts(self, document_ids: Collection[str]) -> list[Verdict]:
        ids = set(document_ids)
        return [v for v in VerdictTable(self._db, None).all() if v.document_id in ids or v.source_id in ids]


def _blank(item: Item) -> Item:
    kind = "passage" if item.fact else item.kind
    emptied = {"id": stable_id("blank", item.id), "kind": kind, "citation": "Removed", "fact": None, "text": ""}
    return item.model_copy(update=emptied)


def _verdict_key(verdict: Verdict) -> tuple[str, str, str]:
    return verdict.key, verdict.document_id, judge_key(verdict.judge)
