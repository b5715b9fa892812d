import pytest

from retrieval.ingest.language import detect_language
from retrieval.readers import read_file
from tests.readers.blocks import block_with
from tests.shared_data import shared

ALICE = "Alice's Adventures in Wonderland"


@pytest.mark.parametrize(
    ("name", "title", "words", "heading", "page", "language"),
    [
        ("geotopo.pdf", "Geometrie und Topologie", "Ein topologischer Raum ist", "1.1 Topologische Räume", 6, "German"),
        (
            "s2orc-two-column.pdf",
            "S2ORC: The Semantic",
            "of 81.1M English-language academic papers",
            "Abstract",
            1,
            None,
        ),
        ("trustee-handbook.docx", "Handbook for Chapter 13", "maintain a bond in favor", "E. SURETY BONDS", None, None),
        ("word-sample.docx", "Swimming in the lake", "Calories per portion: 150", "Let’s eat", None, None),
        ("alice.epub", ALICE, "beginning to get very tired", "Down The Rabbit-Hole", None, None),
        ("wikipedia-duck.html", "Duck - Wikipedia", "comes from Old English", "Etymology", None, None),
        (
            "alice-gutenberg.txt",
            "Alice’s",
            "and the March Hare and the Hatter",
            "CHAPTER VII. A Mad Tea-Party",
            None,
            None,
        ),
        ("ah-q-zh.txt", "阿Ｑ正傳", "有些勝利者", "第四章 戀愛的悲劇", None, "Chinese"),
        ("hien-phap-vi.txt", "hien-phap-vi", "Việt Nam là Hà Nội", "Điều 13.", None, "Vietnamese"),
    ],
)
def test_a_fact_stands_where_it_should(name, title, words, heading, page, language):
    (document,) = read_file(shared(f"files/{name}"))
    block = block_with(document, words)
    assert document.metadata.title.startswith(title)
    assert (block.headings[-1], block.page, detect_language(document.text)) == (heading, page, language)


def test_the_saved_page_has_no_navigation():
    (document,) = read_file(shared("files/wikipedia-duck.html"))
    assert [words for words in ("Main menu", "Privacy policy", "[edit]", "Log in") if words in document.text] == []


def test_the_protected_pdf():
    (document,) = read_file(shared("files/password-protected.pdf"), password="openpassword")
    assert document.text.startswith("Lorem ipsum dolor sit amet")


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("legacy_sample.xls", "year: 2021; freshwater ducks: 150"),
        ("odf_table_with_title_01.ods", "year: 2021; freshwater ducks: 150"),
        ("xlsx_01.xlsx", "first (f): 3; header (f) second: 6; header (f) third: 7"),
        ("xlsx_06_edge_cases_.xlsx", "g1: Overview 2; h1: Purpose 2; i3: Extra 2"),
        ("xlsx_07_gap_tolerance_.xlsx", "Power system > 1.02; Rated system frequency; Hz; 134"),
        ("powerpoint_sample.pptx", "R2; Class1 C: True; Class2 A: False"),
        ("text_document_03.odt", "Column A: Only text; Column B: Owner avatar"),
        ("msg_simple.msg", "This is a simple email body."),
    ],
)
def test_files_saved_by_office_programs(name, row):
    (document,) = read_file(shared(f"public/{name}"))
    assert row in [block.text for block in document.blocks]
