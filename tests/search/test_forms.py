from datetime import date

import pytest
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

from retrieval import Filters, Settings
from retrieval.errors import InputError
from retrieval.index.context import open_search
from retrieval.interfaces.cli import hoplight
from retrieval.question.focus import meant
from retrieval.question.question import understand
from retrieval.reading.across.answer import answer_across
from retrieval.reading.fields import field_reading, read_field
from retrieval.reading.outcome import Outcome
from retrieval.records.documents import DocumentField
from retrieval.records.workload import LongJobError
from retrieval.text.values import label_key, typed
from retrieval.upkeep.sample import sample_forms
from retrieval.workbench import Workbench

ARTICLES = {
    "The Salt Road": "The Salt Road is a film. It was directed by Ilse Varga.",
    "Ilse Varga": "Ilse Varga is a film director. She was born in Trieste.",
}
FILLER = "".join(f"\n\n## Part {n}\n\nCritics wrote about part {n} at some length." for n in range(3))
LINKED = "The tide tables for the east pier are kept at https://harbour.example/s/Tides and are updated every week."


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    home = tmp_path_factory.mktemp("forms")
    (files := home / "files").mkdir()
    for title, text in ARTICLES.items():
        (files / f"{title}.md").write_text(f"# {title}\n\n{text}{FILLER}")
    piers = "".join(f"\n\n## Pier {n}\n\nThe walls of pier {n} were painted and its lamps were new." for n in range(10))
    (files / "piers.md").write_text(f"---\ndate: 2031-05-01\n---\n# Piers{piers}\n\n## Tides\n\n{LINKED}")
    (files / "fjord.md").write_text(
        "# Fjord Ferries Announces Fourth Quarter Fiscal 2030 Results\n\nFjord Ferries today announced its results for "
        "the quarter (its fourth) and year ended February 1, 2031, in which Fjord Ferries carried more cars than ever."
    )
    (files / "annual.md").write_text(
        "# Tundra Air Annual Report\n\nFor the year ended 31 March 2031\n\nTundra Air grew, as Tundra Air had hoped."
    )
    with Workbench("forms", Settings(home=home)) as library:
        library.add(*sample_forms(), files)
        yield library


@pytest.fixture
def search(forms):
    with open_search(forms._resources, Filters()) as search:
        yield search


def numbers(library, ids):
    names = {document.id: document.file_name for document in library.documents()}
    return sorted(names[id_].removeprefix("DR-").removesuffix(".md") for id_ in ids)


@pytest.mark.parametrize(
    ("text", "kind", "number", "unit"),
    [
        ("61, Male", "amount", 61, ""),
        ("€1,240", "amount", 1240, "€"),
        ("1364", "amount", 1364, ""),
        ("14 Quay Street", "name", None, ""),
        ("DR-3101", "code", None, ""),
        ("01632", "code", None, ""),
        ("N/A", "empty", None, ""),
        ("None", "no", None, ""),
        ("12/17/2007, 1045 UTC", "date", date(2007, 12, 17).toordinal(), ""),
        ("05/03/2024", "date", None, ""),
        ("The pilot lost control on the ice.", "text", None, ""),
    ],
)
def test_values_are_typed(text, kind, number, unit):
    assert typed(text) == (kind, number, unit)


def test_labels_in_other_spellings_are_one():
    assert label_key("Date of Birth") == label_key("birth_date") != label_key("Date")
    assert label_key("Invoice No.") == label_key("Invoice #") == label_key("Invoice Number")


@pytest.mark.parametrize(
    ("question", "picked", "asked"),
    [
        ("Who investigated the Cold Harbour incident?", ["3117"], "Who investigated the incident?"),
        ("What was the cost of the incident at Gannet Quay?", ["3101"], "What was the cost of the incident?"),
        ("carrier DR-3126", ["3126"], "carrier"),
        ("Who investigated the incident where the chiller failed?", ["3126"], "Who investigated the incident?"),
        ("What did the Petrel incident cost?", ["3117", "3126"], "What did the Petrel incident cost?"),
        ("How many cars did Fjord carry?", ["fjord"], "How many cars did the company carry?"),
        ("Who investigated the incident?", None, None),
        ("Who investigated the Denver incident?", None, None),
        ("Who investigated the incident where a moose ate the cargo?", None, None),
        ("Where was the director of The Salt Road born?", None, None),
        ("How is Gannet Quay related to Lantern Point?", None, None),
        ("Which piers were painted last year?", None, None),
    ],
)
def test_which_document_is_meant(forms, search, question, picked, asked):
    found = meant(search, question)
    assert (found and numbers(forms, found.focus.document_ids), found and found.asked) == (picked, asked)


