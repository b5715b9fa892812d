"""The graph as arrays, under heat, chains and paths alike.

Questions differ, but they pass through the same hubs. So the graph store is asked only for the nodes that no search has
visited since the library last changed. Once it has been asked often enough to pay for that, the rest is read in the
background.
"""

import logging
import threading
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrieval.arrays import Ints, Mask, opens_run
from retrieval.errors import HoplightError
from retrieval.graph import weights
from retrieval.graph.arcs import ARC, MENTION, UNWORDED, Arcs, Mentions, where
from retrieval.index.context import SearchContext, open_search
from retrieval.providers.embedder import Vectors
from retrieval.records.extraction import CO_OCCURRENCE
from retrieval.records.filters import Filters
from retrieval.resources import Resources
from retrieval.stores.graph_store import Arc
from retrieval.stores.tables import Tables
from retrieval.stores.tables.mentions import MentionLink

log = logging.getLogger(__name__)

MISSING = -1
_NAME = "adjacency"
_BYTES_A_NODE = 150
# One search never reads the whole graph, and a larger graph waits for more searches. The largest would fill the cache.
_FEWEST_QUERIES, _PASSAGES_A_QUERY, _MOST_PASSAGES_READ_WHOLE = 20, 200, 20_000


def adjacency_of(tables: Tables) -> "Adjacency":
    return tables.cache.get(_NAME, lambda: Adjacency(tables), lambda adjacency: adjacency.size)


