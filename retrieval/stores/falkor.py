"""The graph in FalkorDB: entity and passage nodes, mention edges and relation edges."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import Any, NamedTuple

from retrieval.errors import IndexFailedError
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.mentions import Link
from retrieval.stores.tables.relations import RelationRow

# Given with each query, as the Docker image's own limit is one second.
_QUERY_MILLISECONDS = 300_000
_CONNECT_SECONDS = 5
_ROWS_A_WRITE = 5_000
_POLL_SECONDS = 0.02

# Results are gathered into one row, which the Docker image's silent 10,000-row cap cannot cut, and
# joined into text, which the client reads many times faster than a list.
_RELATIONS_AROUND = """
UNWIND $entities AS id MATCH (:Entity {id: id})-[r:RELATES]-(:Entity)
RETURN string.join(collect(r.id + '\t' + r.source + '\t' + r.target + '\t' + r.source_chunk + '\t' + r.vector_key
    + '\t' + toString(r.confidence) + '\t' + r.type), '\n')"""
_MENTIONS_AROUND = """
UNWIND $mentioned AS id MATCH (e:Entity {id: id})<-[m:MENTIONS]-(p:Passage)
RETURN string.join(collect(p.id + '\t' + e.id + '\t' + toString(m.about)), '\n')"""
_MENTIONS_IN = """
UNWIND $passages AS id MATCH (p:Passage {id: id})-[m:MENTIONS]->(e:Entity)
RETURN string.join(collect(p.id + '\t' + e.id + '\t' + toString(m.about)), '\n')"""
_NEIGHBOURHOOD = f"""
CALL {{ {_RELATIONS_AROUND} AS relations }} CALL {{ {_MENTIONS_AROUND} AS around }} CALL {{ {_MENTIONS_IN} AS inside }}
RETURN relations, around, inside"""


class Arc(NamedTuple):
    """A relation, with as much as it takes to weigh it."""

    id: str
    source: str
    target: str
    passage_id: str
    vector_key: int
    confidence: float
    type: str


class GraphCounts(NamedTuple):
    passages: int
    entities: int
    relations: int
    mentions: int


def save_graph(client: Any, *, wait: bool) -> None:
    """Write what is unsaved. Without `wait`, a save that is already under way is left to stand for this one."""
    while (state := client.info("persistence"))["rdb_bgsave_in_progress"]:
        if not wait:
            return
        time.sleep(_POLL_SECONDS)
    if state["rdb_changes_since_last_save"]:
        client.save() if wait else client.bgsave()


class GraphIndex:
    def __init__(self, url: str, name: str, place: str) -> None:
        """`place` names the store in errors."""
        from falkordb import FalkorDB
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self._place = place
        self.failed = False
        with self._errors():
            # No retries: a slow write that was sent again would be applied twice.
            self._database = FalkorDB.from_url(
                url,
                protocol=2,
                retry=Retry(NoBackoff(), 0),
                socket_connect_timeout=_CONNECT_SECONDS,
                socket_timeout=_QUERY_MILLISECONDS / 1000 + _CONNECT_SECONDS,
            )
        self._graph = self._database.select_graph(name)

    def close(self) -> None:
        self._database.connection.connection_pool.disconnect()

    def exists(self) -> bool:
        with self._errors():
            return bool(self._database.connection.exists(self._graph.name))

    def drop(self) -> None:
        if self.exists():
            with self._errors():
                self._graph.delete()

    def create(self) -> None:
        for pattern in ("(n:Entity) ON (n.id)", "(n:Passage) ON (n.id)", "()-[r:RELATES]-() ON (r.source_chunk)"):
            self._write(f"CREATE INDEX FOR {pattern}")

    def stamp(self) -> int:
        """The catalog's revision that the graph was last brought up to, or -1."""
        rows = self._read("MATCH (s:Stamp) RETURN s.revision") if self.exists() else []
        return int(rows[0][0]) if rows else -1

    def set_stamp(self, revision: int) -> None:
        self._write("MERGE (s:Stamp) SET s.revision = $revision", revision=revision)

    def save(self, *, wait: bool) -> None:
        with self._errors():
            save_graph(self._database.connection, wait=wait)

    def put_entities(self, entities: Sequence[EntityRow]) -> None:
        rows = [[entity.id, entity.name, entity.type] for entity in entities]
        self._write_rows("MERGE (e:Entity {id: row[0]}) SET e.name = row[1], e.type = row[2]", rows)

    def delete_entities(self, ids: Sequence[str]) -> None:
        self._write_rows("MATCH (e:Entity {id: row}) DELETE e", ids)

    def delete_passages(self, ids: Sequence[str]) -> None:
        """With their mentions, and the relations that they state."""
        self._write_rows("MATCH (:Passage {id: row}) MATCH ()-[r:RELATES {source_chunk: row}]->() DELETE r", ids)
        self._write_rows("MATCH (p:Passage {id: row}) DELETE p", ids)

    def add_passages(self, ids: Sequence[str], mentions: Sequence[Link], relations: Sequence[RelationRow]) -> None:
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
            [[*relation[:8], str(relation.vector_key)] for relation in relations],
        )

    def neighbourhood(
        self, entities: Collection[str], mentioned: Collection[str], passages: Collection[str]
    ) -> tuple[list[Arc], list[Link]]:
        """One query: relations of `entities` in both directions, and mentions of `mentioned` or in `passages`."""
        (row,) = self._read(_NEIGHBOURHOOD, entities=list(entities), mentioned=list(mentioned), passages=list(passages))
        relations, around, inside = (dict.fromkeys(text.split("\n")) if text else {} for text in row)
        arcs = [
            Arc(id_, source, target, passage_id, int(key), float(confidence), type_)
            for id_, source, target, passage_id, key, confidence, type_ in (line.split("\t") for line in relations)
        ]
        links = [Link(p, e, about == "true") for p, e, about in (line.split("\t") for line in around | inside)]
        return arcs, links

    def counts(self) -> GraphCounts:
        patterns = ("(x:Passage)", "(x:Entity)", "()-[x:RELATES]->()", "()-[x:MENTIONS]->()")
        return GraphCounts(*(self._read(f"MATCH {pattern} RETURN count(x)")[0][0] for pattern in patterns))

    def ids(self) -> tuple[set[str], set[str], set[str]]:
        """Of passages, entities and relations."""
        passages, entities, relations = (
            set(self._read(f"MATCH {pattern} RETURN collect(x.id)")[0][0])
            for pattern in ("(x:Passage)", "(x:Entity)", "()-[x:RELATES]->()")
        )
        return passages, entities, relations

    def _read(self, query: str, **parameters: object) -> list[list[Any]]:
        with self._errors():
            return list(self._graph.ro_query(query, parameters, timeout=_QUERY_MILLISECONDS).result_set)

    def _write(self, query: str, **parameters: object) -> None:
        with self._errors():
            self._graph.query(query, parameters, timeout=_QUERY_MILLISECONDS)

    def _write_rows(self, query: str, rows: Sequence[object]) -> None:
        for batch in batched(rows, _ROWS_A_WRITE):
            self._write(f"UNWIND $rows AS row {query}", rows=batch)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        from redis import RedisError

        try:
            yield
        except (RedisError, ValueError) as error:
            self.failed = True
            raise IndexFailedError(
                f"FalkorDB ({self._place}) failed: {str(error).rstrip('.')}. Check that it is running and has room."
            ) from error
