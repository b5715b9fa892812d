"""Slides, mail, transcripts, RTF, JSON and archives."""

import json
import struct
from datetime import date
from email.message import EmailMessage

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from retrieval import limits
from retrieval.errors import InputError
from tests.readers.blocks import outline, texts
from tests.readers.samples import compound_file, rtf, saved, word, zipped


def test_slides_are_pages_with_their_tables_charts_and_notes(read):
    deck = pptx.Presentation()
    first, hidden, third, untitled = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5, 5, 6))
    first.shapes.title.text, first.placeholders[1].text = "Harbour plan", "Dredge the channel"
    first.notes_slide.notes_text_frame.text = "Mention the seals."
    hidden.shapes.title.text = "Dropped"
    hidden._element.set("show", "0")
    third.shapes.title.text = "Costs"
    table = third.shapes.add_table(2, 2, 0, 0, 9, 9).table
    for cell, text in zip(table.iter_cells(), ("Work", "Cost", "Piles", "40"), strict=True):
        cell.text = text
    series = CategoryChartData()
    series.categories = ["May"]
    series.add_series("Calls", [12])
    untitled.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, series)
    untitled.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "In a group"
    document = read("a.pptx", saved(deck))
    assert [(block.page, block.headings, block.text) for block in document.blocks] == [
        (1, ("Harbour plan",), "Dredge the channel"),
        (1, ("Harbour plan",), "Speaker's notes: Mention the seals."),
        (3, ("Costs",), "Work: Piles; Cost: 40"),
        (4, (), "May; Calls: 12"),
        (4, (), "In a group"),
    ]
    assert (document.metadata.title, document.tables[0].page) == ("Harbour plan", 3)
    assert "Hidden slides were left out: 2" in document.warnings[0]


def message(subject, text, **options):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Zoë Lund <zoe@example.org>", "ian@example.org", subject
    mail["Date"] = "Tue, 04 Mar 2031 09:15:00 +0100"
    mail.set_content(text, **options)
    return mail


def test_mail_and_each_of_its_attachments(read_all):
    mail = message("Mooring fées", "See a browser.")
    mail.add_alternative(
        "<p>The fee is <s>8</s> 9 €.</p>", subtype="html", charset="iso-8859-15", cte="quoted-printable"
    )
    mail.add_attachment(word("Terms apply."), "application", "octet-stream", filename="terms.docx")
    mail.add_attachment(b"not a workbook", "application", "octet-stream", filename="fees.xlsx")
    mail.add_attachment(b"GIF89a", "image", "gif", filename="quay.gif")
    mail.add_attachment(message("Earlier", "Порт закрыт.", charset="koi8-r"))
    letter, terms, broken, picture, forwarded = read_all("a.eml", mail.as_bytes())
    metadata = letter.metadata
    assert (metadata.title, metadata.author, metadata.created) == ("Mooring fées", "Zoë Lund", date(2031, 3, 4))
    assert texts(letter) == [
        "From: Zoë Lund <zoe@example.org>\nTo: ian@example.org\nDate: 4 March 2031 09:15 +0100\nSubject: Mooring fées\n"
        "Attachments: terms.docx, fees.xlsx, quay.gif, Earlier.eml",
        "The fee is 9 €.",
    ]
    assert (terms.text, texts(forwarded)[1]) == ("Terms apply.", "Порт закрыт.")
    assert [(each.name, each.status) for each in (broken, picture)] == [
        ("a.eml/fees.xlsx", "failed"),
        ("a.eml/quay.gif", "skipped"),
    ]


@pytest.mark.parametrize(
    ("declared", "saved_as"), [("iso-8859-1", "cp1252"), ("us-ascii", "utf-8"), ("x-none", "utf-8")]
)
def test_mail_with_a_loose_charset(read, declared, saved_as):
    mail = f"Subject: A\nContent-Type: text/plain; charset={declared}\n\n“Città”"
    assert texts(read("a.eml", mail.encode(saved_as)))[1] == "“Città”"


def outlook_properties(header, values):
    streams, entries = {}, b""
    for key, value in values.items():
        kind = {str: 0x1F, bytes: 0x102, int: 0x40}[type(value)]
        entries += struct.pack("<HHIQ", kind, key, 0, value if kind == 0x40 else 0)
        if kind != 0x40:
            streams[f"__substg1.0_{key:04X}{kind:04X}"] = value.encode("utf-16-le") if kind == 0x1F else value
    return streams | {"__properties_version1.0": bytes(header) + entries}


