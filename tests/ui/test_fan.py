"""Counts, sums and unsure answers, in words and in the picture, on traces made by hand."""

from datetime import date

import pytest

from retrieval.records.graph import GraphTrace, Node, Tally
from retrieval.records.grid import GridCell
from tests.ui.test_argument import SOURCE, conclusion, reading, text
from ui.network import offline_html
from ui.network.argument import conclusion_html
from ui.network.conclusion import Conclusion
from ui.network.drawing import draw
from ui.network.scene import FAN, trace_scene


def match(number, **more):
    said = {"short_answer": "Late", "sentence": "Status: Late", "citation": SOURCE} | more
    return GridCell(question="?", document_id=f"d{number}", document=f"Order <{number}>", **said)


def counting(count):
    tally = Tally(matching=count, not_matching=4, not_saying=2)
    return GraphTrace(question="?", short_answer=str(count), matches=tuple(map(match, range(count))), tally=tally)


def test_a_count_says_how_many_documents_do_not_match_or_say():
    found = Conclusion.of(counting(3))
    said = "Answer 3 Of 9 documents: 3 matching · 4 not matching · <mark>2 not saying</mark>"
    assert text(conclusion_html(found)) == said


@pytest.mark.parametrize(("count", "drawn", "note"), [(1, 1, ""), (13, 13, ""), (40, 24, "24 of the 40 matches drawn")])
def test_each_match_has_a_place_of_its_own_and_a_line_to_the_result(count, drawn, note):
    drawing = draw(trace_scene(counting(count)))
    assert [node["kind"] for node in drawing["nodes"]] == ["answer", *["document"] * drawn]
    assert len({(node["x"], node["y"]) for node in drawing["nodes"]}) == drawn + 1
    assert [edge["to"] for edge in drawing["edges"]] == [FAN] * drawn
    assert ("matches" in drawing["note"], note in drawing["note"]) == (bool(note), True)


def test_a_download_lists_every_match_as_text():
    page = offline_html(counting(40))
    assert "Order &lt;39&gt;: Late" in page
    assert "Order <39>" not in page


def test_a_sum_shows_its_working_and_no_operand_passes_for_the_answer():
    operands = [reading("Sales were 20 in May.", "20"), reading("Sales were 10 in June.", "10")]
    trace = GraphTrace(question="?", short_answer="10", working="20 − 10", readings=operands)
    found = conclusion(short_answer="10", working="20 − 10", readings=operands)
    assert text(conclusion_html(found)) == "Answer 10 20 − 10"
    assert found.last_reading is None
    assert [line.words for line in trace_scene(trace).lines] == ["20", "10"]


def test_an_older_answer_stands_beside_the_newest_with_its_date():
    older = match(1, short_answer="30 days", date=date(2029, 3, 1))
    found = conclusion(short_answer="60 days", readings=[reading("Notice is 60 days.", "60 days")], superseded=older)
    assert text(conclusion_html(found)).endswith("An older document, of 2029-03-01, says 30 days : Order &lt;1&gt;")


def test_a_yes_is_shown_with_the_clause_that_decides_it():
    clause = reading("With notice, the tenant may sublet.", "the tenant may sublet").model_copy(
        update={"answer": "Yes"}
    )
    html = conclusion_html(conclusion(short_answer="Yes", readings=[clause]))
    assert text(html).startswith('Answer Yes “With notice, <mark class="hl-found">the tenant may sublet</mark>')


def test_with_no_sure_answer_the_closest_passages_are_shown():
    close = reading("The fee is under review.", "fee").model_copy(update={"answer": ""})
    assert text(conclusion_html(conclusion(closest=[close]))).startswith("No sure answer")
    assert "The fee is under review." in offline_html(GraphTrace(question="?", closest=[close]))


def test_a_document_is_drawn_unlike_an_entity():
    nodes = [Node(id=kind, name=kind, type=kind, heat=0.5) for kind in ("document", "person")]
    assert [node["shape"] for node in draw(trace_scene(GraphTrace(question="?", nodes=nodes)))["nodes"]] == [
        "square",
        "dot",
    ]
