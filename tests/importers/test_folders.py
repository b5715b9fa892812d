import pyarrow
import pytest
from pyarrow import parquet

from retrieval.errors import InputError
from retrieval.ingest.chunking import split_into_chunks
from retrieval.ingest.importers import distribute, read_index
from retrieval.ingest.importers.assembly import assemble
from retrieval.ingest.importers.foreign_index import ForeignDocument, ForeignEntity, ForeignIndex, ForeignRelation
from retrieval.records.documents import Block, Metadata
from tests.importers.indexes import GLOW, RADIUM, SORBONNE, mentions, relations, write_graphrag, write_lightrag
from tests.shared_data import shared


@pytest.mark.parametrize("old", [False, True])
def test_graphrag(tmp_path, old):
    write_graphrag(tmp_path / ("output/20240701-120000/artifacts" if old else "output"), old=old)
    index = read_index(tmp_path)
    radium, sorbonne, unsourced = index.documents
    assert (radium.document.metadata.title, radium.document.text) == ("radium.txt", f"{RADIUM}\n\n{GLOW}")
    assert mentions(radium) == [{"MARIE CURIE": "She discovered radium.", "RADIUM": ""}, {"RADIUM": "It glows."}]
    assert relations(radium) == [[("marie curie", "related to", "radium", "Curie discovered it.")], []]
    assert mentions(sorbonne) == [{"MARIE CURIE": "", "SORBONNE": ""}]
    assert mentions(unsourced) == [{"POLONIUM": "Named after Poland."}, {"RADIUM": "", "URANIUM": ""}]
    assert unsourced.document.metadata.title in index.warnings[0]


@pytest.mark.parametrize("column", ["metadata", "raw_data"])
def test_graphrag_keeps_authors_and_tags(tmp_path, column):
    documents = write_graphrag(tmp_path / "output") / "documents.parquet"
    rows = [
        row | {column: {"author": "Acme", "tags": ["physics"]}} for row in parquet.read_table(documents).to_pylist()
    ]
    parquet.write_table(pyarrow.Table.from_pylist(rows), documents)
    metadata = read_index(tmp_path).documents[0].document.metadata
    assert (metadata.authors, metadata.tags) == (("Acme",), ("physics",))


@pytest.mark.parametrize(("old", "titles"), [(False, ["radium.txt", "sorbonne.txt"]), (True, [RADIUM, SORBONNE])])
def test_lightrag_keeps_each_description_with_its_own_document(tmp_path, old, titles):
    radium, sorbonne = read_index(write_lightrag(tmp_path, old=old)).documents
    assert [each.document.metadata.title for each in (radium, sorbonne)] == titles
    assert mentions(radium)[0]["Marie Curie"] == "Discovered radium."
    assert mentions(sorbonne) == [{"Marie Curie": "Taught at the Sorbonne.", "Sorbonne": ""}]
    assert relations(radium)[0] == [("marie curie", "discovery, science", "radium", "Curie discovered it.")]
    assert [mention.type for mention in radium.extractions[0].mentions] == ["person", "element"]
    assert ("Radium" in mentions(radium)[1]) is not old


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (write_graphrag, "entities.parquet"),
        (write_lightrag, "graph_chunk_entity_relation.graphml"),
        (write_lightrag, "kv_store_text_chunks.json"),
    ],
)
def test_a_cut_off_file_is_named(tmp_path, write, name):
    path = write(tmp_path) / name
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError, match=name):
        read_index(tmp_path)


def test_no_index_and_several(tmp_path):
    with pytest.raises(InputError, match="holds neither"):
        read_index(tmp_path)
    write_graphrag(tmp_path / "a")
    write_lightrag(tmp_path / "b")
    with pytest.raises(InputError, match="several indexes"):
        read_index(tmp_path)


def one_chunk_index(text, entities, foreign_relations):
    document = ForeignDocument("d", Metadata(title="T"), {"c": Block(text=text)})
    by_name = {name: ForeignEntity(name, "", (description,), ("c",)) for name, description in entities.items()}
    return assemble(ForeignIndex("Other", [document], by_name, foreign_relations))


def test_names_that_merge_lose_no_words():
    loop = ForeignRelation("Atom", "Atoms", ("One of many.",), ("c",))
    index = one_chunk_index("Atoms.", {"Atom": "Small.", "Atoms": "Many.", "???": "A riddle."}, [loop])
    assert mentions(index.documents[0]) == [{"Atom": "Small. Many."}]
    assert [words in index.documents[1].document.text for words in ("One of many.", "A riddle.")] == [True, True]
    assert '"Atom" and "Atoms"' in index.warnings[0]


def test_distribution_follows_the_words():
    entities = {"Marie Curie": "She taught.", "Radium": "It glows in the dark.", "University": "The Sorbonne."}
    taught = ForeignRelation("Marie Curie", "University", ("She taught there.",), ("c",))
    (imported,) = one_chunk_index(f"{RADIUM} {GLOW} {SORBONNE}", entities, [taught]).documents
    extractions = distribute(imported, split_into_chunks(imported.document, len, 45))
    assert [{mention.name: mention.description for mention in each.mentions} for each in extractions] == [
        {"Marie Curie": "", "Radium": ""},
        {"Radium": "It glows in the dark."},
        {"Marie Curie": "She taught.", "University": "The Sorbonne."},
    ]
    assert [len(each.relations) for each in extractions] == [0, 0, 1]


def test_a_real_graphrag_index_arrives_whole():
    (imported,) = read_index(shared("imports/graphrag-dulce")).documents
    extractions = distribute(imported, split_into_chunks(imported.document, len, 1000))
    assert len({(r.source, r.target) for each in extractions for r in each.relations}) == 107
    assert len({mention.key for each in extractions for mention in each.mentions if mention.defines}) == 39
    for each in extractions:
        assert {end for r in each.relations for end in (r.source, r.target)} <= {m.key for m in each.mentions}
