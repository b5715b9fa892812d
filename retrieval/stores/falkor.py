"""The graph in FalkorDB: entity and passage nodes, mention edges and relation edges."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from operator import attrgetter
from typing import Any, NamedTuple

from retrieval.stores.deadlines import Deadlines, store_failure
from retrieval.stores.graph_store import Arc, Neighbourhood
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.mentions import MentionLink
from retrieval.stores.tables.relations import RelationRow

_ROWS_A_WRITE = 5_000
_POLL_SECONDS = 0.02
_RELATION_FIELDS = attrgetter("id", "source", "target", "type", "directed", "confidence", "passage_id", "evidence_id")

# Results are gathered into one row, which the Docker image's silent 10,000-row cap cannot cut, and
# joined into text, which the client reads many times faster than a list.
_RELATIONS_AROUND, _ALL_RELATIONS = (
    "UNWIND $entities AS id MATCH (:Entity {id: id})-[r:RELATES]-()",
    "MATCH ()-[r:RELATES]->()",
)
_RELATION_LINES = """
RETURN string.join(collect(r.id + '\t' + r.source + '\t' + r.target + '\t' + r.source_chunk + '\t' + r.vector_key
    + '\t' + toString(r.confidence) + '\t' + r.type), '\n')"""
_MENTIONS_AROUND = """
UNWIND $mentioned AS id MATCH (e:Entity {id: id})<-[m:MENTIONS]-(p:Passage)
RETURN string.join(collect(p.id + '\t' + e.id + '\t' + toString(m.about)), '\n')"""
_MENTIONS_IN = """
UNWIND $passages AS id MATCH (p:Passage {id: id})-[m:MENTIONS]->(e:Entity)
RETURN string.join(collect(p.id + '\t' + e.id + '\t' + toString(m.about)), '\n')"""
_NEIGHBOURHOOD = f"""
MATCH (s:Stamp) WHERE s.revision >= $revision
CALL {{ %s {_RELATION_LINES} AS relations }} CALL {{ {_MENTIONS_AROUND} AS around }} CALL {{ {_MENTIONS_IN} AS inside }}
RETURN relations, around, inside"""


class GraphCounts(NamedTuple):
    passages: int
    entities: int
    relations: int
    mentions: int


def connect(url: str, seconds: float) -> Any:
    """A client that waits this long for each answer. It never retries: a slow write would be applied twice."""
    from falkordb import FalkorDB
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    return FalkorDB.from_url(
        url,
        protocol=2,
        retry=Retry(NoBackoff(), 0),
        socket_connect_timeout=Deadlines(seconds).greeting,
        socket_timeout=seconds,
    )


class GraphIndex:
    def __init__(self, url: str, name: str, place: str, deadlines: Deadlines) -> None:
        """`place` names the store in errors."""
        self._url, self._name, self._place, self._deadlines = url, name, place, deadlines
        self.failed = False
        # By their deadlines, since a Redis client has one for all its calls.
        self._clients: dict[float, Any] = {}
        self.ping()

    def close(self) -> None:
        for client in list(self._clients.values()):
            client.connection.connection_pool.disconnect()

    def ping(self) -> None:
        with self._client(self._deadlines.greeting) as client:
            client.connection.ping()

    def exists(self) -> bool:
        with self._client(self._deadlines.read) as client:
            return bool(client.connection.exists(self._name))

    def drop(self) -> None:
        if self.exists():
            with self._client(self._deadlines.write) as client:
                client.select_graph(self._name).delete()

    def forget_queries(self) -> None:
        """FalkorDB logs recent queries, with the names in them, under a key of its own."""
        with self._client(self._deadlines.write) as client:
            client.connection.delete(f"telemetry{{{self._name}}}")

    def create(self) -> None:
        for pattern in ("(n:Entity) ON (n.id)", "(n:Passage) ON (n.id)", "()-[r:RELATES]-() ON (r.source_chunk)"):
            self._write(f"CREATE INDEX FOR {pattern}")

    def stamp(self) -> int:
        """The catalog's revision that the graph was last brought up to, or -1."""
        rows = self._read("MATCH (s:Stamp) RETURN s.revision", self._deadlines.read)
        return int(rows[0][0]) if rows else -1

    def set_stamp(self, revision: int) -> None:
        self._write("MERGE (s:Stamp) SET s.revision = $revision", revision=revision)

    def save(self, *, wait: bool) -> None:
        """Write what is unsaved. Without `wait`, a save that is already under way is left to stand for this one."""
        deadline = time.monotonic() + self._deadlines.write
        with self._client(self._deadlines.write) as client:
            server = client.connection
            # Past the deadline, FalkorDB refuses the second save, which is the error that the caller gets.
            while (state := server.info("persistence"))["rdb_bgsave_in_progress"] and time.monotonic() < deadline:
                if not wait:
                    return
                time.sleep(_POLL_SECONDS)
            if state["rdb_changes_since_last_save"]:
                server.save() if wait else server.bgsave()

    def put_entities(self, entities: Sequence[EntityRow]) -> None:
        rows = [[entity.id, entity.name, entity.type] for entity in entities]
        self._write_rows("MERGE (e:Entity {id: row[0]}) SET e.name = row[1], e.type = row[2]", rows)

    def delete_entities(self, ids: Sequence[str]) -> None:
        self._write_rows("MATCH (e:Entity {id: row}) DELETE e", ids)

    def delete_passages(self, ids: Sequence[str]) -> None:
        """With their mentions, and the relations that they state."""
        self._write_rows("MATCH (:Passage {id: row}) MATCH ()-[r:RELATES {source_chunk: row}]->() DELETE r", ids)
        self._write_rows("MATCH (p:Passage {id: row}) DELETE p", ids)

    def add_passages(
        self, ids: Sequence[str], mentions: Sequence[MentionLink], relations: Sequence[RelationRow]
    ) -> None:
        self._write_rows("CREATE (:Passage {id: row})", ids)
        self._write_rows(
            "MATCH (p:Passage {id: row[0]}) WITH p, row MATCH (e:Entity {id: row[1]}) "
            "CREATE (p)-[:MENTIONS {about: row[2]}]->(e)",
            mentions,
        )
        self._write_rows(
            "MATCH (a:Entity {id: row[1]}) WITH a, row MATCH (b:Entity {id: row[2]}) "
            "CREATE (a)-[:RELATES {id: row[0], source: row[1], target: row[2], type: row[3], directed: row[4], "
            "confidence: row[5], source_chunk: row[6], vector_db_ref_id: row[7], vector_key: row[8]}]->(b)",
            [[*_RELATION_FIELDS(relation), str(relation.vector_key)] for relation in relations],
        )

    def neighbourhood_at(
        self, revision: int, entities: Collection[str] | None, mentioned: Collection[str], passages: Collection[str]
    ) -> Neighbourhood | None:
        """As a `GraphStore` gives it. None if the graph is missing or older than `revision`: one query tells both."""
        asked = {"entities": list(entities or ()), "mentioned": list(mentioned), "passages": list(passages)}
        query = _NEIGHBOURHOOD % (_ALL_RELATIONS if entities is None else _RELATIONS_AROUND)
        if not (rows := self._read(query, self._deadlines.read, revision=revision, **asked)):
            return None
        relations, around, inside = rows[0]
        ids, sources, targets, stated_in, keys, confidences, types = _columns([relations], len(Arc._fields))
        arcs = zip(ids, sources, targets, stated_in, map(int, keys), map(float, confidences), types, strict=True)
        *ends, about = _columns([around, inside], len(MentionLink._fields))
        links = zip(*ends, map("true".__eq__, about), strict=True)
        return list(map(Arc._make, arcs)), list(map(MentionLink._make, links))

    def counts(self) -> GraphCounts:
        patterns = ("(x:Passage)", "(x:Entity)", "()-[x:RELATES]->()", "()-[x:MENTIONS]->()")
        return GraphCounts(*(self._over_all(pattern, "count(x)") for pattern in patterns))

    def ids(self) -> tuple[set[str], set[str], set[str]]:
        """Of passages, entities and relations."""
        patterns = ("(x:Passage)", "(x:Entity)", "()-[x:RELATES]->()")
        passages, entities, relations = (set(self._over_all(pattern, "collect(x.id)")) for pattern in patterns)
        return passages, entities, relations

    def _over_all(self, pattern: str, aggregate: str) -> Any:
        return self._read(f"MATCH {pattern} RETURN {aggregate}", self._deadlines.write)[0][0]

    def _read(self, query: str, seconds: float, **parameters: object) -> list[list[Any]]:
        """A graph that does not exist has no rows."""
        from redis import ResponseError

        with self._client(seconds) as client:
            try:
                # Each query states its own limit, as the Docker image's is one second.
                reply = client.select_graph(self._name).ro_query(query, parameters, timeout=round(1000 * seconds))
            except ResponseError:
                if client.connection.exists(self._name):
                    raise
                return []
        return list(reply.result_set)

    def _write(self, query: str, **parameters: object) -> None:
        with self._client(seconds := self._deadlines.write) as client:
            client.select_graph(self._name).query(query, parameters, timeout=round(1000 * seconds))

    def _write_rows(self, query: str, rows: Sequence[object]) -> None:
        for batch in batched(rows, _ROWS_A_WRITE):
            self._write(f"UNWIND $rows AS row {query}", rows=batch)

    @contextmanager
    def _client(self, seconds: float) -> Iterator[Any]:
        import redis

        try:
            if seconds not in self._clients:
                self._clients[seconds] = connect(self._url, seconds)
            yield self._clients[seconds]
        except (redis.RedisError, ValueError) as error:
            self.failed = True
            cause = None if isinstance(error, redis.TimeoutError) else str(error)
            raise store_failure(f"FalkorDB ({self._place})", cause) from error


def _columns(texts: Sequence[str], count: int) -> list[list[str]]:
    """Of their distinct lines, in order."""
    lines = sorted({line for text in texts if text for line in text.split("\n")})
    cells = "\t".join(lines).split("\t") if lines else []
    return [cells[column::count] for column in range(count)]
