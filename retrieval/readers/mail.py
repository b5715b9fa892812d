"""E-mail, as EML, Outlook's MSG or a whole mailbox: a message is one document, and each attachment another."""

import codecs
import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import replace
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage, MIMEPart
from email.parser import BytesHeaderParser
from email.utils import getaddresses
from functools import partial
from itertools import groupby

from asn1crypto import cms

from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line, clean_text, codec_of, decode
from retrieval.readers.file import OLE_SIGNATURE, File, Member
from retrieval.readers.html_tree import parse_markup, write_out
from retrieval.readers.markup import QUOTED, PageItem, add_items, items
from retrieval.readers.outline import Outline
from retrieval.readers.outlook import outlook_mail
from retrieval.readers.text import text_paragraphs
from retrieval.records.documents import ParsedDocument

_NO_CONTENT = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_WORD_CHARSET = re.compile(r"(?<==\?)[\w:.-]+(?=\?[bq]\?)", re.IGNORECASE)
_NEW_MESSAGE = re.compile(rb"^(?:\xef\xbb\xbf)?From \S.*\d:\d\d.*\n(?=[!-9;-~]+:)", re.MULTILINE)
_EXPUNGED = 0x8
_QUOTE_MARKS = re.compile(r"^(?: {0,3}>)+ ?")
_QUOTES = """//blockquote[@type = 'cite' or contains(@class, 'quote') or not(contains(@style, 'border:none'))]
    |//div[contains(@class, 'gmail_quote') or contains(@class, 'yahoo_quoted')]"""
# Outlook does not mark the earlier message, but sets its headers above it.
_EARLIER_MESSAGE = re.compile(
    r"^(?:[-_]{3,}.*\n+)?\*?(?:From|Von|De|Da|Van|Från|Fra|Od|От|发件人|寄件者|差出人|보낸 사람) ?[:：].+\n"
    r"(?:.{1,20}[:：].*(?:\n|$)){2}",
    re.MULTILINE,
)


class _Headers(HeaderRegistry):
    """Python takes a charset's name more narrowly than mailers mean it, and raw bytes for UTF-8."""

    def __call__(self, name: str, value: str) -> BaseHeader:
        if isinstance(value, str):
            if re.search("[\udc80-\udcff]", value):
                value = decode(value.encode(errors="surrogateescape"), name)[0]
            value = _WORD_CHARSET.sub(lambda label: codec_of(label[0]) or label[0], value)
        return super().__call__(name, value)


_POLICY = email.policy.default.clone(header_factory=_Headers(), refold_source="none")


def read(file: File) -> Iterator[ParsedDocument | Member]:
    if not file.data.startswith(OLE_SIGNATURE) and b"\n" not in file.data:
        file = replace(file, data=file.data.replace(b"\r", b"\n"))
    if file.format == "mbox":
        yield from _messages(file)
        return
    mail = outlook_mail(file, _POLICY) if file.data.startswith(OLE_SIGNATURE) else _mime_mail(file)
    content = _unwrapped(mail, file)
    body = content.get_body(("html", "plain"))
    attachments = list(_attachments(content, body))
    sent = getattr(mail["date"], "datetime", None)
    head = {name: str(mail.get(name, "")) for name in ("From", "To", "Cc", "Date", "Subject")}
    head |= {"Date": f"{sent.day} {sent:%B %Y %H:%M %z}"} if sent else {}
    head["Attachments"] = ", ".join(attachment.path for attachment in attachments)
    outline = Outline()
    outline.fields((name, value) for name, value in head.items() if value)
    if body is not None:
        text = clean_text(file.decoded(_payload(body), body.get_content_charset("")))
        _add_body(_html_items(text, file) if body.get_content_subtype() == "html" else _text_items(text), outline)
    senders = [name or address for name, address in getaddresses([head["From"]])]
    created = sent.date() if sent else head["Date"]
    yield outline.document(file, {"title": head["Subject"], "authors": senders, "created": created})
    yield from attachments


def _messages(file: File) -> Iterator[Member]:
    """Each is filed under its time, so that it keeps its place when others come and go."""
    before, *messages = _NEW_MESSAGE.split(file.data)
    if before.strip() or not messages:
        raise InputError(f'{file.name} does not start with a "From " line, so it is not a mailbox. Export it again.')
    for data in messages:
        head = BytesHeaderParser(policy=_POLICY).parsebytes(data)
        # Mail that was deleted stays in a mailbox until that is compacted.
        status = re.match("[0-9a-fA-F]+", head.get("X-Mozilla-Status", ""))
        if not (status and int(status[0], 16) & _EXPUNGED) and "D" not in head.get("X-Status", ""):
            sent = getattr(head["date"], "datetime", None)
            folder = f"{sent:%Y-%m-%d %H.%M.%S}/" if sent else ""
            yield _member(folder + _file_name(head), re.sub(rb"(?m)^>(>*From )", rb"\1", data))