def test_several_that_fit_are_offered_by_labels_that_tell_them_apart(search):
    choices = meant(search, "What did the Petrel incident cost?").focus.choices
    assert sorted(choices.values()) == ["Cold Harbour · Petrel Couriers", "Saltmarsh Halt · Petrel Couriers"]


def test_search_looks_inside_the_document_meant_for_the_rest_of_the_query(forms):
    best = forms.search("What happened in the Saltmarsh Halt incident?").hits[0]
    assert "chiller failed" in best.content


def test_a_citation_names_a_form_by_its_label(forms):
    best = forms.search("What happened in the Saltmarsh Halt incident?").hits[0]
    assert best.citation.text.startswith("Saltmarsh Halt · Petrel Couriers — ")


def test_a_text_whose_title_says_nothing_is_picked_by_what_it_is_about(library, tmp_path):
    studies = {"P-1": ("asthma", "gout"), "P-2": ("gout", "migraine"), "P-3": ("migraine", "gout")}
    for name, (matter, barred) in studies.items():
        aims = f"## Aims\n\nThis study tests a diet for {matter}.{FILLER}"
        (tmp_path / f"{name}.md").write_text(f"# Protocol\n\n{aims}\n\n## Who\n\nPeople with {barred} cannot join.")
    library.add(*tmp_path.glob("*.md"))
    with open_search(library._resources, Filters()) as search:
        found = meant(search, "Who can join the gout trial?")
        assert (numbers(library, found.focus.document_ids), found.asked) == (["P-2"], "Who can join the trial?")
        assert meant(search, "Who can join the diet trial?") is None
        assert meant(search, "Who can join the gout clinic?") is None


def test_a_link_is_no_signature(forms):
    best = forms.search("Where are the tide tables held?").hits[0]
    assert (best.content, round(best.score, 2)) == (LINKED, 1.0)


def test_a_fiscal_quarter_ends_when_the_release_says(forms):
    (release,) = (document for document in forms.documents() if document.file_name == "fjord.md")
    assert (release.subject, release.period, release.period_end) == ("Fjord Ferries", "Q4 FY2030", date(2031, 2, 1))


def test_a_filter_on_dates_counts_the_documents_that_have_none(forms):
    undated = sum(document.created is None for document in forms.documents())
    result = forms.search("piers", Filters(created_after=date(2031, 1, 1)))
    assert f"The filter on dates left out {undated} documents that have no date." in result.notices


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (["Carrier=petrel couriers"], ["3117", "3126"]),
        ({"Problem": ["Warm goods", "Late delivery"], "Refund given": "Yes"}, ["3101", "3126"]),
        (["Cost>=380", "Cost<1000"], ["3101", "3117"]),
        (["Cost>$100"], []),
        (["Date>2025-03-01"], ["3140", "3152"]),
        (["Cost="], ["3152"]),
        (["Carrier=Petrel"], []),
        (["Colour=Red"], []),
    ],
)
def test_fields_are_filters(forms, fields, expected):
    assert numbers(forms, forms.browse.facets(Filters(fields=fields)).books) == expected


def test_a_bad_filter_on_a_field_is_refused(forms):
    with pytest.raises(ValueError, match="Label=Value"):
        Filters(fields=["Carrier"])
    with pytest.raises(InputError, match="needs a number"):
        forms.search("van", Filters(fields=["Cost>dear"]))


def test_the_flag_takes_a_filter_beside_a_place_for_keywords(forms):
    flags = ["--field", "Location=Eider Bridge", "--field", "content", "--strategy", "keyword", "--library", "forms"]
    shown = CliRunner().invoke(
        hoplight, ["search", "crate pallet", *flags], env={"HOPLIGHT_HOME": str(forms.settings.home)}
    )
    assert "crate" in shown.output
    assert "pallet" not in shown.output


def test_facets_have_counts_and_ranges(forms):
    facets = {facet.label: facet for facet in forms.browse.field_facets()}
    assert facets["Investigator"].values == {"Ysolde Brandreth": 3, "Anselm Okoro": 2}
    assert (facets["Cost"].low, facets["Cost"].high, facets["Cost"].documents) == (220, 1240, 4)
    assert facets["Date"].low == date(2025, 1, 14)


