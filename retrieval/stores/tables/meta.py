"""Single values that a library records about itself, and the cache of LLM replies."""

import json
from collections.abc import Collection
from typing import Any

from retrieval.stores.tables.base import EACH, CatalogTable, each

# They quote the documents, so they last only until the next change.
KEPT_THEMES = "themes"
# What of the catalog may still hold deleted text: its "journal", or the "whole" of it.
OWED_SCRUB = "owed scrub"


class MetaTable(CatalogTable):
    def get(self, name: str, default: Any = None) -> Any:
        value = self._value("SELECT value FROM meta WHERE name = ?", name)
        return default if value is None else json.loads(value)

    def set(self, name: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))

    @property
    def revision(self) -> int:
        """Grows with each change that can alter a search's result."""
        return int(self.get("revision"))

    def note_erased(self, *, passages: int = 0, documents: int = 0) -> None:
        """Count what was deleted since the library's files were last scrubbed."""
        erased = self.get("erased") or {"passages": 0, "documents": 0}
        self.set("erased", {"passages": erased["passages"] + passages, "documents": erased["documents"] + documents})

    def touch(self) -> None:
        self.set("revision", self.revision + 1)
        self._db.execute("DELETE FROM meta WHERE name = ?", (KEPT_THEMES,))


class ReplyTable(CatalogTable):
    def get(self, key: str) -> str | None:
        reply: str | None = self._value("SELECT reply FROM llm_replies WHERE key = ?", key)
        return reply

    def put(self, key: str, reply: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO llm_replies VALUES (?, ?)", (key, reply))

    def drop_quoting(self, erased: Collection[str]) -> None:
        """Those that quote these texts, or name something from them, where the library no longer has those words."""
        rows = self._db.execute(
            """SELECT r.key, t.key = 'evidence', atom, lower(atom) IN (
                SELECT lower(text) FROM evidence UNION SELECT lower(name) FROM mentions
                UNION SELECT lower(description) FROM mentions)
            FROM llm_replies r, json_tree(iif(json_valid(reply), reply, '{}')) t
            WHERE t.key IN ('name', 'source', 'target', 'evidence') AND atom <> ''"""
        ).fetchall()
        # A reply about a passage that stays may name things that were never made entities.
        current = {key for key, is_quotation, _, is_known in rows if is_quotation and is_known}
        text, quoting = " ".join(" ".join(erased).split()).casefold(), set()
        for key, is_quotation, words, is_known in rows:
            is_suspect = not is_known and key not in quoting and (is_quotation or key not in current)
            if is_suspect and " ".join(str(words).split()).casefold() in text:
                quoting.add(key)
        self._db.execute(f"DELETE FROM llm_replies WHERE key IN {EACH}", (each(quoting),))

    def any(self) -> bool:
        return self._value("SELECT 1 FROM llm_replies LIMIT 1") is not None
