import pytest

from retrieval.text.keys import entity_key
from tests.extraction.helpers import by_name, chunk, extract, extracted, triples


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("He met Floris III, Count of Holland, at sea.", {"Floris III, Count of Holland", "Floris III", "Holland"}),
        ("She reads the Journal of Psychotherapy Integration.", {"Journal of Psychotherapy Integration"}),
        ("It was led by G. Stanley Hall in 1892.", {"G. Stanley Hall"}),
        ("They shop at Trader Joe's and like it.", {"Trader Joe's"}),
        ("Yarrow and Sons owns Aspen Pier.", {"Yarrow and Sons", "Aspen Pier"}),
        ('They sang" Singin in the Rain" twice.', {"Singin in the Rain"}),
        ("Émile Zola never saw Łódź.", {"Émile Zola", "Łódź"}),
        ("It stars Fred Astaire and Ginger Rogers.", {"Fred Astaire", "Ginger Rogers"}),
        ("They thanked President Barack Obama.", {"Barack Obama"}),
        ("Ask the Food and Drug Administration.", {"Food and Drug Administration"}),
        ("He left the Republic of China for South Korea.", {"Republic of China", "China", "South Korea", "Korea"}),
    ],
)
def test_names_are_whole(text, names):
    assert names <= by_name(extracted(text)).keys()


def test_ordinary_words_are_not_names():
    found = extracted("Consider the tide. However, it IS late. Prices rose for farmers in May.")
    assert {mention.type for mention in found.mentions} == {"concept"}


def test_terms_lose_empty_modifiers_and_filler_is_left_out():
    found = extracted(
        "In other words, effective market segmentation is, for example, a way to raise willingness to pay."
    )
    assert by_name(found).keys() == {"market segmentation", "willingness to pay"}


@pytest.mark.parametrize(
    "spelled", ["customer relationship management (CRM)", "CRM (customer relationship management)"]
)
def test_an_acronym_is_its_long_form_throughout_the_document(spelled):
    before, spelling = extract("notes.txt", [chunk("Shops rely on CRM."), chunk(f"They bought {spelled} last year.")])
    name = "customer relationship management"
    assert by_name(before)[name].aliases == ("CRM",)
    assert by_name(spelling)[name].short_keys == ("crm",)
    assert "CRM" not in by_name(before) | by_name(spelling)


def test_an_acronym_does_not_claim_an_ordinary_word():
    found = by_name(
        extracted("The World Health Organization (WHO) asked who bought a total annual income lease (TAIL).")
    )
    assert found["World Health Organization"].short_keys == ("WHO",)
    assert found["total annual income lease"].short_keys == ()


def test_a_surname_is_the_one_person_it_fits():
    found = by_name(extracted("Niels Bohr lectured in Copenhagen. Later, students followed Bohr."))
    assert (found["Niels Bohr"].count, found["Niels Bohr"].aliases) == (2, ("Bohr",))
    assert "Curie" in by_name(extracted("They met Irène Curie and Pierre Curie. Then they wrote to Curie."))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The ferry left Port Ansel (now Ansby) at noon.", {"Port Ansel", "Ansby"}),
        ("Ida Marsh (born Ida Tolliver on 3 May 1950) is a painter.", {"Ida Marsh", "Ida Tolliver"}),
    ],
)
def test_a_former_name_is_the_same_entity(text, names):
    assert names in [{mention.name, *mention.aliases} for mention in extracted(text).mentions]


def test_a_defined_party_is_not_the_name_that_happens_to_stand_before_it():
    found = extracted("The holder named in the Lease Deed is referred to as the “Tenant.” The Tenant pays the rent.")
    assert "Tenant" not in by_name(found)["Lease Deed"].aliases


def test_his_wife_is_the_wife_of_the_man_just_named():
    found = extracted("Ida Marsh was the daughter of Tom Marsh and his wife Ann Tolliver.")
    assert {(r.source, r.type, r.target) for r in found.relations if r.type in ("child of", "married to")} == {
        ("ida marsh", "child of", "tom marsh"),
        ("ida marsh", "child of", "ann tolliver"),
        ("ann tolliver", "married to", "tom marsh"),
    }


def test_a_first_name_does_not_vanish_into_a_title():
    assert by_name(extracted("They called Miss Alice. Then they saw Alice and thanked Alice."))["Alice"].count == 2


