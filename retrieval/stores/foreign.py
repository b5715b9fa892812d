"""Reading a Milvus and FalkorDB pair that another system filled. Nothing is written to either."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from retrieval.errors import InputError, StoreError
from retrieval.stores import falkor
from retrieval.stores.deadlines import Deadlines
from retrieval.stores.milvus_client import connect, import_pymilvus

Row = dict[str, Any]

# The fields that a collection must have, then those that are read where it has them.
_COLLECTIONS = {
    "DocumentChunks": (("id", "content"), ("source", "original_document", "author")),
    "EntityDescriptions": (("id", "name"), ("graph_id", "type", "description")),
    "RelationDescriptions": (("id", "source_entity_id", "target_entity_id"), ("relation_type", "description")),
}
_BATCH = 1_000
_QUERY_SECONDS = 300

# Each page is gathered into one row, which the Docker image's silent 10,000-row cap cannot cut.
_NODES = """
MATCH (n) WHERE id(n) >= $first AND id(n) < $end
RETURN collect({node: id(n), labels: labels(n), id: n.id, name: n.name, description: n.description,
    source_chunks: coalesce(n.source_chunks, n.source_chunk)})"""
_EDGES = """
MATCH (a) WHERE id(a) >= $first AND id(a) < $end MATCH (a)-[r]->(b)
RETURN collect({edge: id(r), source: id(a), target: id(b), type: type(r), description: r.description,
    vector_db_ref_id: r.vector_db_ref_id, source_chunk: r.source_chunk})"""


class Collections(NamedTuple):
    chunks: list[Row]
    entities: list[Row]
    relations: list[Row]


class Graph(NamedTuple):
    name: str
    nodes: list[Row]
    edges: list[Row]


def read_collections(url: str, token: str | None) -> Collections:
    # pymilvus would take anything else for the path of a new embedded store.
    place = _place(url, "Milvus", ("http", "https", "tcp"))
    import grpc

    try:
        with closing(connect(url, token or "", Deadlines(_QUERY_SECONDS))) as client:
            if missing := [name for name in _COLLECTIONS if not client.has_collection(name)]:
                raise InputError(f"Milvus at {place} has no collection {', '.join(missing)}. Check the URL.")
            return Collections(*(list(_rows(client, name)) for name in _COLLECTIONS))
    except (import_pymilvus().MilvusException, grpc.RpcError) as error:
        reason = str(getattr(error, "message", error)).replace(url, place).rstrip(".")
        raise StoreError(
            f"Milvus at {place} cannot be read: {reason}. Check that it is running, and the URL and token."
        ) from error


def read_graph(url: str, name: str | None) -> Graph:
    """`name` may be left out when the server holds one graph."""
    place = _place(url, "FalkorDB", ("falkor", "falkors", "redis", "rediss", "unix"))
    from redis import RedisError

    try:
        database = falkor.connect(url, _QUERY_SECONDS)
        with closing(database.connection.connection_pool):
            graph = database.select_graph(_chosen_graph(database.list_graphs(), name, place))
            return Graph(graph.name, list(_pages(graph, _NODES)), list(_pages(graph, _EDGES)))
    except (RedisError, ValueError) as error:
        raise StoreError(
            f"FalkorDB at {place} cannot be read: {str(error).rstrip('.')}. "
            "Check that it is running, and the URL and password."
        ) from error


def _place(url: str, store: str, schemes: tuple[str, ...]) -> str:
    """The address without its credentials, for messages."""
    if not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise InputError(f"The URL of {store} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"The URL of {store} is malformed. Write it as {schemes[0]}://HOST:PORT.") from error
    return parts.netloc.rpartition("@")[2] + parts.path


def _rows(client: Any, collection: str) -> Iterator[Row]:
    required, optional = _COLLECTIONS[collection]
    schema = client.describe_collection(collection)
    fields = [*required, *optional]
    if not schema.get("enable_dynamic_field"):
        declared = {field["name"] for field in schema["fields"]}
        if missing := [field for field in required if field not in declared]:
            raise InputError(f"{collection} has no field {', '.join(missing)}. docs/importing.md lists the fields.")
        fields = [field for field in fields if field in declared]
    # Milvus answers only from memory. Loading changes no data.
    if client.get_load_state(collection)["state"].name != "Loaded":
        client.load_collection(collection, timeout=_QUERY_SECONDS)
    with closing(client.query_iterator(collection, batch_size=_BATCH, output_fields=fields)) as batches:
        while batch := batches.next():
            yield from map(dict, batch)


def _chosen_graph(names: list[str], name: str | None, place: str) -> str:
    if name in names or (name is None and len(names) == 1):
        return name or names[0]
    if not names:
        raise InputError(f"FalkorDB at {place} holds no graph. Check the URL.")
    problem = "holds several graphs" if name is None else f'has no graph "{name}"'
    raise InputError(f"FalkorDB at {place} {problem}. Name one with --graph: {', '.join(sorted(names))}.")


def _pages(graph: Any, query: str) -> Iterator[Row]:
    def ask(text: str, **parameters: int) -> Any:
        return graph.ro_query(text, parameters, timeout=_QUERY_SECONDS * 1000).result_set[0][0]

    highest = ask("MATCH (n) RETURN max(id(n))")
    for first in range(0, 0 if highest is None else highest + 1, _BATCH):
        yield from map(dict, ask(query, first=first, end=first + _BATCH))
