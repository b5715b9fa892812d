"""What analysts keep to come back to: findings, named search settings, and runs."""

from collections.abc import Mapping, Sequence

from retrieval.records.judging import Finding, SavedRun
from retrieval.records.search import SearchOptions
from retrieval.stores.tables.base import CatalogTable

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
