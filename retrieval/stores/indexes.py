"""Keeping Milvus and FalkorDB in step with the catalog.

Every step can be repeated, and the catalog forgets what is pending only once both stores have it. So
whoever comes next, reader or writer, finishes the work of a process that was killed.
"""

import time
from collections.abc import Callable
from functools import partial
from itertools import batched

from retrieval.errors import IndexFailedError
from retrieval.records.base import Progress, no_progress
from retrieval.stores import index_rows, locks
from retrieval.stores.catalog import Catalog
from retrieval.stores.connections import Connection, Connector
from retrieval.stores.falkor import GraphCounts
from retrieval.stores.folder import LibraryFolder
from retrieval.stores.milvus import ENTITIES, LAYOUTS, PASSAGES, RELATIONS
from retrieval.stores.tables import Tables

_PASSAGES_A_BATCH = 200
_ENTITIES_A_BATCH = 2_000
_PAUSE_SECONDS = 0.3
# A change is minor if it touches less than this share of a library that has more than this many passages.
_MINOR_SHARE = 0.01
LARGE_LIBRARY = 2_000
_INDEXING = "Indexing"
_REBUILDING = "Rebuilding the indexes from the catalog"
REBUILT = "The indexes were missing or out of step, and have been rebuilt from the catalog."
STILL_INDEXING = "Documents are still being indexed, so the newest may be missing from these results."


class Indexes:
    def __init__(self, folder: LibraryFolder, catalog: Catalog, connector: Connector) -> None:
        self._folder, self._catalog, self.connector = folder, catalog, connector
        self._checked: Connection | None = None

    def for_search(self) -> tuple[Connection, list[str]]:
        """The stores, repaired if need be, and notices about their state."""
        return self._twice(self._for_search)

    def catch_up(self, progress: Progress = no_progress, *, rebuild: bool = False) -> bool:
        """Bring both stores up to date, and say whether that took a rebuild. Hold the writer lock."""
        return self._twice(lambda: self._catch_up(progress, rebuild=rebuild))

    def catch_up_if_worth_it(self, progress: Progress) -> None:
        """Starting a large library's stores costs far more than a minor change, so the next search indexes that."""
        if not (self.connector.is_embedded and not self.connector.host_runs and self.only_lack_a_minor_change()):
            self.catch_up(progress)

    def only_lack_a_minor_change(self) -> bool:
        with self._catalog.reading() as tables:
            indexed = tables.meta.get("indexed")
            return indexed is not None and indexed["location"] == self.connector.location and _is_minor(tables)

    def _twice[T](self, attempt: Callable[[], T]) -> T:
        """A store that was killed or restarted a moment ago fails once, and then answers a new connection."""
        try:
            return attempt()
        except IndexFailedError:
            time.sleep(_PAUSE_SECONDS)
            return attempt()

    def _for_search(self) -> tuple[Connection, list[str]]:
        while True:
            connection = self.connector.connection()
            with self._catalog.reading() as tables:
                usable = self._usable(tables, connection)
                if usable and not tables.pending.any():
                    return connection, []
            if (lock := locks.try_acquire(self._folder.writer_lock)) is not None:
                with lock:
                    rebuilt = self._catch_up(no_progress, rebuild=False)
                return self.connector.connection(), [REBUILT] if rebuilt else []
            if usable:
                return connection, [STILL_INDEXING]
            # A writer is building the first index, and may have much more to add after that.
            time.sleep(_PAUSE_SECONDS)

    def _catch_up(self, progress: Progress, *, rebuild: bool) -> bool:
        with self._catalog.reading() as tables:
            if (embedder := tables.meta.get("embedder")) is None:
                return False
            connection = self.connector.connection()
            rebuild = rebuild or not self._usable(tables, connection)
            if not rebuild and not tables.pending.any():
                return False
            stage = _REBUILDING if rebuild and tables.meta.get("indexed") else _INDEXING
        if rebuild:
            self._start_afresh(connection, embedder["dimension"])
        with self._catalog.reading() as tables:
            _apply_pending(tables, connection, partial(progress, stage), fresh=rebuild)
            # Counting and saving take as long as the library is large. The next process to connect counts anyway.
            revision, is_minor = tables.meta.revision, _is_minor(tables)
            agreed = rebuild or is_minor or _counts_agree(tables, connection)
        if not agreed:
            return self._catch_up(progress, rebuild=True)
        connection.graph.set_stamp(revision)
        if self.connector.graph_is_embedded:
            connection.graph.save(wait=not is_minor)
        with self._catalog.writing() as tables:
            tables.pending.clear()
            tables.meta.set("indexed", {"location": self.connector.location, "revision": revision})
            tables.meta.touch()
        self._checked = connection
        return rebuild

    def disagreements(self) -> list[str]:
        """Every way in which a store's ids differ from the catalog's. Hold the writer lock."""
        vectors, graph = connection = self.connector.connection()
        if not vectors.load() or not graph.exists():
            return ["Milvus or FalkorDB has no index of this library."]
        with self._catalog.reading() as tables:
            self._checked = None
            usable = self._usable(tables, connection)
            passages, entities = set(tables.passages.placements()), set(tables.entities.stats())
            relations = {relation.id for relation in tables.relations.all()}
            evidence, mentions = set(tables.relations.evidence_ids()), tables.mentions.count()
        graph_passages, graph_entities, graph_relations = graph.ids()
        counts = graph.counts()
        problems = [
            f"{store} lacks {len(wanted - held)} {kind}, and has {rows - len(wanted & held)} too many."
            for store, kind, wanted, held, rows in (
                ("Milvus", "passages", passages, vectors.ids(PASSAGES), vectors.count(PASSAGES)),
                ("Milvus", "entities", entities, vectors.ids(ENTITIES), vectors.count(ENTITIES)),
                ("Milvus", "sentences", evidence, vectors.ids(RELATIONS), vectors.count(RELATIONS)),
                ("FalkorDB", "passages", passages, graph_passages, counts.passages),
                ("FalkorDB", "entities", entities, graph_entities, counts.entities),
                ("FalkorDB", "relations", relations, graph_relations, counts.relations),
            )
            if wanted != held or rows != len(wanted)
        ]
        if counts.mentions != mentions:
            problems.append(f"FalkorDB has {counts.mentions} mentions, and the catalog {mentions}.")
        return problems or ([] if usable else ["The indexes are not the ones that the catalog last recorded."])

    def _usable(self, tables: Tables, connection: Connection) -> bool:
        """Whether the stores hold all that the catalog believes they do."""
        indexed = tables.meta.get("indexed")
        if indexed is None or indexed["location"] != self.connector.location:
            return False
        # Asked each time: a store may have just died, or restarted with less while its client reconnected unnoticed.
        stamp, pending = connection.graph.stamp(), tables.pending.any()
        if stamp < indexed["revision"] or (stamp > indexed["revision"] and not pending):
            return False
        if connection is not self._checked or not connection.vectors.is_loaded():
            self._checked = None
            if not connection.vectors.load() or (not pending and not _counts_agree(tables, connection)):
                return False
            self._checked = connection
        return True

    def _start_afresh(self, connection: Connection, dimension: int) -> None:
        with self._catalog.writing() as tables:
            tables.meta.set("indexed", None)
            tables.pending.add_everything()
        connection.vectors.drop()
        connection.graph.drop()
        connection.vectors.create(dimension)
        connection.graph.create()


