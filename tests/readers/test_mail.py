"""Mail as mail programs save it."""

import base64
from datetime import date

import pytest
from asn1crypto import cms

from retrieval.errors import InputError
from tests.readers.blocks import outline, texts
from tests.readers.samples import compound_file
from tests.readers.test_more_formats import message, outlook_properties

QUOTED = ("Quoted from an earlier message",)


@pytest.mark.parametrize(
    ("subtype", "body"),
    [
        ("plain", "> We pay it all.\nNo, only half.\n\n>> It can\n>> stay.\n\nAgreed."),
        (
            "html",
            "<blockquote type=cite>We pay it all.</blockquote>No, only half."
            "<blockquote class=gmail_quote><blockquote><p>It can stay.</blockquote></blockquote><p>Agreed.",
        ),
    ],
)
def test_quoted_lines_are_not_the_senders_own(read, subtype, body):
    assert texts(read("a.eml", message("Re", body, subtype=subtype).as_bytes()))[1:] == [
        "[quoted] We pay it all.",
        "No, only half.",
        "[quoted] It can stay.",
        "Agreed.",
    ]


@pytest.mark.parametrize(
    ("subtype", "body"),
    [
        ("plain", "No.\n\n-----Original Message-----\nFrom: Ian\nSent: Monday\nTo: Zoë\n\nWe pay it all."),
        ("html", "<p>No.<hr><div><b>Von:</b> Ian<br><b>Gesendet:</b> Montag<br><b>An:</b> Zoë</div><p>We pay it all."),
    ],
)
def test_the_earlier_message_under_a_reply(read, subtype, body):
    found = outline(read("a.eml", message("Re", body, subtype=subtype).as_bytes()))
    assert (found[1], found[-1]) == (((), "No."), (QUOTED, "[quoted] We pay it all."))


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("shift_jis", "cp932", "①号室"),
        ("gb2312", "gbk", "镕化"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("windows-874", "cp874", "ท่าเรือ"),
        ("iso-8859-8-i", "iso8859-8", "נמל"),
        ("iso-8859-9", "cp1254", "“Şile” €"),
    ],
)
def test_a_charsets_name_means_what_it_does_in_a_browser(read, label, codec, text):
    packed = base64.b64encode(text.encode(codec)).decode()
    head = f"Subject: =?{label}?B?{packed}?=\nContent-Type: text/plain; charset={label}\n\n"
    document = read("a.eml", head.encode() + text.encode(codec))
    assert (document.metadata.title, texts(document)[1]) == (text, text)


@pytest.mark.parametrize(
    ("page", "codec", "text"),
    [(950, "cp950", "港口"), (874, "cp874", "ท่าเรือ"), (38598, "iso8859-8", "נמל"), (28591, "cp1252", "“9 €”")],
)
def test_an_outlook_message_in_a_code_page(read, page, codec, text):
    sender = "From: =?utf-8?B?Wm/DqyBMdW5k?= <zoe@example.org>\r\n"
    root = outlook_properties(32, {0x37: "Tides", 0x7D: sender, 0x1013: f"<p>{text}".encode(codec), 0x3FDE: page})
    document = read("a.msg", compound_file(root))
    assert (document.metadata.author, texts(document)[1]) == ("Zoë Lund", text)


def test_a_message_attached_to_an_outlook_message(read_all):
    inner = {"__substg1.0_3701000D": outlook_properties(24, {0x37: "Earlier", 0x1000: "Low at noon."})}
    root = outlook_properties(32, {0x37: "Tides", 0x1000: "See this."})
    root["__attach_version1.0_#00000000"] = outlook_properties(8, {0x3001: "Earlier"}) | inner
    assert [texts(each)[1] for each in read_all("a.msg", compound_file(root))] == ["See this.", "Low at noon."]


def test_a_message_saved_as_utf_16_with_an_iso_date(read):
    mail = "Subject: Kühlhaus\r\nDate: 2031-03-04T09:15:00Z\r\nContent-Type: text/plain; charset=latin1\r\n\r\nGeprüft."
    document = read("a.eml", mail.encode("utf-16"))
    assert texts(document) == ["Date: 2031-03-04T09:15:00Z\nSubject: Kühlhaus", "Geprüft."]
    assert document.metadata.created == date(2031, 3, 4)


def test_a_signed_message_is_read_and_an_encrypted_one_refused(read):
    inner = {"content_type": "data", "content": b"Content-Type: text/plain\r\n\r\nPay on Friday."}
    signed = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
    wrapper = base64.encodebytes(cms.ContentInfo({"content_type": "signed_data", "content": signed}).dump()).decode()
    mail = "Subject: A\nContent-Type: application/pkcs7-mime; smime-type={}\nContent-Transfer-Encoding: base64\n\n"
    assert texts(read("a.eml", mail.format("signed-data") + wrapper)) == ["Subject: A", "Pay on Friday."]
    with pytest.raises(InputError, match="is encrypted"):
        read("a.eml", mail.format("enveloped-data") + "AAAA")


@pytest.mark.parametrize(("name", "line_end"), [("a.mbox", "\n"), ("Inbox", "\r\n")])
def test_a_mailbox_is_its_messages_but_for_deleted_ones(read_all, name, line_end):
    start = "From - Mon Mar  3 09:00:00 2031\n"
    box = (
        f"{start}Subject: Winch\n\n>From Hull, on Monday.\n\nFrom now on, 9:30 it is.\n\n"
        f"{start}Subject: Gone\nX-Mozilla-Status: 0009\n\nUnsaid.\n\n{start}Subject: Winch\n\nOn Friday.\n"
    )
    assert [texts(each)[1:] for each in read_all(name, box.replace("\n", line_end))] == [
        ["From Hull, on Monday.", "From now on, 9:30 it is."],
        ["On Friday."],
    ]


@pytest.mark.parametrize("line_end", ["\r", " \n"])
def test_soft_line_breaks_under_other_line_ends(read, line_end):
    head = "Subject: A\nContent-Transfer-Encoding: quoted-printable\n\n".replace("\n", line_end.strip(" "))
    assert texts(read("a.eml", f"{head}It costs 4={line_end},600 euros."))[1] == "It costs 4,600 euros."
