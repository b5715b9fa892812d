"""Namesakes, spellings and users' edits, in a real library."""

import pytest

from retrieval.errors import InputError
from retrieval.records.base import no_progress
from retrieval.settings import Settings
from retrieval.upkeep.reindexing import upgrade_graph, with_old_graph
from retrieval.workbench import Workbench
from tests.upkeep.checks import assert_healthy, command
from tests.upkeep.test_libraries import FORMAT_1


def add(library, folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    return [outcome.document_id for outcome in library.add(*(folder / f"{name}.txt" for name in texts))]


def named(library, name):
    with library.resources.catalog.snapshot() as tables:
        return [row for row in tables.entities.all() if name in (row.name, *row.aliases)]


def are_namesakes(library, name):
    with library.resources.catalog.snapshot() as tables:
        (entity,) = named(library, name)
        one, other = (link.passage_id for link in tables.mentions.of_entities([entity.id]))
        return tables.mentions.are_namesakes(entity.id, one, other)


def test_spellings_join_namesakes_are_known_and_edits_hold(library, tmp_path):
    first, _ = add(
        library,
        tmp_path,
        a_1="Ida Marsh is a potter in Leeds. Dr. Olive T. Penhale founded Fennel Tools Inc. in the United States. "
        "Brackenridge Mills buys clay.",
        a_2="Ida Marsh is a pilot who joined Skylark Air. Olive Penhale sold Fennel Tools in the U.S. last year. "
        "Brackenbridge Mills sells flour.",
    )
    for name in ("Olive Penhale", "Fennel Tools", "United States"):
        assert [row.passages for row in named(library, name)] == [2]
    assert are_namesakes(library, "Ida Marsh")
    assert not are_namesakes(library, "Olive Penhale")
    doubled = {e.name: [d.name for d in library.profile(e.id).duplicates] for e in library.browse.entities(limit=500)}
    assert {name: others for name, others in doubled.items() if others} == {
        "Brackenridge Mills": ["Brackenbridge Mills"],
        "Brackenbridge Mills": ["Brackenridge Mills"],
    }

    with pytest.raises(InputError, match="some of the documents"):
        library.curate.split("Ida Marsh", [])
    split = library.curate.split("Ida Marsh", [first])
    add(library, tmp_path, a_1="Ida Marsh is a potter in York. Fennel Tools sells kilns.")
    assert [row.passages for row in named(library, "Ida Marsh")] == [1, 1]
    library.curate.undo(split.id)
    assert [row.passages for row in named(library, "Ida Marsh")] == [2]

    library.curate.rename("Skylark Air", "Lark Airways")
    add(library, tmp_path, a_3="Lark Airways flies to Oslo.")
    assert [row.passages for row in named(library, "Lark Airways")] == [2]
    library.curate.merge("Lark Airways", "Fennel Tools")
    assert [row.name for row in named(library, "Lark Airways")] == ["Fennel Tools"]
    assert_healthy(library)


def test_a_released_library_gets_a_worded_graph_and_keeps_its_edits(tmp_path):
    command(tmp_path, "restore", FORMAT_1)
    with Workbench("format-1", Settings(home=tmp_path)) as library:
        with library.resources.catalog.snapshot() as tables:
            assert with_old_graph(tables)
            ends = {library.curate.entity_id("Marie Curie"), library.curate.entity_id("radium")}
            doubted = [row for row in tables.relations.all() if {row.source, row.target} == ends]
        library.curate.hide_relation(doubted[0].id)
        upgrade_graph(library.resources, no_progress)
        with library.resources.catalog.snapshot() as tables:
            assert with_old_graph(tables) == []
            relations = tables.relations.all()
        assert any(row.phrase for row in relations)
        assert not [
            row for row in relations if {row.source, row.target} == ends and row.sentence == doubted[0].sentence
        ]
        assert [row.name for row in named(library, "Sorbonne")] == ["University of Paris"]
