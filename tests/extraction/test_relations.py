import pytest

from retrieval.records.extraction import CO_OCCURRENCE
from tests.extraction.helpers import extracted, triples


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Brand loyalty reduces price sensitivity.", {("brand loyalty", "reduces", "price sensitivity")}),
        ("In most towns, rents depend on wages.", {("rents", "depend on", "wages")}),
        ("A tariff is a tax that raises prices.", {("tariff", "is a", "tax"), ("tariff", "raises", "prices")}),
        ("A coupon is a type of discount.", {("coupon", "is a type of", "discount")}),
        ("Tea contains water, caffeine and tannin.", {("tea", "contains", x) for x in ("water", "caffeine", "tannin")}),
        ("We sell drinks such as tea and milk.", {(x, "is an example of", "drinks") for x in ("tea", "milk")}),
        ("The cost of advertising reduces profit.", {("cost of advertising", "reduces", "profit")}),
        ("Lower prices increase demand.", {("lower prices", "increase", "demand")}),
        ("The NFA funds Aspen Pier.", {("NFA", "funds", "Aspen Pier")}),
        ("Frost can damage vines.", {("frost", "can damage", "vines")}),
        (
            "Ingvar Kamprad founded IKEA in 1943.",
            {("Ingvar Kamprad", "founded", "IKEA"), ("Ingvar Kamprad", "founded IKEA in", "1943")},
        ),
    ],
)
def test_relations_keep_the_words_of_their_sentence(text, expected):
    assert triples(extracted(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Advertising does not increase loyalty.",
        "Advertising never increases loyalty.",
        "No advertisement increases loyalty.",
        "Does advertising increase loyalty?",
        "If advertising increases loyalty, we win.",
        "Advertising would increase loyalty.",
        "Critics claim that advertising increases loyalty.",
        "It is a myth that advertising increases loyalty.",
        "Advertising allegedly increases loyalty.",
        "“Advertising increases loyalty,” he said.",
    ],
)
def test_what_is_denied_supposed_or_reported_is_no_arrow(text):
    assert triples(extracted(text)) == set()


def test_sharing_a_sentence_is_undirected_and_bounded():
    text = "Between Paris, Rome, Vienna, Madrid, Lisbon, Dublin, Prague and Oslo lay long roads."
    relations = extracted(text).relations
    assert len(relations) == 15, "of the 28 pairs"
    assert {(r.type, r.phrase, r.directed, r.evidence) for r in relations} == {(CO_OCCURRENCE, "", False, text)}


@pytest.mark.parametrize("text", ["Watch this video about Nike and brand equity.", "Is Nike about brand equity?"])
def test_pointers_and_questions_link_nothing(text):
    found = extracted(text)
    assert len(found.mentions) == 2
    assert found.relations == ()
