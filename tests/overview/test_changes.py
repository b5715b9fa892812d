import pytest

from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.support import write_book

SIGNS = [
    ("The berth costs $700 a month.", "The berth costs €700 a month."),
    ("Spillage must be ≤ 3 litres.", "Spillage must be ≥ 3 litres."),
    ("Lateness is charged at 8% an hour.", "Lateness is charged at $8 an hour."),
    ("The generator gives 40 MW.", "The generator gives 40 mW."),
    ("The balance stood at $12.", "The balance stood at -$12."),
    ("A dose is .5 grams.", "A dose is 5 grams."),
    ("Alarms sound when flow = 0.", "Alarms sound when flow ≠ 0."),
]
PAIRS = {
    "signs": tuple("\n\n".join(side) for side in zip(*SIGNS, strict=True)),
    "headings": tuple(
        f"## Tenant\n\nNotice is {a} weeks.\n\n## Owner\n\nNotice is {b} weeks." for a, b in ((2, 8), (8, 2))
    ),
    "labels": tuple(f"Lot 1\n\nThe price is ${a}.\n\nLot 2\n\nThe price is ${b}." for a, b in ((2, 8), (8, 2))),
    "parties": tuple(
        f"## Fuel\n\nThe {a} pays for all of it.\n\n## Repairs\n\nThe {b} pays for all of it."
        for a, b in (("owner", "tenant"), ("tenant", "owner"))
    ),
    "repeated": (
        "## Deck\n\nIt is open. Smoking is banned.\n\n## Cabins\n\nThey are warm. Smoking is banned.",
        "## Deck\n\nIt is open.\n\n## Cabins\n\nThey are warm. Smoking is banned.",
    ),
    "moved": (
        "## 1 Deck\n\nThe deck’s rail is 2 m high. Dogs ride free. Seat A costs 5. Seat B costs 6."
        "\n\n## 2 Bar\n\nTea is hot.",
        "## 1 Bar\n\nTea is hot. Dogs ride free."
        "\n\n## 2 Deck\n\nSeat B costs 6. Seat A costs 5. The deck's rail is 2 m high.",
    ),
}


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    for name, texts in PAIRS.items():
        for number, text in enumerate(texts):
            write_book(folder / "in" / f"{name}{number}.md", f"{name}{number}", text)
    with Workbench("versions", Settings(home=folder / "home")) as library:
        library.add(folder / "in")
        yield lambda name: [
            (change.before and change.before.text, change.after and change.after.text)
            for change in library.changes(f"{name}0", f"{name}1").changes
        ]


def test_a_sign_or_a_capital_is_a_change(changed):
    assert changed("signs") == SIGNS


@pytest.mark.parametrize("name", ["headings", "labels", "parties"])
def test_two_sentences_that_swap_places_are_both_changed(changed, name):
    (first, second), swapped = changed(name)
    assert (first != second, swapped) == (True, (second, first))


def test_a_sentence_that_leaves_one_of_its_sections_is_removed(changed):
    assert changed("repeated") == [("Smoking is banned.", None)]


def test_what_only_moved_or_was_set_differently_is_no_change(changed):
    assert changed("moved") == []
