import json

import networkx

from tests.importers.indexes import write_graphrag, write_lightrag
from tests.support import hoplight


def run(home, *arguments, **options):
    result = hoplight(home, *arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_an_imported_graph_answers_with_its_sources(tmp_path):
    home = tmp_path / "home"
    result = hoplight(home, "import", write_graphrag(tmp_path / "output"))
    assert (result.returncode, "could not be tied to a passage: 2" in result.stderr) == (0, True)
    graph = run(home, "graph", "How does radium relate to the Sorbonne?")
    path = next(fact for fact in graph["facts"] if fact["nodes"] == ["RADIUM", "MARIE CURIE", "SORBONNE"])
    assert [source["original_document"] for source in path["sources"]] == ["radium.txt", "sorbonne.txt"]


def test_importing_again_changes_only_what_changed(tmp_path):
    home, folder = tmp_path / "home", write_lightrag(tmp_path / "work")
    assert [outcome["status"] for outcome in run(home, "import", folder)] == ["added", "added"]
    path = folder / "graph_chunk_entity_relation.graphml"
    changed = networkx.read_graphml(path)
    changed.edges["Marie Curie", "Sorbonne"]["description"] = "Curie held a chair there."
    networkx.write_graphml(changed, path)
    outcomes = run(home, "import", folder)
    assert {each["name"]: each["status"] for each in outcomes} == {"radium.txt": "unchanged", "sorbonne.txt": "updated"}
    edges = run(home, "graph", "Where did Marie Curie teach?")["edges"]
    stored = [edge for edge in edges if edge["weight"]]
    assert {edge["description"] for edge in stored} == {"Curie discovered it.", "Curie held a chair there."}


def test_a_running_pair_with_credentials_from_the_environment(tmp_path, pair):
    run(tmp_path, "import", "--milvus-url", pair.milvus_url, env={"HOPLIGHT_IMPORT_FALKORDB_URL": pair.falkordb_url})
    graph = run(tmp_path, "graph", "What did Marie Curie discover?")
    (source,) = next(fact for fact in graph["facts"] if fact["hops"] == 1 and "Curie discovered it." in fact["text"])[
        "sources"
    ]
    assert (source["original_document"], source["source"]) == ("Radium's story", "Chapter 2 > Paris > page 3")


def test_a_folder_that_is_no_index_leaves_no_library(tmp_path):
    result = hoplight(tmp_path / "home", "import", tmp_path)
    assert (result.returncode, "holds neither" in result.stderr, (tmp_path / "home").exists()) == (1, True, False)
