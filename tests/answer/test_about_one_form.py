"""Follow-ups and paths in a collection of forms."""

import pytest

from retrieval import Settings
from retrieval.upkeep.sample import sample_forms
from retrieval.workbench import Workbench

FIRST = "Who investigated the Gannet Quay incident?"


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    with Workbench("forms", Settings(home=tmp_path_factory.mktemp("forms"))) as library:
        library.add(*sample_forms())
        yield library


@pytest.mark.parametrize(
    ("follow_up", "short_answer"),
    [
        ("What was the cost?", "€380"),
        ("What was the cost of DR-3117?", "€610"),
        ("Which incident had the highest quantity?", "Saltmarsh Halt · Petrel Couriers"),
    ],
)
def test_a_follow_up_keeps_the_form_unless_it_names_another_or_asks_of_all(forms, follow_up, short_answer):
    assert forms.ask(follow_up, history=forms.ask(FIRST).turns).short_answer == short_answer


def test_the_winner_of_a_ranking_leads_to_what_it_won_by(forms):
    trace = forms.graph("Which incident had the highest quantity?")
    assert trace.paths[0].nodes == (trace.short_answer, trace.matches[0].short_answer)


def test_what_a_forms_prose_says_is_reached_through_the_form(forms):
    trace = forms.graph("What closed the coast road in the Gannet Quay incident?")
    (form,) = (each.label for each in forms.documents() if each.file_name == "DR-3101.md")
    assert (trace.short_answer, trace.paths[0].nodes[:2]) == ("Fog", ("Gannet Quay", form))
