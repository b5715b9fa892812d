import pytest

from retrieval.records.extraction import CO_OCCURRENCE
from tests.extraction.helpers import chunk, extract, extracted, triples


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
        ("Ida Marsh became a member of the town council.", {("Ida Marsh", "became a member of", "town council")}),
        ("The weavers began building a windmill.", {("weavers", "began building", "windmill")}),
        ("Although the huts are small, they shelter the goats.", {("huts", "shelter", "goats")}),
        ("The mill said that it employs weavers.", {("mill", "reportedly employs", "weavers")}),
        ("According to traders, the strike caused delays.", {("strike", "reportedly caused", "delays")}),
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
        "It is a myth that advertising increases loyalty.",
        "Advertising allegedly increases loyalty.",
        "“Advertising increases loyalty,” he said.",
    ],
)
def test_what_is_denied_supposed_or_reported_is_no_arrow(text):
    assert triples(extracted(text)) == set()


def test_a_report_speaks_of_its_subject_as_we():
    (found,) = extract("Annual report", [chunk("We sell kettles. We are based in Leeds.")], subject="Tansy Motors")
    assert triples(found) == {("Tansy Motors", "sells", "kettles"), ("Tansy Motors", "is based in", "Leeds")}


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


def test_a_reported_claim_says_that_it_is_one():
    (claim,) = [r for r in extracted("Critics claim that advertising increases loyalty.").relations if r.directed]
    assert (claim.phrase, claim.type) == ("reportedly increases", "reported")


@pytest.mark.parametrize(
    ("text", "cause", "effect"),
    [
        ("Inflation is caused by excess demand.", "excess demand", "inflation"),
        ("Smoking is one of the leading causes of cancer.", "smoking", "cancer"),
        ("The outage resulted from a fire.", "fire", "outage"),
        ("Hepatitis B causes liver cancer.", "hepatitis B", "liver cancer"),
    ],
)
def test_causes_point_to_their_effects(text, cause, effect):
    assert [(r.source, r.target) for r in extracted(text).relations if r.type == "leads to"] == [
        (cause.lower(), effect)
    ]


def test_a_life_and_its_pronouns_belong_to_the_title():
    text = "Ida May Marsh (born 12 March 1966 in Leeds) is a Canadian potter. She is the daughter of Tom Marsh."
    found = extracted(text, title="Ida Marsh (potter)")
    assert {(phrase, target) for source, phrase, target in triples(found) if source == "Ida Marsh"} == {
        ("was born on", "12 March 1966"),
        ("was born in", "Leeds"),
        ("is", "Canadian"),
        ("is a", "potter"),
        ("is the daughter of", "Tom Marsh"),
    }
    assert {(each.words, each.name) for r in found.relations for each in r.referents} == {("She", "Ida Marsh")}


def test_we_and_defined_parties_are_those_of_their_own_document():
    text = 'Fennel Tools Ltd (the "Seller") makes kilns. The Seller supplies Marsh Pottery. We depend on Orbit Metals.'
    (found,) = extract("report.txt", [chunk(text)], subject="Marsh Pottery Inc.")
    links = {(r.source, r.phrase, r.target) for r in found.relations}
    assert {("fennel tool", "supplies", "marsh pottery"), ("marsh pottery", "depends on", "orbit metal")} <= links


@pytest.mark.parametrize(
    "stated",
    [
        ("Zenith Labs", "prints", "Tide Almanac"),
        ("Eskdale Glass", "hosts", "Harrow Mills"),
        ("Crane 24", "lifts", "crates"),
    ],
)
def test_a_terse_sentence_that_the_parser_gets_wrong_is_mended(stated):
    assert triples(extracted(" ".join(stated) + ".")) == {stated}


def test_the_number_of_a_source_is_no_amount():
    assert triples(extracted("Tides rise [1]. Costs fall (2).")) == set()
