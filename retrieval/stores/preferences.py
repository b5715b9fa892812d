"""What a library remembers about how to search it: tuned options and synonyms."""

from collections.abc import Iterable

from pydantic import BaseModel

from retrieval.records.base import valid_text
from retrieval.records.search import SearchOptions
from retrieval.stores.catalog import Catalog

_WEIGHTS = {"semantic_weight", "keyword_weight"}


class Preferences:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def tuned(self) -> SearchOptions:
        """The library's default options. `model_fields_set` names those that were tuned."""
        with self._catalog.snapshot() as tables:
            return SearchOptions.model_validate(tables.meta.get("tuned options", {}))

    def set_tuned(self, options: SearchOptions) -> None:
        """Keeps the fields that were given, so `SearchOptions()` returns to the built-in defaults."""
        self._store("tuned options", options.model_dump(mode="json", exclude_unset=True))

    def with_tuned[T: BaseModel](self, options: T) -> T:
        """Search or graph options, with the library's tuned value for each field that was not given."""
        tuned, given = self.tuned(), options.model_fields_set
        names = (tuned.model_fields_set & type(options).model_fields.keys()) - given
        # The two weights are one choice, and were tuned for one kind of fusion.
        other_fusion = "fusion" in given and getattr(options, "fusion", None) != tuned.fusion
        if other_fusion or given & _WEIGHTS:
            names -= _WEIGHTS
        return options.model_copy(update={name: getattr(tuned, name) for name in names})

    def synonyms(self) -> list[list[str]]:
        """Groups of words or phrases that mean the same."""
        with self._catalog.snapshot() as tables:
            return list(tables.meta.get("synonyms", []))

    def set_synonyms(self, groups: Iterable[Iterable[str]]) -> None:
        cleaned = ([" ".join(valid_text(word).split()) for word in group if word.strip()] for group in groups)
        self._store("synonyms", [group for group in cleaned if group])

    def _store(self, name: str, value: object) -> None:
        with self._catalog.writing() as tables:
            tables.meta.set(name, value)
            tables.meta.touch()
