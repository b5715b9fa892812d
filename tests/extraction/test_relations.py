import pytest

from retrieval.records.extraction import CO_OCCURRENCE
from tests.extraction.helpers import extracted, triples


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Brand loyalty reduces price sensitivity.", {("brand loyalty", "reduces", "price sensitivity")}),
        ("Stockouts increase customer churn.", {("stockouts", "increases", "customer churn")}),
        ("Inflation is caused by excess demand.", {("excess demand", "leads to", "inflation")}),
        ("In most towns, rents depend on wages.", {("rents", "depends on", "wages")}),
        ("A tariff is a tax that raises prices.", {("tariff", "is a", "tax"), ("tariff", "increases", "prices")}),
        ("A coupon is a type of discount.", {("coupon", "is a", "discount")}),
        ("Ingvar Kamprad founded IKEA in 1943.", {("IKEA", "founded by", "Ingvar Kamprad")}),
        ("Churn, also called attrition, hurts.", {("churn", "also called", "attrition")}),
        ("We sell drinks such as tea and milk.", {("tea", "example of", "drinks"), ("milk", "example of", "drinks")}),
        ("Tea contains water, caffeine and tannin.", {("tea", "includes", x) for x in ("water", "caffeine", "tannin")}),
        ("The budget includes newspaper and radio advertising.", {("budget", "includes", "radio advertising")}),
    ],
)  # fmt: skip
def test_sure_patterns_are_typed_and_directed(text, expected):
    assert triples(extracted(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Advertising does not increase loyalty.",
        "Advertising never increases loyalty.",
        "No advertisement increases loyalty.",
        "Does advertising increase loyalty?",
        "If advertising increases loyalty, we win.",
        "The cost of advertising reduces profit.",
        "Lower prices increase demand.",
        "Advertising increases the cost of bread.",
        "Discounts cause shoppers to wait.",
        "Makers provide the retailers or wholesalers with allowances.",
        "He had large eyes like a frog.",
        "Dealers sell Ford or Fiat cars.",
        "In France, a meal takes hours.",
    ],
)
def test_doubtful_patterns_get_no_type(text):
    assert triples(extracted(text)) == set()


def test_sharing_a_sentence_is_undirected_and_bounded():
    text = "Between Paris, Rome, Vienna, Madrid, Lisbon, Dublin, Prague and Oslo lay long roads."
    relations = extracted(text).relations
    assert len(relations) == 10, "of the 28 pairs"
    assert {(each.type, each.directed, each.evidence) for each in relations} == {(CO_OCCURRENCE, False, text)}


@pytest.mark.parametrize("text", ["Watch this video about Nike and brand equity.", "Is Nike about brand equity?"])
def test_pointers_and_questions_link_nothing(text):
    found = extracted(text)
    assert len(found.mentions) == 2
    assert found.relations == ()
