"""Keeping Milvus and FalkorDB in step with the catalog, and what a search does when they are not.

Every step can be repeated, and the catalog forgets what is pending only once both stores have it. So whoever comes next
finishes the work of a process that was killed. Only a writer drops an index that works. A search rebuilds one
that is lost or was made by another version, fills in one that is incomplete, and otherwise says what is out of date.
"""

import logging
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, Literal, NamedTuple

from retrieval.errors import IndexFailedError, StoreError
from retrieval.records.base import Progress, no_progress
from retrieval.stores import index_rows, locks
from retrieval.stores.catalog import Catalog
from retrieval.stores.connections import NOT_USED, Connection, Connector, Location
from retrieval.stores.folder import LibraryFolder
from retrieval.stores.graph_store import CatalogGraph, GraphStore, Neighbourhood
from retrieval.stores.index_state import (
    Indexed,
    differences,
    graph_agrees,
    is_few,
    is_minor,
    is_outdated,
    tokenise_again,
    vectors_agree,
)
from retrieval.stores.milvus import EMBEDDED, LAYOUTS, RELATIONS, VectorIndex
from retrieval.stores.tables import Tables
from retrieval.stores.tables.meta import OWED_SCRUB

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 0.3
# For this long after FalkorDB has failed, a search that can do without it does not wait for it again.
_SHUNNED_SECONDS = 30
_INDEXING = "Indexing"
_REBUILDING = "Rebuilding the indexes from the catalog"
REBUILT = "The indexes were missing or out of step, and have been rebuilt from the catalog."
STILL_INDEXING = "Documents are still being indexed, so the newest may be missing from these results."
NOT_INDEXED = "The latest change has not been indexed, so it may be missing from these results."
_MEND = "Checking the library mends it: `hoplight doctor`, or the Sources page."
_MOVE = "Give every program the same store settings, or move the indexes with `hoplight reindex`."

_Part = Literal["Milvus", "FalkorDB"]
_BOTH: tuple[_Part, ...] = ("Milvus", "FalkorDB")
Tell = Callable[[str], None]


class _AskedGraph(NamedTuple):
    neighbourhood: Callable[[Collection[str] | None, Collection[str], Collection[str]], Neighbourhood]


