"""Users' corrections to the graph, and the redirects that they add up to."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime

from retrieval.records.edits import Edit, EditKind
from retrieval.stores.tables.base import Table
from retrieval.stores.tables.mentions import Redirects


class EditTable(Table):
    def all(self) -> list[Edit]:
        """Oldest first."""
        cursor = self._db.execute("SELECT * FROM edits ORDER BY id")
        names = [column[0] for column in cursor.description]
        return [Edit.model_validate(dict(zip(names, row, strict=True))) for row in cursor]

    def add(self, kind: EditKind, subject: str, value: str, summary: str) -> Edit:
        made = datetime.now(UTC)
        id_ = self._value(
            "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
            kind,
            subject,
            value,
            summary,
            made.isoformat(),
        )
        return Edit(id=id_, kind=kind, subject=subject, value=value, summary=summary, made=made)

    def delete(self, edit_id: int) -> None:
        self._db.execute("DELETE FROM edits WHERE id = ?", (edit_id,))

    def hidden_relations(self) -> set[str]:
        return set(self._column("SELECT subject FROM edits WHERE kind = 'hide relation'"))

    def redirects(self) -> dict[str, str | None]:
        return self._memo.get("redirects", lambda: dict(self._db.execute("SELECT key, target FROM redirects")))

    def set_redirects(self, redirects: Redirects) -> None:
        self._db.execute("DELETE FROM redirects")
        self._db.executemany("INSERT INTO redirects VALUES (?, ?)", redirects.items())


def work_out_redirects(edits: Sequence[Edit], short_forms: Mapping[str, Collection[str]]) -> dict[str, str | None]:
    """Users' merges come first. A short form then joins its long form, if it has only one meaning."""
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while key in parents:
            key = parents[key]
        return key

    def merge(key: str, into: str) -> None:
        if root(key) != root(into):
            parents[root(key)] = root(into)

    for edit in edits:
        if edit.kind == "merge":
            merge(edit.subject, edit.value)
    for short_key in sorted(short_forms.keys() - parents.keys()):
        if len(meanings := {root(key) for key in short_forms[short_key]}) == 1:
            merge(short_key, meanings.pop())
    hidden = {root(edit.subject) for edit in edits if edit.kind == "hide entity"}
    return {key: None if root(key) in hidden else root(key) for key in parents.keys() | hidden}