def _apply_pending(
    tables: Tables, connection: Connection, progress: Callable[[int, int], None], *, fresh: bool
) -> None:
    vectors, graph = connection
    passage_ids, entity_ids = tables.pending.ids("passage"), tables.pending.ids("entity")
    passage_batches = list(batched(passage_ids, _PASSAGES_A_BATCH))
    entity_batches = list(batched(entity_ids, _ENTITIES_A_BATCH))
    steps = len(passage_batches) + len(entity_batches) + 1
    progress(0, steps)
    if not fresh:
        vectors.delete(PASSAGES, passage_ids)
        vectors.delete(RELATIONS, passage_ids)
        vectors.delete(ENTITIES, entity_ids)
        graph.delete_passages(passage_ids)
    for done, ids in enumerate(entity_batches, 1):
        entities = tables.entities.get(ids)
        vectors.insert(ENTITIES, index_rows.entity_rows(tables, list(entities.values())))
        graph.put_entities(list(entities.values()))
        graph.delete_entities([id_ for id_ in ids if id_ not in entities])
        progress(done, steps)
    for done, ids in enumerate(passage_batches, len(entity_batches) + 1):
        passages, relations = index_rows.passage_rows(tables, ids), tables.relations.in_passages(ids)
        vectors.insert(PASSAGES, passages)
        vectors.insert(RELATIONS, index_rows.relation_rows(tables, relations))
        graph.add_passages([row["id"] for row in passages], tables.mentions.in_passages(ids), relations)
        progress(done, steps)
    vectors.flush()
    progress(steps, steps)


def _is_minor(tables: Tables) -> bool:
    passages = tables.passages.count()
    return passages > LARGE_LIBRARY and len(tables.pending.ids("passage")) < _MINOR_SHARE * passages


def _counts_agree(tables: Tables, connection: Connection) -> bool:
    passages, entities = tables.passages.count(), tables.entities.count()
    in_milvus = [passages, entities, tables.relations.evidence_count()]
    in_falkordb = GraphCounts(passages, entities, tables.relations.count(), tables.mentions.count())
    held = [connection.vectors.count(layout) for layout in LAYOUTS]
    return held == in_milvus and connection.graph.counts() == in_falkordb
