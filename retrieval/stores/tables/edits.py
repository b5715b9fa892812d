"""Users' corrections to the graph, and the redirects that they add up to."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime

from retrieval.records.edits import Edit, EditKind
from retrieval.stores.tables.base import CatalogTable
from retrieval.stores.tables.mentions import Redirects
from retrieval.text.keys import entity_key


class EditTable(CatalogTable):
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
        signatures = self._column("SELECT subject || ' ' || value FROM edits WHERE kind = 'hide relation'")
        return set(" ".join(signatures).split())

    def also_hide(self, signature: str, successor: str) -> None:
        """The edit that hides one relation now hides the one that a new extraction made of it."""
        self._db.execute(
            """UPDATE edits SET value = trim(value || ' ' || :successor) WHERE kind = 'hide relation'
            AND instr(subject || ' ' || value, :signature) AND NOT instr(subject || ' ' || value, :successor)""",
            {"signature": signature, "successor": successor},
        )

    def blank_lapsed(self) -> None:
        """A hidden relation's summary quotes its sentence, and goes with the last passage that has it."""
        self._db.execute(
            """UPDATE edits SET summary = 'Hid a relation whose sentence has since gone' WHERE kind = 'hide relation'
            AND NOT EXISTS (SELECT 1 FROM relations WHERE hidden AND instr(subject || ' ' || value, signature))"""
        )

    def redirects(self) -> dict[str, str | None]:
        return self._cache.get("redirects", lambda: dict(self._db.execute("SELECT key, target FROM redirects")))

    def set_redirects(self, redirects: Redirects) -> None:
        self._db.execute("DELETE FROM redirects")
        self._db.executemany("INSERT INTO redirects VALUES (?, ?)", redirects.items())


def split_key(key: str, edit: Edit) -> str:
    """The key that a name has in the documents that the edit split off."""
    return f"{key}@{edit.id}"


def work_out_redirects(
    edits: Sequence[Edit], short_forms: Mapping[str, Collection[str]], unused: Collection[str] = ()
) -> dict[str, str | None]:
    """Users' merges and names come first. A short form then joins its long form, if it has only one meaning.

    `unused` are the keys that no passage has. An edit of one of those goes to the long form that took its place.
    """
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
    for edit in edits:
        if edit.kind == "rename" and (new_key := entity_key(edit.value)) and new_key not in parents:
            merge(new_key, edit.subject)
    edited = set(parents)
    for short_key in sorted(short_forms):
        if len(meanings := {root(key) for key in short_forms[short_key]}) > 1:
            continue
        if short_key not in edited:
            merge(short_key, meanings.pop())
        elif short_key in unused:
            merge(meanings.pop(), short_key)
    for edit in (edit for edit in edits if edit.kind == "split"):
        for key in [key for key in parents if root(key) == root(edit.subject)]:
            merge(split_key(key, edit), split_key(root(edit.subject), edit))
    hidden = {root(edit.subject) for edit in edits if edit.kind == "hide entity"}
    return {key: None if root(key) in hidden else root(key) for key in parents.keys() | hidden}
