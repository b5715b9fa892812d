"""Single values that a library records about itself, and the cache of LLM replies."""

import json
from typing import Any

from retrieval.stores.tables.base import CatalogTable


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

    def touch(self) -> None:
        self.set("revision", self.revision + 1)


class ReplyTable(CatalogTable):
    def get(self, key: str) -> str | None:
        reply: str | None = self._value("SELECT reply FROM llm_replies WHERE key = ?", key)
        return reply

    def put(self, key: str, reply: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO llm_replies VALUES (?, ?)", (key, reply))
