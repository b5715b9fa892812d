import subprocess
import sys

import pytest

from retrieval.text.keys import entity_key, is_filler, without_qualifier


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Electrons", "electron"), ("analyses", "Analysis"), ("companies", "company"), ("movies", "movie"),
        ("niches", "niche"), ("approaches", "approach"), ("viruses", "virus"), ("causes", "cause"),
        ("businesses", "business"), ("children", "child"), ("KPIs", "kpi"), ("L’Oréal", "l'oreal"),
        ("Maslow’s hierarchy", "maslow hierarchy"), ("break-even point", "Break even point"),
        ("The Beatles", "beatles"), ("J. J. Thomson", "J.J. Thomson"), ("the U.S.", "US"),
        ("Procter & Gamble", "procter and gamble"), ("“Kiss and Tell,”", "kiss and tell"),
    ],
)  # fmt: skip
def test_spellings_of_one_entity_share_a_key(first, second):
    assert entity_key(first) == entity_key(second) != ""


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("IT", "it"), ("WHO", "who"), ("AIDS", "aids"), ("SMART", "smart"), ("news", "new"), ("C++", "C"),
        ("marketing", "market"), ("vitamin A", "vitamin"), ("काम", "कम"),
    ],
)  # fmt: skip
def test_different_entities_keep_apart(first, second):
    assert entity_key(first) != entity_key(second)


@pytest.mark.parametrize("name", ["", "  ", "?!", "—", "\x00"])
def test_nothing_usable_has_no_key(name):
    assert entity_key(name) == ""


def test_a_title_loses_only_its_qualifier():
    assert without_qualifier("Kiss and Tell (1945 film)") == "Kiss and Tell"
    assert without_qualifier("Holland") == "Holland"


def test_filler():
    assert all(is_filler(entity_key(name)) for name in ("other words", "Examples", "Chapter 3", "many of them", "it"))
    assert not any(is_filler(entity_key(name)) for name in ("word of mouth", "IT", "focus group", "Holland"))


def test_keys_load_no_tagger():
    code = "import sys, retrieval.text.keys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "spacy" not in loaded