def _file_name(mail: MIMEPart) -> str:
    return (str(mail.get("subject", "")).replace("/", " ").strip() or "message") + ".eml"


def _mime_mail(file: File) -> EmailMessage:
    is_wide = file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in file.data[:2]
    data = file.raw_text().encode() if is_wide else file.data
    mail = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)
    if not any(name in mail for name in ("from", "to", "subject", "date", "mime-version")):
        raise InputError(f"{file.name} has no sender, subject or date, so it is not an e-mail. Save the message again.")
    # The editor that saved it changed the bytes of its text, and not the charset that is declared for them.
    for part in mail.walk() if is_wide else ():
        if part.get("content-transfer-encoding", "").lower() not in ("base64", "quoted-printable"):
            part.del_param("charset")
    return mail


def _unwrapped(mail: EmailMessage, file: File) -> EmailMessage:
    """A signature can enclose the message without hiding it."""
    is_wrapped = mail.get_content_type() in ("application/pkcs7-mime", "application/x-pkcs7-mime")
    if is_wrapped and mail.get_param("smime-type") != "enveloped-data":
        wrapper = cms.ContentInfo.load(_payload(mail))
        if wrapper["content_type"].native == "signed_data":
            signed = wrapper["content"]["encap_content_info"]["content"].native
            return _unwrapped(email.message_from_bytes(signed, policy=_POLICY), file)
    if is_wrapped or mail.get_content_type() == "multipart/encrypted":
        raise InputError(f"{file.name} is encrypted. Save a decrypted copy from your mail program and add that.")
    return mail


def _html_items(markup: str, file: File) -> list[PageItem]:
    root = parse_markup(markup)
    write_out(root, file)
    for quote in root.xpath(_QUOTES):
        quote.set(QUOTED, "yes")
    found = list(items(root))
    for at in range(len(found)):
        if _EARLIER_MESSAGE.match("\n".join(item.text for item in found[at : at + 4])) and not found[at].is_quoted:
            return found[:at] + [item._replace(is_quoted=True) for item in found[at:]]
    return found


def _text_items(text: str) -> list[PageItem]:
    earlier = _EARLIER_MESSAGE.search(text)
    first_quoted = text.count("\n", 0, earlier.start()) if earlier else len(text)
    runs = groupby(enumerate(text.split("\n")), lambda row: row[0] >= first_quoted or bool(_QUOTE_MARKS.match(row[1])))
    return [
        PageItem(paragraph.text, is_quoted=is_quoted)
        for is_quoted, run in runs
        for paragraph in text_paragraphs("\n".join(_QUOTE_MARKS.sub("", line) for _, line in run))
    ]


def _add_body(found: list[PageItem], outline: Outline) -> None:
    """What the sender only quotes says so. Quotes that end the message also get a heading, and so passages apart."""
    own = max((at + 1 for at, item in enumerate(found) if not item.is_quoted), default=0)
    marked = [
        item._replace(text=f"[quoted] {item.text}", level=None) if item.is_quoted and item.text else item
        for item in found
    ]
    heading = [PageItem("Quoted from an earlier message", 1)] if found[own:] else []
    add_items([*marked[:own], *heading, *marked[own:]], outline)


def _payload(part: MIMEPart) -> bytes:
    is_printable = part.get("content-transfer-encoding", "").strip().lower() == "quoted-printable"
    if is_printable and (text := str(part.get_payload())).isascii():
        # Python takes a soft line break with spaces after it for text.
        part.set_payload(re.sub(r"=[ \t]+(?=\r?\n)", "=", text))
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _attachments(part: MIMEPart, body: MIMEPart | None) -> Iterator[Member]:
    kind, name = part.get_content_type(), part.get_filename()
    if kind == "message/rfc822":
        forwarded: EmailMessage = part.get_content()
        yield _member(name.removesuffix(".eml") + ".eml" if name else _file_name(forwarded), forwarded.as_bytes())
    elif part.is_multipart():
        for child in part.iter_parts():
            is_other_form = kind == "multipart/alternative" and not child.is_multipart() and not child.get_filename()
            yield from () if is_other_form else _attachments(child, body)
    elif part is not body and kind not in _NO_CONTENT and (part.is_attachment() or not kind.startswith("image/")):
        yield _member(name or "part" + (mimetypes.guess_extension(kind) or ""), _payload(part))


def _member(name: str, data: bytes) -> Member:
    return Member(clean_line(name), len(data), partial(bytes, data))