def test_a_path_crosses_two_documents_and_no_label_is_an_entity(forms):
    trace = forms.connect("Cold Harbour", "Eider Bridge")
    assert [step.edge.phrase for step in trace.paths[0].steps] == ["Location", *["Investigator"] * 2, "Location"]
    assert [node.type for node in trace.nodes if node.name in trace.paths[0].nodes[1::2]] == ["document"] * 2
    assert not {"investigator", "carrier", "refund given"} & {e.name.lower() for e in forms.browse.entities(limit=999)}


def test_a_node_is_carried_over_as_its_field_or_its_document(forms):
    (person,) = forms.browse.entities("Anselm Okoro", limit=1)
    assert forms.browse.carried([person.id]).fields == ("Investigator=Anselm Okoro",)
    reports = [each.source for each in forms.browse.relations_of(person.id)]
    assert numbers(forms, forms.browse.carried(reports).books) == ["3117", "3152"]


def test_a_form_stays_in_one_theme(forms):
    themes = forms.themes()
    assert len(themes) > 1
    for report in (document for document in forms.documents() if document.file_name.startswith("DR")):
        assert sum(report.id in theme.documents for theme in themes) == 1


def test_the_themes_of_forms_are_named_by_a_field_that_all_in_them_share(library):
    library.add(*sample_forms())
    fields = {document.id: {field.text for field in document.fields} for document in library.documents()}
    named = [theme for theme in library.themes() if ": " in theme.name]
    assert named
    assert all(theme.name in fields[id_] for theme in named for id_ in theme.documents)


def test_a_field_answers_and_an_empty_one_is_known_to_be_empty(search):
    (reading,) = read_field(search, understand(search, "Who was the investigator of DR-3117?")).readings
    assert (reading.field, reading.sentence[reading.start : reading.end]) == ("Investigator", "Anselm Okoro")
    empty = read_field(search, understand(search, "What was the cost of the Eider Bridge incident?"))
    assert (empty.short_answer, empty.closest[0].sentence) == (None, "Cost:")
    assert read_field(search, understand(search, "What colour was the van in DR-3117?")) is None


def never(search, question):
    raise AssertionError(f"{question.text} was read")


@pytest.mark.parametrize(
    ("question", "answer", "matches", "tally"),
    [
        ("How many incidents were late?", "2 incidents", ["3101", "3140"], (2, 3, 0)),
        ("Which incidents did Anselm Okoro investigate?", None, ["3117", "3152"], (2, 3, 0)),
        ("How many incidents had a cost over €500?", "2 incidents", ["3117", "3126"], (2, 2, 1)),
        ("Which incidents had a cost of €610 or more?", None, ["3117", "3126"], (2, 2, 1)),
        ("Which incidents had a cost below €300 or above €1,000?", None, ["3126", "3140"], (2, 2, 1)),
        ("Which incidents had a cost between €300 and €700?", None, ["3101", "3117"], (2, 2, 1)),
        ("Which incidents were neither late nor warm?", None, ["3117", "3152"], (2, 3, 0)),
        ("What share of incidents were late?", "40%", ["3101", "3140"], (2, 3, 0)),
        ("What share of the Marlin incidents were late?", "66.67%", ["3101", "3140"], (2, 1, 0)),
        ("Which incidents did Anselm Okoro not investigate?", None, ["3101", "3126", "3140"], (3, 2, 0)),
        ("Which incidents happened from January 2025 to February 2025?", None, ["3101", "3117", "3126"], (3, 2, 0)),
        ("Which damaged incident had the highest quantity?", None, ["3117"], (1, 4, 0)),
        ("Which incident had the lowest cost?", None, ["3140"], (1, 3, 1)),
        ("What is the most common carrier?", "Marlin Road Haulage", ["3101", "3140", "3152"], (3, 2, 0)),
        ("How many Marlin incidents were not late?", "1 incident", ["3152"], (1, 4, 0)),
        ("List the incidents in February 2025", None, ["3117", "3126"], (2, 3, 0)),
        ("In how many incidents was a refund given?", "2 incidents", ["3101", "3126"], (2, 3, 0)),
        ("What was the average cost?", "€612.50", ["3101", "3117", "3126", "3140"], (4, 0, 1)),
        ("What is the total cost of the Petrel incidents?", "€1,850", ["3117", "3126"], (2, 3, 0)),
        ("Which incident had the highest quantity?", "Saltmarsh Halt · Petrel Couriers", ["3126"], (1, 4, 0)),
        ("Which carrier had the most incidents?", "Marlin Road Haulage", ["3101", "3140", "3152"], (3, 2, 0)),
        ("Which other incidents did the investigator of the Cold Harbour incident handle?", None, ["3152"], (1, 3, 0)),
    ],
)
def test_fields_are_counted_with_no_reading(forms, search, question, answer, matches, tally):
    outcome = answer_across(search, understand(search, question), never)
    assert numbers(forms, (cell.document_id for cell in outcome.matches)) == matches
    assert outcome.short_answer == (answer or "; ".join(cell.document for cell in outcome.matches))
    assert tuple(dict(outcome.tally).values()) == tally
    assert all(cell.short_answer in cell.sentence and cell.citation for cell in outcome.matches)