class Adjacency:
    """Entities are numbered first, then passages: both in order of id, so that ties fall alike in every process."""

    def __init__(self, tables: Tables) -> None:
        kinds, passages = tables.entities.by_stats(), sorted(tables.passages.placements())
        entities = np.array(list(chain.from_iterable(kinds.values())), object)
        # An id is 16 hexadecimal digits, and numbers sort faster than text.
        order = np.frombuffer(bytes.fromhex("".join(entities)), ">u8").argsort()
        self.id_array = np.concatenate([entities[order], np.array(passages, object)])
        self.ids: list[str] = self.id_array.tolist()
        self.numbers = dict(zip(self.ids, range(len(self.ids)), strict=True))
        self.entity_count, self.passage_count = len(entities), len(passages)
        self._kinds = list(kinds)
        self._kind_of = np.arange(len(kinds)).repeat(np.fromiter(map(len, kinds.values()), np.int64))[order]
        self.specificity = np.array([weights.specificity(kind, len(passages)) for kind in kinds])[self._kind_of]
        self.bridge_costs = np.array([weights.bridge_cost(kind, len(passages)) for kind in kinds])[self._kind_of]
        self.is_name = np.array([kind.is_name for kind in kinds], bool)[self._kind_of]
        # By entity, then by whether the passage is about it.
        self._mention_weights = np.array(
            [[weights.mention_weight(about, kind) for about in (False, True)] for kind in kinds]
        ).reshape(-1, 2)[self._kind_of]

        self.vectors = VectorRows()
        self.types = {CO_OCCURRENCE: UNWORDED}
        # By node, the bytes of its rows, in order of their other end.
        self._arcs: dict[int, bytes] = {}
        self._mentions: dict[int, bytes] = {}
        self._passage_rows = np.full(len(self.ids), MISSING)
        self._row_bytes = self._queries = 0
        self._lock = threading.RLock()

    @property
    def size(self) -> int:
        return self._row_bytes + self.vectors.matrix.nbytes + len(self.ids) * _BYTES_A_NODE

    def numbered(self, ids: Iterable[str]) -> Ints:
        """Of those that exist."""
        return np.array([self.numbers[id_] for id_ in ids if id_ in self.numbers], np.int64)

    def named(self, numbers: Iterable[int] | Ints) -> list[str]:
        return [self.ids[number] for number in (numbers.tolist() if isinstance(numbers, np.ndarray) else numbers)]

    def of_types(self, types: Iterable[str]) -> Mask:
        wanted = set(types)
        return np.array([kind.type in wanted for kind in self._kinds], bool)[self._kind_of]

    def around(self, search: SearchContext, related: Sequence[int], mentioned: Sequence[int]) -> tuple[Arcs, Mentions]:
        """The relations of some entities, and the mentions of or in some nodes. It takes one query at most."""
        if not (self._arcs.keys() >= set(related) and self._mentions.keys() >= set(mentioned)):
            with self._lock:
                self._fetch(search, set(related).difference(self._arcs), set(mentioned).difference(self._mentions))
        arcs = bytearray().join([self._arcs[node] for node in related])
        mentions = bytearray().join([self._mentions[node] for node in mentioned])
        return np.frombuffer(arcs, ARC), np.frombuffer(mentions, MENTION)

    def passage_rows(self, tables: Tables, passages: Ints) -> Ints:
        """The rows of their vectors."""
        if len(new := np.unique(passages[self._passage_rows[passages] == MISSING])):
            keys = tables.passages.vector_keys(self.named(new))
            with self._lock:
                self._passage_rows[self.numbered(keys)] = self.vectors.rows_of(tables, list(keys.values()))
        return self._passage_rows[passages]

    def as_rows(self, tables: Tables, found: Sequence[Arc]) -> Arcs:
        """Seen from their sources. While a writer is at work, the graph store can hold what this catalog does not."""
        arcs, number = np.zeros(len(found), ARC), self.numbers.get
        if not found:
            return arcs
        ids, sources, targets, passages, keys, arcs["confidence"], types = zip(*found, strict=True)
        arcs["id"], arcs["forward"] = np.frombuffer(bytes.fromhex("".join(ids)), ">u8"), True
        for field, nodes in (("here", sources), ("there", targets), ("passage", passages)):
            arcs[field] = list(map(number, nodes, repeat(MISSING)))
        with self._lock:
            arcs["sentence"] = self.vectors.rows_of(tables, keys)
            arcs["type"] = [self.types.setdefault(type_, len(self.types)) for type_ in types]
        return where(arcs, np.all([arcs[field] != MISSING for field in ("here", "there", "passage", "sentence")], 0))

    def _fetch(self, search: SearchContext, related: set[int], mentioned: set[int]) -> None:
        if not related and not mentioned:
            return
        self._queries += 1
        is_due = self._queries % (_FEWEST_QUERIES + self.passage_count // _PASSAGES_A_QUERY) == 0
        named, entities = self.named, {node for node in mentioned if node < self.entity_count}
        arcs, links = search.stores.graph.neighbourhood(named(related), named(entities), named(mentioned - entities))
        if related:
            self._keep(self._arcs, related, self.as_rows(search.tables, arcs))
        if mentioned:
            self._keep(self._mentions, mentioned, self._mention_rows(links))
        if is_due and self.passage_count <= _MOST_PASSAGES_READ_WHOLE:
            search.resources.stores.reading_graph.start(partial(self._read_whole, search.resources))

    def _read_whole(self, resources: Resources) -> bool:
        """Never done for good, as the next revision has another graph."""
        try:
            with open_search(resources, Filters()) as search:
                if search.tables.cache.held(_NAME) is self and not search.is_empty:
                    arcs, links = search.stores.graph.neighbourhood(None, (), self.ids[self.entity_count :])
                    relations, mentions = self.as_rows(search.tables, arcs), self._mention_rows(links)
                    with self._lock:
                        self._row_bytes = 0
                        self._keep(self._arcs, range(self.entity_count), relations)
                        self._keep(self._mentions, range(len(self.ids)), mentions)
        except HoplightError as error:
            log.info("The graph could not be read whole, so searches go on asking for its parts. %s", error)
        return False

    def _mention_rows(self, links: Sequence[MentionLink]) -> Mentions:
        number = self.numbers.get
        rows = np.array([(number(p, MISSING), number(e, MISSING), 0, about) for p, e, about in links], MENTION)
        rows = where(rows, (rows["here"] != MISSING) & (rows["there"] != MISSING))
        rows["weight"] = self._mention_weights[rows["there"], rows["about"].astype(int)]
        return rows

    def _keep(self, by_node: dict[int, bytes], nodes: Iterable[int], rows: NDArray[Any]) -> None:
        held, back = dict.fromkeys(nodes, b""), rows.copy()
        back["here"], back["there"] = rows["there"], rows["here"]
        if rows.dtype == ARC:
            back["forward"] = False
        both = np.concatenate([rows, back], dtype=rows.dtype)
        both = where(both, np.isin(both["here"], list(held)))
        both = both.take(np.argsort(both["here"] << 32 | both["there"]))
        starts, data = np.flatnonzero(opens_run(both["here"])), both.tobytes()
        offsets = [*(starts * both.itemsize).tolist(), len(data)]
        for index, node in enumerate(both["here"][starts].tolist()):
            held[node] = data[offsets[index] : offsets[index + 1]]
        by_node.update(held)
        self._row_bytes += len(data)


class VectorRows:
    """The vectors needed so far, side by side. A row never changes, so reading needs no lock. Adding does."""

    def __init__(self) -> None:
        self._rows: dict[int, int] = {}
        self.matrix: Vectors = np.empty((0, 0), np.float32)
        self._room = self.matrix

    def rows_of(self, tables: Tables, keys: Sequence[int]) -> list[int]:
        if (wanted := set(keys).difference(self._rows)) and (new := tables.vectors.get(wanted)):
            held, added = len(self.matrix), np.array(list(new.values()))
            if held + len(added) > len(self._room):
                self._room = np.empty((2 * (held + len(added)), added.shape[1]), np.float32)
                self._room[:held] = self.matrix.reshape(held, added.shape[1])
            self._room[held : held + len(added)] = added
            self.matrix = self._room[: held + len(added)]
            self._rows.update(zip(new, range(held, held + len(added)), strict=True))
        return list(map(self._rows.get, keys, repeat(MISSING)))
