"""An Outlook message ([MS-OXMSG]) as the e-mail that it stands for."""

import struct
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.parser import HeaderParser
from email.policy import EmailPolicy
from email.utils import quote
from typing import Any

from retrieval.readers.decoding import clean_line
from retrieval.readers.file import File
from retrieval.readers.office import open_compound

_SUBJECT, _SENT, _HEADERS, _BODY, _RTF_BODY, _HTML_BODY = 0x37, 0x39, 0x7D, 0x1000, 0x1009, 0x1013
_SENDER, _SENDER_ADDRESSES, _ON_BEHALF_OF = 0xC1A, (0x5D01, 0xC1F), 0x42
_NAME, _ADDRESSES, _RECIPIENT_KIND, _RECIPIENT_HEADERS = 0x3001, (0x39FE, 0x3003), 0xC15, {"To": 1, "Cc": 2}
_CONTENT, _FILE_NAMES, _MIME_TYPE, _CONTENT_ID = 0x3701, (0x3707, 0x3704, _NAME), 0x370E, 0x3712
_BODY_CODE_PAGE, _CODE_PAGE = 0x3FDE, 0x3FFD


class _Item:
    """A message, a recipient or an attachment."""

    def __init__(self, file: File, compound: Any, entry: Any, path: list[str], header: int, code_page: int) -> None:
        self._file, self._compound, self._path = file, compound, path
        self._entries = {each.name.upper(): each for each in entry.kids}
        listed = self._stream("__PROPERTIES_VERSION1.0")[header:]
        self.numbers: dict[int, int] = {
            key: value if kind == 0x40 else value % 2**32
            for kind, key, value in struct.iter_unpack("<HH4xQ", listed[: len(listed) // 16 * 16])
        }
        self._code_page = self.numbers.get(_CODE_PAGE, code_page)

    def items(self, prefix: str, header: int = 8) -> list["_Item"]:
        return [
            _Item(self._file, self._compound, entry, [*self._path, name], header, self._code_page)
            for name, entry in sorted(self._entries.items())
            if name.startswith(prefix) and entry.kids
        ]

    def binary(self, key: int, kind: int = 0x102) -> bytes:
        return self._stream(f"__SUBSTG1.0_{key:04X}{kind:04X}")

    def text(self, key: int) -> str:
        if wide := self.binary(key, 0x1F):
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        own = self.numbers.get(_BODY_CODE_PAGE, 0)
        page = (own or self._code_page) if key == _HTML_BODY else (self._code_page or own)
        # Windows numbers the parts of ISO 8859 from 28591, and once more from 38591.
        charset = f"iso-8859-{page % 10_000 - 8590}" if 8590 < page % 10_000 < 8606 else f"cp{page}"
        return self._file.decoded((self.binary(key, 0x1E) or self.binary(key)).rstrip(b"\0"), charset)

    def person(self, name: int, addresses: tuple[int, ...]) -> str:
        """Exchange's own addresses, such as /O=ACME/CN=ADA, say nothing to a reader."""
        address = next((text for text in map(self.text, addresses) if "@" in text), "")
        called = self.text(name)
        return address if called in ("", address) else f'"{quote(called)}"' + f" <{address}>" * bool(address)

    def _stream(self, name: str) -> bytes:
        return bytes(self._compound.openstream([*self._path, name]).read()) if name in self._entries else b""


def outlook_mail(file: File, policy: "EmailPolicy[Any]") -> EmailMessage:
    compound = open_compound(file)
    return _mail(_Item(file, compound, compound.root, [], 32, 0), file, policy)


def _mail(item: _Item, file: File, policy: "EmailPolicy[Any]") -> EmailMessage:
    mail, recipients = EmailMessage(policy), item.items("__RECIP_")
    sender = HeaderParser().parsestr(item.text(_HEADERS))["from"] or item.person(_SENDER, _SENDER_ADDRESSES)
    headers = {"From": sender or item.person(_ON_BEHALF_OF, ()), "Subject": item.text(_SUBJECT)}
    for name, kind in _RECIPIENT_HEADERS.items():
        named = (each for each in recipients if each.numbers.get(_RECIPIENT_KIND, 1) == kind)
        headers[name] = ", ".join(each.person(_NAME, _ADDRESSES) for each in named)
    for name, value in headers.items():
        mail[name] = clean_line(value)
    if sent := item.numbers.get(_SENT):
        mail["Date"] = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=sent // 10**7)
    body = (html := item.text(_HTML_BODY)) or item.text(_BODY)
    if not body and item.binary(_RTF_BODY):
        file.warnings.append("The message's text is in a form that is not read. Save it as EML and add that.")
    mail.set_content(body, subtype="html" if html else "plain", cte="base64")
    for attached in item.items("__ATTACH_"):
        name = clean_line(next(filter(None, map(attached.text, _FILE_NAMES)), "attachment"))
        inner = attached.items(f"__SUBSTG1.0_{_CONTENT:04X}000D", 24)
        if inner and inner[0].numbers:
            mail.add_attachment(_mail(inner[0], file, policy))
        elif not (data := attached.binary(_CONTENT)):
            file.warnings.append(f'The attached item "{name}" was left out. Save it as a file of its own and add that.')
        elif not (attached.text(_CONTENT_ID) and attached.text(_MIME_TYPE).startswith("image/")):
            mail.add_attachment(data, "application", "octet-stream", filename=name)
    return mail