class Indexes:
    def __init__(self, folder: LibraryFolder, catalog: Catalog, connector: Connector) -> None:
        self._folder, self._catalog, self.connector = folder, catalog, connector
        # Milvus is checked once for each connection and each change, and not on every search.
        self._checked: tuple[VectorIndex, Indexed] | None = None
        self._graph_failure: tuple[float, str] | None = None

    def for_search(self) -> tuple[Connection, list[str]]:
        """The stores, and notices about their state."""
        while True:
            with self._catalog.snapshot() as tables:
                indexed, pending = Indexed.read(tables), tables.pending.any()
                vectors = self.connector.vectors()
                state = self._vectors_state(tables, vectors, indexed)
            if state == "whole" and not pending:
                notices = self._other_settings(indexed)
            elif (lock := locks.try_acquire(self._folder.writer_lock)) is not None:
                with lock:
                    notices = self._mend_for_search()
            elif state not in ("lost", "outdated"):
                notices = [STILL_INDEXING]
            else:
                # A writer is building the index, and may have much more to add after that.
                time.sleep(_PAUSE_SECONDS)
                continue
            return Connection(vectors, self.graph_store(lambda _: None)), notices

    def graph_store(self, tell: Tell, *, required: bool = True) -> GraphStore:
        """FalkorDB, or the catalog when that is out of date. Unless `required`, also when it fails."""
        if self.connector.location.falkordb == NOT_USED:
            return CatalogGraph(self._catalog)
        return _AskedGraph(partial(self._neighbourhood, tell, required))

    def ping(self) -> None:
        """Fail unless both stores answer, once there is anything in them."""
        with self._catalog.snapshot() as tables:
            if Indexed.read(tables) is None:
                return
        self.connector.vectors().ping()
        if graph := self.connector.graph():
            graph.ping()

    def catch_up(self, progress: Progress = no_progress, *, rebuild: bool = False) -> None:
        """Bring both stores up to date, and rebuild one that is out of step. Hold the writer lock."""
        try:
            self._catch_up(progress, rebuild=rebuild)
        except IndexFailedError:
            # A store that was killed or restarted a moment ago fails once, and then answers a new connection.
            log.warning("Indexing starts again on a new connection.")
            self._catch_up(progress, rebuild=rebuild)

    def catch_up_if_worth_it(self, progress: Progress) -> None:
        """Starting a large library's stores costs far more than a minor change, so the next search indexes that."""
        if not (self.connector.is_embedded and not self.connector.host_runs and self.only_lack_a_minor_change()):
            self.catch_up(progress)

    def only_lack_a_minor_change(self) -> bool:
        with self._catalog.snapshot() as tables:
            indexed = Indexed.read(tables)
            return bool(indexed and indexed.location == self.connector.location and is_minor(tables))

    def are_of_another_version(self) -> bool:
        with self._catalog.snapshot() as tables:
            return is_outdated(tables)

    def make_room(self, dimension: int) -> None:
        """Have a server refuse a library that is new to it before any work is done. Hold the writer lock."""
        if self.connector.location.milvus != EMBEDDED and not (vectors := self.connector.vectors()).load():
            with self._catalog.snapshot() as tables:
                indexed = Indexed.read(tables)
            if indexed is None or indexed.location.milvus != self.connector.location.milvus:
                vectors.drop()
                vectors.create(dimension, hnsw=False)
                vectors.drop()

    def scrub(self, progress: Progress = no_progress) -> None:
        """Leave no deleted text in any file. After minor new versions, that waits for more. Hold the writer lock."""
        with self._catalog.snapshot() as tables:
            erased, is_indexed = tables.meta.get("erased"), Indexed.read(tables) is not None
            waits = (
                not erased or tables.pending.any() or (not erased["documents"] and is_few(tables, erased["passages"]))
            )
        if not waits:
            progress("Erasing what was removed", 0, 1)
            self._scrub_stores(is_indexed)
            with self._catalog.writing() as tables:
                tables.meta.set("erased", None)
                tables.meta.set(
                    OWED_SCRUB, "whole" if erased["documents"] else tables.meta.get(OWED_SCRUB) or "journal"
                )
        if not self._catalog.scrub():
            log.warning("A long read keeps removed text in the catalog's files, until searches pause.")

    def finish_scrub(self) -> bool:
        """What readers held up, if they have now gone. Never done for good, as there may be another removal."""
        try:
            if lock := locks.try_acquire(self._folder.writer_lock):
                with lock:
                    if self._catalog.is_unread():
                        self._catalog.scrub()
        except StoreError as error:
            log.warning("Removed text is still in the catalog's files. %s", error)
        return False

    def _scrub_stores(self, is_indexed: bool) -> None:
        if is_indexed:
            self.connector.vectors().compact()
        if is_indexed and (graph := self.connector.graph()):
            graph.forget_queries()
            if self.connector.location.falkordb == EMBEDDED:
                graph.save(wait=True)
        if self.connector.location.falkordb != EMBEDDED:
            self._folder.graph_file.unlink(missing_ok=True)

    def disagreements(self) -> list[str]:
        """Every way in which a store's ids differ from the catalog's. Hold the writer lock."""
        vectors, graph = self.connector.vectors(), self.connector.graph()
        if not vectors.load() or (graph and not graph.exists()):
            return ["Milvus or FalkorDB has no index of this library."]
        with self._catalog.snapshot() as tables:
            self._checked = None
            out_of_step = self._out_of_step(tables)
            problems = differences(tables, vectors, graph)
        return problems or (["The indexes are not the ones that the catalog last recorded."] if out_of_step else [])

    def _vectors_state(
        self, tables: Tables, vectors: VectorIndex, indexed: Indexed | None
    ) -> Literal["whole", "out of step", "outdated", "lost"]:
        if indexed and is_outdated(tables):
            return "outdated"
        if indexed is None or indexed.emptied:
            return "lost"
        if self._checked != (vectors, indexed):
            if not vectors.load():
                return "lost"
            # Rows are counted on connecting, and a writer has counted those of any later change.
            is_new = self._checked is None or self._checked[0] is not vectors
            if is_new and not tables.pending.any() and not vectors_agree(tables, vectors):
                return "out of step"
            self._checked = (vectors, indexed)
        return "whole"

    def _other_settings(self, indexed: Indexed | None) -> list[str]:
        here = self.connector.location
        if indexed is None or indexed.location._replace(falkordb=here.falkordb) == here:
            return []
        return [f"This library was indexed in {indexed.location}, and the settings name {here}. {_MOVE}"]

    def _mend_for_search(self) -> list[str]:
        """Do what harms no other user of the indexes, and give notices. Hold the writer lock."""
        here = self.connector.location
        with self._catalog.snapshot() as tables:
            indexed, pending = Indexed.read(tables), tables.pending.any()
            state = self._vectors_state(tables, vectors := self.connector.vectors(), indexed)
        is_here = indexed is None or indexed.location._replace(vector_index=here.vector_index) == here
        may_mend = self.connector.is_embedded or not self.connector.read_only
        may_write = is_here and may_mend
        if state in ("outdated", "out of step") and indexed and indexed.location.milvus == here.milvus and may_mend:
            if state == "outdated":
                self._update(no_progress, ["Milvus"], indexed.location)
                self.scrub()
                return self._other_settings(indexed)
            if is_here and self._fill_in(vectors, indexed.location):
                return [REBUILT, *self._other_settings(indexed)]
        if state in ("lost", "outdated"):
            if indexed and not is_here:
                raise StoreError(f"This library's indexes are in {indexed.location}, and not in {here}. {_MOVE}")
            if not may_write or (indexed and here.milvus != EMBEDDED):
                raise StoreError(f"Milvus ({here.milvus}) has no index of this library. {_MEND}")
            graph = self.connector.graph() if here.falkordb == EMBEDDED else None
            is_all_lost = indexed is None or (graph and graph.stamp() < indexed.revision)
            self._update(no_progress, _BOTH if is_all_lost else ["Milvus"], indexed.location if indexed else here)
            return [REBUILT]
        notices = self._other_settings(indexed)
        if state == "out of step":
            notices.append(f"Milvus ({here.milvus}) is out of date, so results may be missing. {_MEND}")
        elif pending and not (indexed and may_write):
            notices.append(f"{NOT_INDEXED} {_MEND}")
        elif pending and indexed:
            log.info("Indexing a change that was saved earlier.")
            try:
                self._update(no_progress, (), indexed.location)
            except IndexFailedError as error:
                if vectors.failed:
                    raise
                notices.append(f"{NOT_INDEXED} {error}")
        return notices

    def _fill_in(self, vectors: VectorIndex, location: Location) -> bool:
        """Write the rows that Milvus lacks and delete those that it has too many, while others go on using it."""
        log.warning("Milvus does not hold what the catalog does, and is being mended.")
        passages, entities, sentences = map(vectors.ids, LAYOUTS)
        with self._catalog.writing() as tables:
            stated = {relation.evidence_id: relation.passage_id for relation in tables.relations.all()}
            tables.pending.add("passage", passages ^ tables.passages.placements().keys())
            tables.pending.add("passage", (stated[id_] for id_ in stated.keys() - sentences))
            tables.pending.add("entity", entities ^ tables.entities.stats().keys())
        vectors.delete(RELATIONS._replace(owner="id"), list(sentences - stated.keys()))
        self._update(no_progress, (), location)
        with self._catalog.snapshot() as tables:
            return vectors_agree(tables, vectors)

    def _neighbourhood(self, tell: Tell, required: bool, *asked: Any) -> Neighbourhood:
        failure = self._graph_failure
        if not required and failure and time.monotonic() - failure[0] < _SHUNNED_SECONDS:
            reason = failure[1]
        else:
            try:
                found, self._graph_failure = self._ask_falkordb(tell, *asked), None
                if found is not None:
                    return found
                reason = f"FalkorDB ({self.connector.location.falkordb}) is out of date. {_MEND}"
            except IndexFailedError as error:
                self._graph_failure = (time.monotonic(), reason := str(error))
                if required:
                    raise
        tell(f"The graph was read from the catalog, with the same results. {reason}")
        return CatalogGraph(self._catalog).neighbourhood(*asked)

    def _ask_falkordb(self, tell: Tell, *asked: Any) -> Neighbourhood | None:
        with self._catalog.snapshot() as tables:
            indexed = Indexed.read(tables)
        here = self.connector.location
        # A server's own stamp tells whether it is up to date. The embedded store may not even be running.
        is_elsewhere = indexed and here.falkordb == EMBEDDED and indexed.location.falkordb != EMBEDDED
        if indexed is None or is_elsewhere or not (graph := self.connector.graph_of_search()):
            return None
        found = graph.neighbourhood_at(indexed.revision, *asked)
        is_lost = found is None and here.falkordb == EMBEDDED and indexed.location == here
        if not is_lost or (lock := locks.try_acquire(self._folder.writer_lock)) is None:
            return found
        with lock:
            with self._catalog.snapshot() as tables:
                is_as_it_was = Indexed.read(tables) == indexed and not indexed.emptied
            if is_as_it_was:
                self._update(no_progress, ["FalkorDB"], here)
                tell(REBUILT)
        return graph.neighbourhood_at(indexed.revision, *asked)

    def _catch_up(self, progress: Progress, *, rebuild: bool) -> None:
        here = self.connector.location
        with self._catalog.snapshot() as tables:
            if tables.meta.get("embedder") is None:
                return
            afresh = _BOTH if rebuild else self._out_of_step(tables)
            if not afresh and not tables.pending.any():
                return
            # Counting takes as long as the library is large. The next process to connect counts anyway.
            is_worth_counting = afresh != _BOTH and not is_minor(tables)
        self._update(progress, afresh, here)
        if is_worth_counting:
            with self._catalog.snapshot() as tables:
                graph, vectors = self.connector.graph(), self.connector.vectors()
                agreed = vectors_agree(tables, vectors) and (not graph or graph_agrees(tables, graph))
            if not agreed:
                self._update(progress, _BOTH, here)

    def _out_of_step(self, tables: Tables) -> tuple[_Part, ...]:
        """The stores that do not hold what the catalog believes they do."""
        indexed = Indexed.read(tables)
        if indexed is None or indexed.location != self.connector.location:
            return _BOTH
        graph, vectors = self.connector.graph(), self.connector.vectors()
        stamp = graph.stamp() if graph else indexed.revision
        # A graph that is ahead was written by a killed writer, or from another copy of the catalog.
        if stamp > indexed.revision and not tables.pending.any():
            return _BOTH
        sound = {
            "Milvus": vectors.load() and self._vectors_state(tables, vectors, indexed) == "whole",
            "FalkorDB": stamp >= indexed.revision,
        }
        return tuple(part for part in _BOTH if not sound[part])

    def _update(self, progress: Progress, afresh: Collection[_Part], location: Location) -> None:
        """Rebuild the stores in `afresh`, give the others what is pending, and record it."""
        graph, vectors = self.connector.graph(), self.connector.vectors()
        with self._catalog.snapshot() as tables:
            indexed, dimension = Indexed.read(tables), tables.meta.get("embedder")["dimension"]
        if graph and indexed and "FalkorDB" not in afresh and graph.stamp() < indexed.revision:
            # A graph that has lost earlier changes must stay unstamped, so that no search trusts it.
            graph = None
        if afresh:
            log.log(logging.WARNING if indexed else logging.INFO, "Building %s from the catalog.", " and ".join(afresh))
        if "Milvus" in afresh:
            with self._catalog.writing() as tables:
                if is_outdated(tables):
                    tokenise_again(tables)
                if indexed:
                    indexed._replace(emptied=True).write(tables)
            vectors.drop()
            vectors.create(dimension, hnsw=location.vector_index == "hnsw")
        elif not self._checked or self._checked[0] is not vectors:
            vectors.load()
        if graph and "FalkorDB" in afresh:
            graph.drop()
            graph.create()
        with self._catalog.snapshot() as tables:
            lanes = index_rows.vector_lanes(tables, vectors, everything="Milvus" in afresh)
            lanes += [index_rows.graph_lane(tables, graph, everything="FalkorDB" in afresh)] if graph else []
            revision, is_small = tables.meta.revision, not afresh and is_minor(tables)
        index_rows.run_lanes(self._catalog, lanes, partial(progress, _REBUILDING if afresh and indexed else _INDEXING))
        if graph:
            graph.set_stamp(revision)
            if location.falkordb == EMBEDDED:
                graph.save(wait=not is_small)
        with self._catalog.writing() as tables:
            tables.pending.clear()
            Indexed(location, revision).write(tables)
            tables.meta.touch()
        if "Milvus" in afresh:
            self._checked = (vectors, Indexed(location, revision))
