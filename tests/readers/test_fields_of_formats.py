"""Labels and values are fields, however a format marks them."""

import json

import docx
import pytest

from tests.readers.samples import saved, word, word_run, workbook

PAIRS = [("Location", "Wick Sound"), ("Vessel", "Tern"), ("Master", "Ada Moss"), ("Crew", "4")]


def each(pattern, joint=""):
    return joint.join(pattern.format(*pair) for pair in PAIRS)


def word_table(columns, label="{}", is_bold=False):
    table = (document := docx.Document()).add_table(8 // columns, columns)
    for (name, value), left, right in zip(PAIRS, table._cells[::2], table._cells[1::2], strict=True):
        left.paragraphs[0].add_run(label.format(name)).bold, right.text = is_bold, value
    return saved(document)


def markdown_table(label):
    first, *rows = each(f"| {label} | {{}} |", "\n").split("\n")
    return "\n".join([first, "|---|---|", *rows])


FORMS = {
    "definitions.html": f"<dl>{each('<dt>{}<dd>{}')}</dl>",
    "wrapped definitions.html": f"<dl>{each('<div><dt>{}:</dt><dd><p>{}</p></dd></div>')}</dl>",
    "bold labels.html": f"<p>{each('<b>{}:</b> {}', ' ')}</p>",
    "bold lines.html": each("<p><strong>{}</strong>: {}</p>"),
    "table.html": f"<table>{each('<tr><td>{}<td>{}')}</table>",
    "row headers.html": f"<table>{each('<tr><th>{}<td>{}')}</table>",
    "bold labels.md": each("**{}:** {}", "\n"),
    "bold list.md": each("- **{}**: {}", "\n"),
    "definitions.md": each("{}\n: {}", "\n\n"),
    "bold table.md": markdown_table("**{}**"),
    "plain table.md": markdown_table("{}"),
    "headed table.md": "| Field | Value |\n|---|---|\n" + each("| {} | {} |", "\n"),
    "front matter.md": f"---\ntitle: Grounding\n{each('{}: {}', chr(10))}\n---\nShe ran aground.",
    "front matter.txt": f"---\ntitle: Grounding\n{each('{}: {}', chr(10))}\n---\nShe ran aground.",
    "table.docx": word_table(2),
    "bold table.docx": word_table(4, is_bold=True),
    "colons.docx": word_table(4, "{}:"),
    "bold labels.docx": word(*(run for name, value in PAIRS for run in (word_run(f"{name}:", "<w:b/>"), f" {value} "))),
    "form.xlsx": workbook(*([f"{name}:", value] for name, value in PAIRS)),
    "object.json": json.dumps(dict(PAIRS)),
    "record.json": json.dumps([{"title": "Grounding", "text": "She ran aground.", **dict(PAIRS)}]),
    "record.jsonl": json.dumps({"_id": 1, "text": "She ran aground.", "metadata": {"author": "A", **dict(PAIRS)}}),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_pair_is_a_field_and_a_line(read, name):
    document = read(name, FORMS[name])
    assert [(field.label, field.value) for field in document.metadata.fields] == PAIRS
    assert {field.text for field in document.metadata.fields} <= set(document.text.split("\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"home_port": "Hull", "Cargo": null}'),
        ("a.md", '---\nhome_port: "[[Ports/Hull]]"\nCargo:\ntags: [a]\n---\nText.'),
        ("a.html", "<dl><dt>home port<dd>Hull<dt>Cargo<dd></dl>"),
    ],
)
def test_an_empty_field_is_known_to_be_empty(read, name, content):
    assert [field.text for field in read(name, content).metadata.fields] == ["home port: Hull", "Cargo:"]


def test_a_mails_headers_are_fields_and_those_that_it_quotes_are_not(read):
    mail = "From: ada@example.org\nSubject: Is it late?\n\nNo.\n\nFrom: Ian\nSent: Monday\nTo: Ada\n\nIs it?"
    assert [field.text for field in read("a.eml", mail).metadata.fields] == [
        "From: ada@example.org",
        "Subject: Is it late?",
    ]
