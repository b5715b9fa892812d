"""LightRAG's side of the speed benchmark, in a process of its own: the same passages, graph, vectors and embedder.

python -m benchmarks.lightrag_side PACKAGES HOME LIBRARY WORKING_FOLDER

It runs a `mix` search for each line of JSON that it reads.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path
from typing import Any

import numpy as np

from retrieval.providers.embedder import Vectors
from retrieval.resources import Resources, Stores
from retrieval.settings import load_settings
from retrieval.stores.tables import Tables


class Words:
    """In place of tiktoken, which must download its vocabulary. Splitting at spaces is quicker than it."""

    def encode(self, content: str) -> list[str]:
        return content.split(" ")

    def decode(self, tokens: list[str]) -> str:
        return " ".join(tokens)


def custom_graph(tables: Tables) -> tuple[dict[str, list[dict[str, Any]]], dict[str, Vectors]]:
    """The library as `ainsert_custom_kg` takes it, and the stored vector for the last line of each text."""
    passages, relations = tables.passages.get(tables.passages.placements()), tables.relations.all()
    entities = {row.id: row for row in tables.entities.all()}
    first_mention = {link.entity_id: link.passage_id for link in tables.mentions.of_entities(entities)}
    descriptions = {id_: " ".join(f"{row.name}: {row.description}".split()) for id_, row in entities.items()}
    graph: dict[str, list[dict[str, Any]]] = {
        "chunks": [{"content": " ".join(p.content.split()), "source_id": id_} for id_, p in passages.items()],
        "entities": [
            {"entity_name": id_, "entity_type": row.type, "description": descriptions[id_]}
            | {"source_id": row.description_passage_id or first_mention[id_]}
            for id_, row in entities.items()
        ],
        "relationships": [
            {"src_id": row.source, "tgt_id": row.target, "description": " ".join(row.sentence.split())}
            | {"keywords": row.type, "source_id": row.passage_id}
            for row in relations
        ],
    }
    keys = {" ".join(passages[id_].content.split()): key for id_, key in tables.passages.vector_keys(passages).items()}
    keys |= {descriptions[id_]: row.vector_key for id_, row in entities.items()}
    keys |= {" ".join(row.sentence.split()): row.vector_key for row in relations}
    vectors = tables.vectors.get(keys.values())
    return graph, {text: vectors[key] for text, key in keys.items()}


async def serve(resources: Resources, folder: Path) -> None:
    from lightrag import LightRAG, QueryParam
    from lightrag.utils import EmbeddingFunc, Tokenizer

    logging.getLogger("lightrag").setLevel(logging.ERROR)
    done = folder / "complete"
    with resources.catalog.snapshot() as tables:
        embedder = resources.embedder(tables)
        graph, stored = ({}, {}) if done.exists() else custom_graph(tables)

    async def embed(texts: list[str], **_: object) -> Vectors:
        if not stored:
            return embedder.embed_queries(texts)
        found = (stored.get(text.rpartition("\n")[2]) for text in texts)
        return np.array(
            [embedder.embed_documents([t])[0] if v is None else v for t, v in zip(texts, found, strict=True)]
        )

    async def no_llm(*_: object, **__: object) -> str:
        raise RuntimeError("LightRAG asked an LLM, though it was given the keywords.")

    rag = LightRAG(
        working_dir=str(folder),
        llm_model_func=no_llm,
        embedding_func=EmbeddingFunc(embedding_dim=embedder.spec.dimension, func=embed),
        embedding_batch_num=2_000,
        tokenizer=Tokenizer("words", Words()),
        enable_llm_cache=False,
    )
    await rag.initialize_storages()
    if graph:
        await rag.ainsert_custom_kg(graph)
        done.touch()
        graph.clear()
        stored.clear()
    for question in map(json.loads, sys.stdin):
        keywords = {"ll_keywords": question["keywords"]["entities"], "hl_keywords": question["keywords"]["topics"]}
        asked = QueryParam(mode="mix", only_need_context=True, enable_rerank=False, **keywords)
        if '"entity1"' not in (context := await rag.aquery(question["text"], asked)):
            raise RuntimeError(f"LightRAG found no relation for {question['text']!r}: {context[:200]}")
        print("{}", flush=True)
    await rag.finalize_storages()


if __name__ == "__main__":
    packages, home, library, working_folder = sys.argv[1:]
    # Last, so that both sides run on the same NumPy and NetworkX.
    sys.path.append(packages)
    settings = load_settings(home=Path(home))
    opened = Resources(Stores(library, settings), settings)
    asyncio.run(serve(opened, Path(working_folder)))
