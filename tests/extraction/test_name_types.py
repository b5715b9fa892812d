"""Names that a reader would accept."""

import pytest

from tests.extraction.helpers import by_name, extracted, triples


def types(text):
    return {name: mention.type for name, mention in by_name(extracted(text)).items()}


def test_a_name_has_one_type_from_all_its_mentions():
    found = types(
        "Shares of Larkin Moss rose by a tenth. The firm said that Larkin Moss would open shops in Lisbon. "
        "Analysts at Larkin Moss were led by Ines Duarte."
    )
    assert (found["Larkin Moss"], found["Ines Duarte"], found["Lisbon"]) == ("organisation", "person", "place")


@pytest.mark.parametrize(
    ("text", "name"), [("Utilize LinkedIn to find buyers.", "LinkedIn"), ("Suppose Toyota cuts its prices.", "Toyota")]
)
def test_the_verb_that_opens_a_sentence_is_no_part_of_a_name(text, name):
    found = types(text)
    assert name in found and "person" not in found.values()
    assert not any(each.startswith(text.split()[0]) for each in found)


def test_a_generation_is_born_but_is_no_person():
    assert types("Many buyers are in Generation Alpha, which was born after 2010.")["Generation Alpha"] != "person"


def test_numbered_things_stay_apart():
    found = triples(extracted("Berth 2 serves Norvale Freight. Berth 3 serves Eskdale Glass."))
    assert found == {("Berth 2", "serves", "Norvale Freight"), ("Berth 3", "serves", "Eskdale Glass")}


def test_and_joins_a_firms_name_but_not_two_people():
    found = types("Dunn and Platt audits Eskdale Glass. Dunn & Platt Ltd. advises it. Ada Moss and Ian Roe agreed.")
    assert {name: kind for name, kind in found.items() if kind != "concept"} == {
        "Dunn and Platt": "organisation",
        "Eskdale Glass": "organisation",
        "Ada Moss": "person",
        "Ian Roe": "person",
    }


def test_a_long_list_of_names_gives_them_all_and_not_its_title():
    given = "Rose Mark Grace Ines Tomas Priya Will Chen Omar Lena Hugo Nora Ivan".split()
    names = [
        f"{first} {last}"
        for first in given
        for last in "Baker Hill Duarte Novak Patel Stone Berg Reyes Wood Ito Khan Lund".split()
    ]
    found = types("\n".join(["Next Steps", *names]))
    assert sum(found.get(name) == "person" for name in names) >= 0.95 * len(names)
    assert "Next Steps" not in found


@pytest.mark.parametrize(
    "text",
    [
        "Norvale Freight owns Aspen Pier (https://example.org/s/pier).",
        "Norvale Freight owns Aspen Pier, as https://example.org/a?b=1 shows.",
    ],
)
def test_a_web_address_does_not_silence_its_sentence(text):
    assert ("Norvale Freight", "owns", "Aspen Pier") in triples(extracted(text))


def test_what_holds_of_some_firms_is_not_said_of_all():
    found = triples(extracted("Firms that cut their prices attract new customers."))
    assert [phrase for _, phrase, target in found if "customer" in target] == ["in some cases attract"]
