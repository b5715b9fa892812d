"""The whole library's themes, kept in the catalog until it changes, so that the next process need not work them out."""

import logging
from importlib.metadata import version

from retrieval.errors import StoreError
from retrieval.index.scope import resolve_scope
from retrieval.overview.themes import theme_map
from retrieval.records.filters import Filters
from retrieval.records.overview import ThemeMap
from retrieval.resources import Resources
from retrieval.stores import locks
from retrieval.stores.tables import Tables
from retrieval.stores.tables.meta import KEPT_THEMES

log = logging.getLogger(__name__)


def kept_theme_map(resources: Resources, filters: Filters) -> ThemeMap:
    with resources.catalog.snapshot() as tables:
        scope, revision = resolve_scope(tables, filters), tables.meta.revision
        if scope.passages is not None or not tables.passages.count():
            return theme_map(tables, scope)
        kept: ThemeMap | None = tables.cache.held(KEPT_THEMES) or _stored(tables)
        tables.cache.put(KEPT_THEMES, found := kept or theme_map(tables, scope))
    if kept is None and not resources.settings.read_only:
        _store(resources, revision, found)
    return found


def _stored(tables: Tables) -> ThemeMap | None:
    held = tables.meta.get(KEPT_THEMES)
    return ThemeMap.model_validate(held["map"]) if held and held["by"] == version("hoplight") else None


def _store(resources: Resources, revision: int, found: ThemeMap) -> None:
    """Without waiting for a writer, whose change will outdate them anyway."""
    if (lock := locks.try_acquire(resources.folder.writer_lock)) is None:
        return
    try:
        with lock, resources.catalog.writing() as tables:
            if tables.meta.revision == revision:
                tables.meta.set(KEPT_THEMES, {"by": version("hoplight"), "map": found.model_dump(mode="json")})
    except StoreError as error:
        log.warning("The themes could not be kept, and will be worked out again. %s", error)
