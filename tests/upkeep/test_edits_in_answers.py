"""A user's names and hidden entities hold in answers and paths."""

from retrieval.index.names import find_entities
from tests.support import write_book

FIRMS = "Orla Brandt founded Kestrel Mills.\n\n# Places\n\nKestrel Mills is based in Lisbon."
NAMES = ("Kestrel Mills", "Heron Weaving", "Osprey Textiles")


def test_an_entity_renamed_twice_has_its_new_name_and_is_found_by_all(shelf, tmp_path):
    shelf.add(write_book(tmp_path / "a.md", "Firms", FIRMS))
    id_ = shelf.curate.entity_id(NAMES[0])
    for name in NAMES[1:]:
        shelf.curate.rename(id_, name)
    assert shelf.graph("Which company did Orla Brandt found?").short_answer == NAMES[2]
    for name in NAMES:
        with shelf.resources.catalog.snapshot() as tables:
            assert find_entities(tables, name) == [shelf.curate.entity_id(name)] == [id_]
        answer = shelf.ask(f"Where is {name} based?")
        assert (answer.short_answer, answer.context.paths[0].nodes) == ("Lisbon", (NAMES[2], "Lisbon"))
        assert "not mention" not in answer.model_dump_json()
    assert "not mention" not in shelf.ask(f"Tell me about {NAMES[2]}").model_dump_json()
    shelf.curate.undo()
    assert [entity.name for entity in shelf.browse.entities(NAMES[0])] == [NAMES[1]]


def test_a_hidden_entity_is_on_no_path(shelf, tmp_path):
    shelf.add(write_book(tmp_path / "a.md", "Firms", FIRMS))
    question = "Where is the company that Orla Brandt founded based?"
    assert NAMES[0] in shelf.graph(question).paths[0].nodes
    shelf.curate.hide_entity(NAMES[0])
    for asked in (question, "Which company did Orla Brandt found?"):
        trace = shelf.graph(asked)
        assert NAMES[0] not in {trace.short_answer, *(node for fact in trace.facts for node in fact.nodes)}