@pytest.mark.parametrize(
    "question",
    [
        "How many bottles were lost at Cold Harbour?",
        "Which piers have the newest lamps?",
        "Who directed The Salt Road?",
    ],
)
def test_other_questions_are_not_across_documents(search, question):
    assert answer_across(search, understand(search, question), never) is None


def test_what_no_field_says_is_read_in_each_document_that_the_fields_leave(forms, search):
    asked = []

    def read(search, question):
        asked.append(question.text)
        passages = search.tables.passages.get(search.scope.passages).values()
        foggy = [
            field_reading("", DocumentField(label="", value=""), p, "Yes", 0.9) for p in passages if "Fog" in p.content
        ]
        return Outcome("Yes", [foggy]) if foggy else Outcome()

    outcome = answer_across(search, understand(search, "Which Marlin incidents involved fog?"), read)
    assert asked == ["Did the incident involve fog?"] * 3
    assert numbers(forms, (cell.document_id for cell in outcome.matches)) == ["3101"]
    assert tuple(dict(outcome.tally).values()) == (1, 2, 2)


@pytest.mark.parametrize(
    "question", ["Which incident had the second highest cost?", "What were the two costliest incidents?"]
)
def test_a_later_place_in_a_ranking_is_not_given_the_winner(search, question):
    outcome = answer_across(search, understand(search, question), never)
    assert (outcome.short_answer, list(outcome.matches), len(search.notices)) == (None, [], 1)


def test_words_are_not_bent_to_fit_a_field(library, tmp_path):
    rows = [
        ("Paid", 40, "Engine room", "Pump failure"),
        ("Open", 90, "Deck", "Engine fire"),
        ("Paid", 300, "Deck", "Leak"),
    ]
    for number, (status, tax, place, fault) in enumerate(rows):
        (tmp_path / f"{number}.md").write_text(
            f"# Repair Claim\n\n- Yard: {'Orsk Marine' if number < 2 else 'Pellam Docks'}\n"
            f"- Filed: 2031-0{number + 1}-05\n- Status: {status}\n- Total: £{tax * 6}\n- VAT: £{tax}\n"
            f"- Place: {place}\n- Fault: {fault}\n"
        )
    library.add(*tmp_path.glob("*.md"))

    def matching(question):
        asked = set()
        with open_search(library._resources, Filters()) as search:
            outcome = answer_across(search, understand(search, question), lambda _, q: asked.add(q.text) or Outcome())
        return numbers(library, (cell.document_id for cell in outcome.matches)), asked

    assert matching("Which Orsk Marine claims are not paid?") == (["1"], set())
    assert matching("Which claims have VAT under £100?") == (["0", "1"], set())
    assert matching("Which claims involved an engine failure?") == ([], {"Did the claim involve an engine failure?"})


def test_reading_many_documents_asks_first(search, monkeypatch):
    monkeypatch.setattr("retrieval.reading.across.answer.MOST_DOCUMENTS_UNASKED", 4)
    question = understand(search, "Which incidents involved fog?")
    with pytest.raises(LongJobError, match="5 documents"):
        answer_across(search, question, never)
    assert answer_across(search, question, lambda *_: Outcome(), go_ahead=True).tally.not_saying == 5


def test_field_widgets_and_chips_set_the_address(forms):
    def page(library):
        from retrieval import Filters
        from ui.filters import filter_chips, filter_widgets
        from ui.holdings import holdings
        from ui.state import begin_page, read

        begin_page("Filters")
        filter_widgets(holdings(library), read(Filters))
        filter_chips(holdings(library), read(Filters))

    app = AppTest.from_function(page, args=(forms,), default_timeout=120)
    app.query_params["field"] = "Cost>=300"
    carrier = next(each for each in app.run().multiselect if each.label == "Carrier")
    assert carrier.options == ["Marlin Road Haulage (3)", "Petrel Couriers (2)"]
    carrier.select("Petrel Couriers").run()
    next(each for each in app.number_input if each.value == 300).set_value(600).run()
    assert sorted(app.query_params["field"]) == ["Carrier=Petrel Couriers", "Cost>=600"]
    assert not app.exception
