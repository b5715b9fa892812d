"""E-mail, as EML or Outlook's MSG: the message is one document, and each attachment another."""

import email
import email.policy
import encodings
import mimetypes
from collections.abc import Iterator
from datetime import datetime
from email.message import EmailMessage, MIMEPart
from email.utils import getaddresses
from functools import partial
from typing import NamedTuple

import oxmsg
from oxmsg.domain import constants as msg

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line, clean_text
from retrieval.ingest.readers.file import OLE_SIGNATURE, File, Member
from retrieval.ingest.readers.markup import add_markup
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.text import text_paragraphs
from retrieval.records.documents import ParsedDocument

# Of a MSG's recipients.
_RECIPIENT_KINDS = {"To": 1, "Cc": 2}
_NO_CONTENT = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


class _Mail(NamedTuple):
    subject: str
    # From, To and Cc.
    people: dict[str, str]
    sent: datetime | None
    body: str
    is_html: bool
    attachments: list[Member]


def read(file: File) -> Iterator[ParsedDocument | Member]:
    mail = _outlook_mail(file) if file.data.startswith(OLE_SIGNATURE) else _mime_mail(file)
    head = mail.people | {
        "Date": f"{mail.sent.day} {mail.sent:%B %Y %H:%M %z}" if mail.sent else "",
        "Subject": mail.subject,
        "Attachments": ", ".join(attachment.path for attachment in mail.attachments),
    }
    outline = Outline()
    outline.paragraph("\n".join(f"{name}: {clean_line(value)}" for name, value in head.items() if value))
    if mail.is_html:
        add_markup(mail.body, outline, file)
    else:
        for paragraph in text_paragraphs(clean_text(mail.body)):
            outline.paragraph(paragraph.text)
    senders = [name or address for name, address in getaddresses([mail.people["From"]])]
    yield outline.document(file, {"title": mail.subject, "authors": senders, "created": mail.sent and mail.sent.date()})
    yield from mail.attachments


def _mime_mail(file: File) -> _Mail:
    message = email.message_from_bytes(file.data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    if not any(name in message for name in ("from", "to", "subject", "date")):
        raise InputError(f"{file.name} has no sender, subject or date, so it is not an e-mail. Save the message again.")
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise InputError(f"{file.name} is encrypted. Save a decrypted copy from your mail program and add that.")
    body = message.get_body(("html", "plain"))
    return _Mail(
        subject=str(message.get("subject", "")),
        people={name: str(message.get(name, "")) for name in ("From", "To", "Cc")},
        sent=getattr(message["date"], "datetime", None),
        body="" if body is None else _part_text(body, file),
        is_html=body is not None and body.get_content_subtype() == "html",
        attachments=list(_mime_attachments(message, body)),
    )


def _part_text(part: MIMEPart, file: File) -> str:
    """As in browsers, Latin-1 means Windows-1252. ASCII is the default, and so declares nothing."""
    charset = part.get_content_charset("us-ascii")
    if charset != "us-ascii" and encodings.search_function(charset):
        return _payload(part).decode("cp1252" if charset == "iso-8859-1" else charset, "replace")
    return File(file.name, file.format, _payload(part), warnings=file.warnings).raw_text()


def _payload(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _mime_attachments(part: MIMEPart, body: MIMEPart | None) -> Iterator[Member]:
    kind, name = part.get_content_type(), part.get_filename()
    if kind == "message/rfc822":
        forwarded: EmailMessage = part.get_content()
        stem = name or str(forwarded.get("subject", "message")).replace("/", " ")
        yield _attachment(stem.removesuffix(".eml") + ".eml", forwarded.as_bytes())
    elif part.is_multipart():
        for child in part.iter_parts():
            is_other_form = kind == "multipart/alternative" and not child.is_multipart() and not child.get_filename()
            yield from () if is_other_form else _mime_attachments(child, body)
    elif part is not body and kind not in _NO_CONTENT and (part.is_attachment() or not kind.startswith("image/")):
        yield _attachment(name or "part" + (mimetypes.guess_extension(kind) or ""), _payload(part))


def _outlook_mail(file: File) -> _Mail:
    message = oxmsg.Message.load(file.data)
    people = {"From": (message.sender or "")}
    for header, kind in _RECIPIENT_KINDS.items():
        people[header] = ", ".join(
            " ".join(
                filter(
                    None, ("" if person.name == person.email_address else person.name, _bracketed(person.email_address))
                )
            )
            for person in message.recipients
            if (person.properties.int_prop_value(msg.PID_RECIPIENT_TYPE) or 1) == kind
        )
    attachments = []
    for attachment in message.attachments:
        name = attachment.file_name or attachment.properties.str_prop_value(msg.PID_DISPLAY_NAME) or "attachment"
        is_inline = attachment.properties.str_prop_value(msg.PID_ATTACH_CONTENT_ID) and "image/" in str(
            attachment.mime_type
        )
        if attachment.file_bytes is None:
            file.warnings.append(f'The attached item "{name}" was left out. Save it as a file of its own and add that.')
        elif not is_inline:
            attachments.append(_attachment(name, attachment.file_bytes))
    if not (message.html_body or message.body) and message.properties.binary_prop_value(msg.PID_RTF_COMPRESSED):
        file.warnings.append("The message's text is in a form that is not read. Save it as EML and add that.")
    body = message.html_body or message.body or ""
    return _Mail(message.subject, people, message.sent_date, body, bool(message.html_body), attachments)


def _bracketed(address: str) -> str:
    """Exchange's own addresses, such as /O=ACME/CN=ADA, say nothing to a reader."""
    return f"<{address}>" if "@" in address else ""


def _attachment(name: str, data: bytes) -> Member:
    return Member(clean_line(name), len(data), partial(bytes, data))
