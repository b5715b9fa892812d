"""Links that a report states in other words than the entities' names, or over neighbouring sentences."""

import pytest

from retrieval import Settings
from retrieval.index.names import places_of
from retrieval.workbench import Workbench

REPORT = """---
title: Annual report
subject: Fjordline Ltd
---
Fjordline Ltd runs ferries. The Company's ticket revenue rose. Foreign exchange is a risk. Gross margin is thin.

Hedges protect gross margin from swings in foreign currency exchange.

Dredging fees could weigh on the Company. A strike closed the yard. A strike could harm any operator.

Work stopped in Tallinn, where we repair ships.
"""
NOTES = {
    "Berths": "Mooring permits are scarce. They go by lot each spring. Losers must pay anchorage dues.",
    "Quay": 'Marta looked up and saw a grin on the wall. "It is the Harbour-Cat," she said.',
    "Fares": "Passenger spending is counted each month.",
    "Fuel": "Harbour dues leave passengers with less spending money.",
    "Deal": "Nordkai ended the agreement whereby it would have acquired Skarv Limited from Brygge Group.",
    "Tugs": "Sundby Towage acquired Lunde Limited from Brygge Group.",
    "Home": '"I wish Biscuit, our cat, were here," said Marta.',
    "Lease": "Sundby Towage leased the slipway for 20 years.",
}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("port")
    (folder / "report.md").write_text(REPORT)
    for title, text in NOTES.items():
        (folder / f"{title}.txt").write_text(text)
    with Workbench("port", Settings(home=tmp_path_factory.mktemp("home"))) as library:
        library.add(folder)
        yield library


@pytest.mark.parametrize(
    ("question", "marked", "basis"),
    [
        ("How does foreign exchange affect gross margin?", ["gross margin", "foreign currency exchange"], "sentence"),
        (
            "How do harbour dues affect passenger spending?",
            ["Harbour dues", "passengers with less spending"],
            "sentence",
        ),
        ("How do mooring permits relate to anchorage dues?", ["Mooring permits", "anchorage dues"], "section"),
    ],
)
def test_the_link_is_the_text_that_has_both(port, question, marked, basis):
    path = port.graph(question).paths[0]
    (step,) = path.steps
    assert [step.edge.description[start:end] for start, end in step.marks] == marked
    assert (step.basis, path.strength) == (basis, "suggested")


def test_a_name_that_narrows_a_word_is_the_end(port):
    path = port.graph("How does the strike in Tallinn affect Fjordline?").paths[0]
    assert (path.nodes[0], path.hops) == ("Tallinn", 1)
    assert path.steps[0].edge.description == "Work stopped in Tallinn, where we repair ships."


def test_someone_s_cat_is_not_just_any_cat_nearby(port):
    assert port.graph("What is the name of Marta's cat?").short_answer == "Biscuit"


def test_a_deal_that_did_not_happen_is_no_answer(port):
    assert port.graph("Which company did Nordkai acquire?").short_answer is None
    assert port.graph("Which company did Sundby Towage acquire?").short_answer == "Lunde Limited"


@pytest.mark.parametrize("text", ["market and share", "market, stock share", "market very large share"])
def test_a_name_is_not_found_across_a_break(text):
    assert places_of(text, ["market share"], loosely=True) == []


def test_an_amount_is_found_by_the_name_that_it_is_shown_with(port):
    assert port.profile("20 years").entity.name == "20 years"
