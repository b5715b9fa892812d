"""The part of the graph that searches have visited at this revision of the library.

Questions differ, but they pass through the same hubs. So FalkorDB is asked only for nodes that are new.
"""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from retrieval.arrays import Ints, opens_run
from retrieval.graph.edges import ARC, MENTION, Arcs, Edges, where
from retrieval.graph.numbering import Numbering
from retrieval.graph.vector_rows import MISSING, VectorRows
from retrieval.index.context import SearchContext
from retrieval.records.graph import MentionEdge
from retrieval.stores.falkor import Arc
from retrieval.stores.tables import Tables
from retrieval.stores.tables.mentions import Link

_MAX_BYTES = 600_000_000
_BYTES_A_RECORD = 1_200

Fields = dict[str, Any]


def visited_graph(tables: Tables) -> "Visited":
    """Past its bound, the next search starts afresh."""
    numbering = tables.memo.get("numbering", lambda: Numbering(tables))
    return tables.memo.get("visited", lambda: Visited(numbering), lambda visited: visited.size < _MAX_BYTES)


class Visited:
    def __init__(self, numbering: Numbering) -> None:
        self.numbering, self.vectors = numbering, VectorRows()
        self.types: dict[str, int] = {}
        # The fields of the records of entities and relations, by number and by id.
        self.entities: dict[int, Fields] = {}
        self.relations: dict[int, Fields] = {}
        # By pair. No question changes them, so traces share them.
        self.mentions: dict[int, MentionEdge] = {}
        # By node, the bytes of its rows, in order of their other end.
        self._arcs: dict[int, bytes] = {}
        self._mentions: dict[int, bytes] = {}
        self._passage_rows = np.full(len(numbering), MISSING)
        self._edge_bytes = 0
        self._lock = threading.RLock()

    @property
    def size(self) -> int:
        records = len(self.entities) + len(self.relations) + len(self.mentions)
        return self._edge_bytes + self.vectors.matrix.nbytes + records * _BYTES_A_RECORD

    def around(self, context: SearchContext, related: Sequence[int], mentioned: Sequence[int]) -> tuple[Arcs, Edges]:
        """The relations of some entities, and the mentions of or in some nodes. It takes one query at most."""
        if not (self._arcs.keys() >= set(related) and self._mentions.keys() >= set(mentioned)):
            with self._lock:
                self._fetch(context, set(related).difference(self._arcs), set(mentioned).difference(self._mentions))
        arcs = bytearray().join([self._arcs[node] for node in related])
        mentions = bytearray().join([self._mentions[node] for node in mentioned])
        return np.frombuffer(arcs, ARC), np.frombuffer(mentions, MENTION)

    def passage_rows(self, tables: Tables, passages: Ints) -> Ints:
        """The rows of their vectors."""
        if len(new := np.unique(passages[self._passage_rows[passages] == MISSING])):
            keys = tables.passages.vector_keys(self.numbering.named(new))
            with self._lock:
                self._passage_rows[self.numbering.of(keys)] = self.vectors.rows_of(tables, list(keys.values()))
        return self._passage_rows[passages]

    def as_rows(self, tables: Tables, found: Sequence[Arc]) -> Arcs:
        """Seen from their sources. While a writer is at work, FalkorDB can hold what this catalog does not."""
        arcs, number = np.zeros(len(found), ARC), self.numbering.numbers.get
        if not found:
            return arcs
        ids, sources, targets, passages, keys, arcs["confidence"], types = zip(*found, strict=True)
        arcs["id"], arcs["forward"] = np.frombuffer(bytes.fromhex("".join(ids)), ">u8"), True
        for field, nodes in (("here", sources), ("there", targets), ("passage", passages)):
            arcs[field] = [number(id_, MISSING) for id_ in nodes]
        with self._lock:
            arcs["sentence"] = self.vectors.rows_of(tables, keys)
            arcs["type"] = [self.types.setdefault(type_, len(self.types)) for type_ in types]
        return where(arcs, np.all([arcs[field] != MISSING for field in ("here", "there", "passage", "sentence")], 0))

    def _fetch(self, context: SearchContext, related: set[int], mentioned: set[int]) -> None:
        if not related and not mentioned:
            return
        named, entities = self.numbering.named, {node for node in mentioned if node < self.numbering.entity_count}
        arcs, links = context.stores.graph.neighbourhood(named(related), named(entities), named(mentioned - entities))
        self._keep(self._arcs, related, self.as_rows(context.tables, arcs))
        self._keep(self._mentions, mentioned, self._mention_rows(links))

    def _mention_rows(self, links: Sequence[Link]) -> Edges:
        number = self.numbering.numbers.get
        rows = np.array([(number(p, MISSING), number(e, MISSING), about) for p, e, about in links], MENTION)
        rows = where(rows, (rows["here"] != MISSING) & (rows["there"] != MISSING))
        rows["weight"] = self.numbering.mention_weights[rows["there"], rows["weight"].astype(int)]
        return rows

    def _keep(self, by_node: dict[int, bytes], nodes: Iterable[int], edges: Edges) -> None:
        held = dict.fromkeys(nodes, b"")
        both = np.concatenate([edges, _reversed(edges)], dtype=edges.dtype)
        both = where(both, np.isin(both["here"], list(held)))
        both = both.take(np.argsort(both["here"] << 32 | both["there"]))
        starts, data = np.flatnonzero(opens_run(both["here"])), both.tobytes()
        offsets = [*(starts * both.itemsize).tolist(), len(data)]
        for index, node in enumerate(both["here"][starts].tolist()):
            held[node] = data[offsets[index] : offsets[index + 1]]
        by_node.update(held)
        self._edge_bytes += len(data)


def _reversed(edges: Edges) -> Edges:
    other = edges.copy()
    other["here"], other["there"] = edges["there"], edges["here"]
    if edges.dtype == ARC:
        other["forward"] = False
    return other