def test_an_outlook_message(read_all):
    sent = (date(2031, 3, 4) - date(1601, 1, 1)).days * 86_400 * 10**7
    root = outlook_properties(
        32, {0x37: "Tides", 0x1000: "High at six.", 0xC1A: "Zoë Lund", 0xC1F: "zoe@example.org", 0x39: sent}
    )
    root["__recip_version1.0_#00000000"] = outlook_properties(8, {0x3001: "Ian", 0x39FE: "ian@example.org"})
    root["__attach_version1.0_#00000000"] = outlook_properties(8, {0x3707: "low.txt", 0x3701: b"Low at noon."})
    letter, attached = read_all("a.msg", compound_file(root))
    assert (letter.metadata.title, letter.metadata.author, letter.metadata.created) == (
        "Tides",
        "Zoë Lund",
        date(2031, 3, 4),
    )
    assert "To: Ian <ian@example.org>" in letter.text
    assert (texts(letter)[1], attached.text) == ("High at six.", "Low at noon.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.vtt",
            "WEBVTT\n\nNOTE unsaid\n\n00:01.000 --> 00:03.000\n<v Ada>Rope &amp; <i>chain</i>\n\n"
            "00:03.000 --> 00:05.000\n<v Ada>cost < 5.\n\n01:02:03.000 --> 01:02:09.000\n<v Ian>Agreed.</v>",
        ),
        (
            "a.srt",
            "\ufeff1 \r\n00:00:01,000 --> 00:00:03,000\r\n{\\an8}Ada: Rope & <i>chain</i>\r\n\r\n2"
            "\r\n00:00:03,000 --> 00:00:05,000"
            "\r\ncost < 5.\r\n\r\n3\r\n01:02:03,000 --> 01:02:09,000\r\nIan: Agreed.\r\n",
        ),
    ],
    ids=["vtt", "srt"],
)
def test_a_transcript_is_cited_by_time(read, name, content):
    assert outline(read(name, content)) == [
        (("00:00:01–00:00:05",), "Ada: Rope & chain cost < 5."),
        (("01:02:03–01:02:09",), "Ian: Agreed."),
    ]


def test_rolling_captions_say_each_line_once(read):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\nthe tide\n\n00:02.000 --> 00:03.000\nthe tide\nis<00:02.500><c> out</c>"
    assert read("a.vtt", cues).text == "the tide is out"


def test_rtf_with_its_properties_headings_and_code_page(read):
    document = read(
        "a.rtf", rtf(r"{\info{\title Caf\'e9 rules}{\author Ada Moss}}{\b Hours}\par Shut at 5 \'96 sharp.")
    )
    assert (document.metadata.title, document.metadata.author) == ("Café rules", "Ada Moss")
    assert outline(document) == [(("Hours",), "Shut at 5 – sharp.")]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_an_array_of_texts_is_a_document_each(read_all, name, indent):
    records = [
        {"_id": 1, "title": "Tern", "text": "A sloop.", "port": "Hull"},
        7,
        {"title": "Skua", "text": "A ketch."},
    ]
    tern, bad, skua = read_all(name, json.dumps(records, indent=indent))
    assert (tern.external_id, texts(tern), skua.metadata.title) == ("1", ["A sloop.", "port: Hull"], "Skua")
    assert (bad.status, bad.name) == ("failed", f"{name}, record 2")


def test_other_records_are_a_table(read):
    boats = [
        {"name": "Tern", "size": {"length": 12}, "flags": ["UK", "NO"]},
        {"name": "Skua", "sold": True, "size": None},
    ]
    assert texts(read("a.json", json.dumps({"year": 2031, "boats": boats}))) == [
        "year: 2031",
        "name: Tern; size length: 12; flags: UK, NO",
        "name: Skua; sold: true",
    ]


def test_broken_json_is_refused_with_its_line(read):
    with pytest.raises(InputError, match=r"a\.json is not valid JSON .*line 3"):
        read("a.json", '[\n{"a": 1},\n{"a" 2}]')


def test_an_archive_is_read_like_a_folder(read_all):
    files = {
        "a/one.md": "One.",
        "b.zip": zipped({"two.txt": "Two."}),
        "c.docx": "x",
        "d.exe": "x",
        "__MACOSX/._one.md": "x",
    }
    one, two, broken, other = read_all("all.zip", zipped(files))
    assert [(each.metadata.title, each.text) for each in (one, two)] == [("one", "One."), ("two", "Two.")]
    assert [(each.name, each.status) for each in (broken, other)] == [
        ("all.zip/c.docx", "failed"),
        ("all.zip/d.exe", "skipped"),
    ]


def test_archives_within_an_archive_share_its_limits(read_all, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1024**2)
    inner = zipped({"a.txt": "word " * 150_000})
    first, second = read_all("all.zip", zipped({"1.zip": inner, "2.zip": inner}))
    assert (first.text[:4], second.status, "over the limit of 1 MB" in second.reason) == ("word", "failed", True)


def test_an_archive_nested_without_end_is_refused(read_all):
    content = zipped({"a.txt": "Deep."})
    for _ in range(8):
        content = zipped({"a.zip": content})
    (outcome,) = read_all("a.zip", content)
    assert "packed more than 5 deep" in outcome.reason
