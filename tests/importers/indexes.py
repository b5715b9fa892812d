"""Small indexes in other systems' layouts, all of the same two documents."""

import json

import networkx
import pyarrow
from pyarrow import parquet

RADIUM = "Marie Curie discovered radium in 1898."
GLOW = "Radium glows faintly in the dark."
SORBONNE = "Marie Curie taught at the Sorbonne."


def write_graphrag(folder, *, old=False):
    name, text = ("name", "raw_content") if old else ("title", "text")

    def unit(unit_id, content, owner):
        return {"id": unit_id, "text": content, **({"document_ids": [owner]} if old else {"document_id": owner})}

    def entity(title, kind, description, units):
        return {name: f'"{title}"' if old else title, "type": kind, "description": description, "text_unit_ids": units}

    def relation(source, target, description, units):
        return {"source": source, "target": target, "description": description, "text_unit_ids": units}

    tables = {
        "documents": [
            {"id": "d1", "title": "radium.txt", text: f"{RADIUM} {GLOW}"},
            {"id": "d2", "title": "sorbonne.txt", text: SORBONNE},
        ],
        "text_units": [unit("u2", GLOW, "d1"), unit("u1", RADIUM, "d1"), unit("u3", SORBONNE, "d2")],
        "entities": [
            entity("MARIE CURIE", "PERSON", "She discovered radium.", ["u1", "u3"]),
            entity("RADIUM", "ELEMENT", "It glows.", ["u1", "u2"]),
            entity("POLONIUM", "ELEMENT", "Named after Poland.", ["gone"]),
        ],
        "relationships": [
            relation("MARIE CURIE", "RADIUM", "Curie discovered it.", ["u1"]),
            relation("MARIE CURIE", "SORBONNE", "Curie taught there.", ["u3"]),
            relation("RADIUM", "URANIUM", "Radium is found in uranium ore.", None),
        ],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in tables.items():
        parquet.write_table(pyarrow.Table.from_pylist(rows), folder / f"{'create_final_' * old}{table}.parquet")
    return folder


def write_lightrag(folder, *, old=False):
    def quoted(text):
        return f'"{text}"' if old else text

    def chunk(content, owner, position, file):
        return {"content": content, "full_doc_id": owner, "chunk_order_index": position} | (
            {} if old else {"file_path": file}
        )

    curie, radium, sorbonne = map(quoted, ("Marie Curie", "Radium", "Sorbonne"))
    graph = networkx.Graph()
    descriptions = "<SEP>".join(map(quoted, ("Taught at the Sorbonne.", "Discovered radium.")))
    graph.add_node(curie, entity_type=quoted("person"), description=descriptions, source_id="c1<SEP>c3")
    graph.add_node(radium, entity_type=quoted("element"), description=quoted("It glows."), source_id="c1")
    graph.add_node(sorbonne, entity_type="UNKNOWN", description="", source_id="c3")
    graph.add_edge(curie, radium, description="Curie discovered it.", keywords="discovery,science", source_id="c1")
    graph.add_edge(curie, sorbonne, description="Curie taught there.", keywords="", source_id="c3")
    stores = {
        "full_docs": {"d1": {"content": f"{RADIUM} {GLOW}"}, "d2": {"content": SORBONNE}},
        "text_chunks": {
            "c2": chunk(GLOW, "d1", 1, "in/radium.txt"),
            "c1": chunk(RADIUM, "d1", 0, "in/radium.txt"),
            "c3": chunk(SORBONNE, "d2", 0, "C:\\in\\sorbonne.txt"),
        },
        **({} if old else {"entity_chunks": {"Radium": {"chunk_ids": ["c1", "c2"]}}}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    networkx.write_graphml(graph, folder / "graph_chunk_entity_relation.graphml")
    for store, rows in stores.items():
        (folder / f"kv_store_{store}.json").write_text(json.dumps(rows))
    return folder


def mentions(imported):
    return [{mention.name: mention.description for mention in each.mentions} for each in imported.extractions]


def relations(imported):
    return [[(r.source, r.type, r.target, r.evidence) for r in each.relations] for each in imported.extractions]
