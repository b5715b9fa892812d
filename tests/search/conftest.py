import json

import pytest

from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.support import write_book

ODD_TITLE = "5\" disk \\ 100%_o'clock"
SAILING = """
# Chapter 1: Knots
## 1.1 The Bowline
The bowline makes a fixed loop at the end of a rope. It is easy to untie after a load.
## 1.2 Ropes
A rope that is left in the sun grows weak. To be or not to be frayed depends on care.
# Chapter 10: Anchors
## 10.1 Holding
An anchor holds best in sand. Tie the anchor to its rope with a bend. The price of a good anchor is $5 and $10.
# Chapter 11: Weather
## 11.1 Storms
Reef the sail before the storm arrives. A loop of cloud means wind, and the fixed stars vanish.
## 11.2 Storms Again
Reef the sail before the storm arrives. A loop of cloud means wind, and the fixed stars vanish.
"""
ARTICLES = [
    ("film", "The Glass Orchard", "The Glass Orchard is a silent film made by Northlight Pictures in one summer."),
    ("studio", "Northlight Pictures", "Northlight Pictures had its headquarters at Kelmouth until it closed."),
    ("town", "Kelmouth", "Kelmouth lies on the River Ansa, which floods each spring."),
    ("rival", "The Paper Orchard", "The Paper Orchard is a silent film about a studio and its headquarters."),
    ("guide", "Film studios", "The headquarters of a film studio is usually in a town on a river."),
    ("glass", "Glass", "Glass is made from sand, and an orchard may be grown under it."),
]


@pytest.fixture(scope="package")
def shelf_home(tmp_path_factory):
    return tmp_path_factory.mktemp("shelf")


@pytest.fixture(scope="package")
def shelf(shelf_home):
    files = shelf_home / "files"
    write_book(
        files / "sailing.md",
        "Sailing",
        SAILING,
        ["Harbour Press", "Tide Office"],
        date="2020-06-01",
        domain="Boats",
        tags=["marine", "safety"],
        type="manual",
    )
    write_book(
        files / "odd.md",
        ODD_TITLE,
        "# 第四章 Ropes\nA climbing rope stretches to soften a fall. 我们明天去北京爬山。",
        "Crag Club",
        date="2024-06-01",
        tags=["alpine"],
        confidence=0.4,
        authority=1,
    )
    lines = (json.dumps({"_id": id_, "title": title, "text": text}) for id_, title, text in ARTICLES)
    (files / "articles.jsonl").write_text("\n".join(lines), encoding="utf-8")
    with Workbench("shelf", Settings(home=shelf_home)) as library:
        assert {outcome.status for outcome in library.add(files)} == {"added"}
        yield library