def test_an_article_is_about_its_title_in_every_passage():
    texts = ["Sir Peter Alexander Ustinov (1921 – 2004) was an English actor.", "He was born in London.", "Rain fell."]
    found = extract("Peter Ustinov (actor)", [chunk(text) for text in texts])
    subjects = [by_name(each)["Peter Ustinov"] for each in found]
    assert all(subject.about and subject.type == "person" for subject in subjects)
    assert "Peter Alexander Ustinov" in subjects[0].aliases
    assert triples(found[1]) == {("Peter Ustinov", "was born in", "London")}


def test_a_files_name_links_nothing():
    assert "letters" not in by_name(extracted("Vitamin A prevents night blindness.", title="letters"))


def test_the_film_is_the_film_of_the_title():
    found = extracted("Vertigo is a 1958 film. The film was directed by Alfred Hitchcock.", title="Vertigo (film)")
    assert ("Vertigo", "was directed by", "Alfred Hitchcock") in triples(found)
    assert (by_name(found)["Vertigo"].type, by_name(found)["Alfred Hitchcock"].type) == ("work", "person")


@pytest.mark.parametrize(
    ("title", "about"),
    [
        ("q3_report_final", set()),
        ("Minutes.pdf", set()),
        (
            "Sleep loss impairs the formation of memory in older adults.",
            {"sleep loss", "formation", "memory", "older adults"},
        ),
    ],
)
def test_titles_that_are_not_names(title, about):
    assert {mention.name for mention in extracted("Rain fell.", title=title).mentions if mention.about} == about


def test_a_name_within_a_title_is_mentioned():
    assert not by_name(extracted("Rain fell.", title="2018 Kansas election"))["Kansas"].about


@pytest.mark.parametrize("heading", ["5.2 Price Skimming", "Step 3: Price Skimming", "Price Skimming Defined"])
def test_a_heading_names_what_its_passage_is_about(heading):
    assert [mention.name for mention in extracted("It pays.", heading).mentions if mention.about] == ["price skimming"]


def test_a_recurring_heading_is_no_entity():
    found = extract("Book", [chunk("It pays.", f"Chapter {number}", "Marketing Dashboard") for number in range(5)])
    assert not any(each.mentions for each in found)


def test_a_definition_is_the_description_and_backs_a_relation():
    definition = "Word of mouth is what happens when they talk."
    found = extracted(f"Shops love word of mouth. {definition}", "Promotion")
    mention = by_name(found)["word of mouth"]
    assert (mention.description, mention.defines, mention.about) == (definition, True, True)
    assert definition in {relation.evidence for relation in found.relations}


def test_other_languages_give_names_only():
    found = extracted("Die Stadt liegt an einem Fluss, und dort wurde Albert Einstein nach einer langen Nacht geboren.")
    assert [mention.key for mention in found.mentions] == [entity_key("Albert Einstein")]
    assert extracted("我要给他做正传，已经不止一两年了。").mentions == ()


@pytest.mark.parametrize(
    "text", ["", " ", "(((", "' 's", "A", "x" * 3000, "Big " * 500, "cats, " * 500, "İ ß \x00 (AB)"]
)
def test_odd_text_is_harmless(text):
    for found in (extracted(text, title=text), extracted(text, text)):
        assert all(mention.key and mention.name for mention in found.mentions)


@pytest.mark.parametrize(
    "text",
    ["The company is a leader.", "Costco is an example of this.", "Colour: deep red or blue; Size: small or large."],
)
def test_remarks_and_table_rows_define_nothing(text):
    assert not any(mention.defines for mention in extracted(text).mentions)


def test_a_letter_or_a_number_makes_another_thing():
    found = extracted(
        "Hepatitis A causes jaundice. Type 1 diabetes needs insulin. Type 2 diabetes is caused by obesity."
    )
    assert {"hepatitis a", "type 1 diabetes", "type 2 diabetes"} <= {mention.key for mention in found.mentions}


def test_names_in_text_that_is_not_parsed_keep_their_places():
    """Merging tokens there once left spaCy's tree pointing past the end of the sentence."""
    row = "Die Stadt: Rio de Janeiro; der Fluss: Rio Grande do Norte; und die Firma: Ada Moss; ist the harbour"
    assert {"Rio de Janeiro", "Ada Moss"} <= by_name(extracted(f"{row}\n" * 3 + "Big Bad Wolf, " * 60)).keys()


def test_white_space_within_a_sentence_changes_only_its_evidence():
    text = "“Fog  causes   delays,” he said, but Norvale\u00a0Freight   owns Aspen\tPier."
    assert triples(extracted(text)) == triples(extracted(" ".join(text.split()))) != set()
    assert {relation.evidence for relation in extracted(text).relations} == {text}
