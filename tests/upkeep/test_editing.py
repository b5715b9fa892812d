from datetime import date

import pytest

from retrieval.errors import InputError
from retrieval.records.filters import Filters
from tests.support import write_book
from tests.upkeep.checks import command, everything_shown, exported, found, names, texts

BODY = """# Owners

Acme owns Harbour Mills. Zenith Labs supplies Acme.

## Places

Quillon Works is based in Lisbon. Harbour Mills is based in Oslo."""


@pytest.fixture
def book(shelf, tmp_path):
    path = write_book(tmp_path / "firms.md", "Firms", BODY)
    shelf.add(path)
    return path


def test_edited_fields_filter_and_outlive_a_new_version(shelf, home, book):
    fields = ["--title", "Ledger", "--author", "Acme, Inc.", "--author", "Zenith", "--tag", "textiles"]
    command(home, "edit", "Firms", *fields)
    command(home, "edit", "Ledger", "--date", "2024-03-31", "--domain", "trade")
    shelf.add(write_book(book, "Firms", BODY.replace("Oslo", "Bergen")))
    filters = Filters(books="Ledger", authors="Acme, Inc.", domains="trade", created_after=date(2024, 3, 31))
    assert len(found(shelf, "textiles", filters)) == 2
    assert found(shelf, "Acme", Filters(books="Firms")) == []
    cleared = command(home, "edit", "Ledger", "--date", "", "--tag", "", "--json")
    assert (cleared["created"], cleared["tags"], found(shelf, "textiles")) == (None, [], [])


@pytest.mark.parametrize(("option", "value", "message"), [("--title", " ", "empty"), ("--date", "1/2/24", "YYYY")])
def test_a_bad_edit_changes_nothing(shelf, home, book, option, value, message):
    before = shelf.documents()
    assert message in command(home, "edit", "Firms", option, value, "--domain", "trade", status=1)
    assert shelf.documents() == before


def test_replacing_keeps_the_id_and_a_bad_file_keeps_the_document(shelf, home, book, tmp_path):
    before, id_ = texts(shelf), shelf.document("Firms").id
    (tmp_path / "bad.docx").write_bytes(b"not a zip")
    assert "bad.docx" in command(home, "replace", "Firms", tmp_path / "bad.docx", status=1)
    assert texts(shelf) == before
    command(home, "replace", "Firms", write_book(tmp_path / "new.md", "Tea", "Tea came by sea."))
    assert (texts(shelf), shelf.document("Tea").id) == ({"Tea": ["Tea came by sea."]}, id_)


def test_a_document_is_read_by_its_outline(home, book):
    assert [row["title"] for row in command(home, "read", "Firms", "--json")] == ["Owners", "Owners › Places"]
    assert command(home, "read", "Firms", 2).split("\n")[2] == BODY.split("\n")[-1]
    assert "has 2 sections" in command(home, "read", "Firms", 3, status=1)


def test_graph_edits_survive_indexing_again_and_can_be_undone(shelf, home, book, tmp_path):
    def graph():
        relations = {entity.name: shelf.browse.relations_of(entity.id) for entity in shelf.browse.entities()}
        return {name: sorted(relation.description for relation in own) for name, own in relations.items()}

    original = graph()
    owning = next(r for r in command(home, "relations", "list", "Acme", "--json") if "owns" in r["description"])
    command(home, "relations", "hide", owning["id"])
    command(home, "entities", "merge", "Zenith Labs", "Quillon Works")
    command(home, "entities", "rename", "Quillon Works", "Quillon Group")
    command(home, "entities", "hide", "Oslo")
    edited = graph()
    assert edited["Quillon Group"] == ["Quillon Works is based in Lisbon.", "Zenith Labs supplies Acme."]
    assert edited["Acme"] == ["Zenith Labs supplies Acme."]
    assert not {"Oslo", "Zenith Labs", "Quillon Works"} & edited.keys()
    assert "Quillon Group" in {seed.name for seed in shelf.graph("Who is Zenith Labs?").seeds}
    assert owning["id"] not in everything_shown(shelf, "What does Acme own?") + exported(shelf, tmp_path)

    shelf.remove("Firms")
    shelf.add(book)
    command(home, "reindex", "--extract")
    assert graph() == edited

    command(home, "undo", command(home, "edits", "--json")[1]["id"])
    assert {"Zenith Labs", "Quillon Group"} <= names(shelf)
    for _ in range(3):
        command(home, "undo")
    assert graph() == original
    assert "no edit to undo" in command(home, "undo", status=1)


def test_impossible_graph_edits_are_refused(shelf, book):
    for attempt, message in (
        (lambda: shelf.curate.merge("Acme", "ACME"), "one entity already"),
        (lambda: shelf.curate.rename("Acme", "Lisbon"), "Merge the two"),
        (lambda: shelf.curate.rename("Acme", "  "), "1 to 300"),
        (lambda: shelf.curate.hide_entity("Nobody \udcff"), "no entity"),
        (lambda: shelf.curate.hide_relation("0"), "no relation"),
    ):
        with pytest.raises(InputError, match=message):
            attempt()
    assert shelf.curate.edits() == []
