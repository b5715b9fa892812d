"""Rich Text Format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.readers.file import File
from retrieval.readers.metadata import without_placeholders
from retrieval.readers.office import Content
from retrieval.readers.typography import TICKED, UNTICKED, in_font, is_symbol_font, lowered, raised
from retrieval.records.documents import ParsedDocument

_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}])+)|\\.|[{}]", re.DOTALL)
_HEX = re.compile(r"\\'(..)")
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{[^{}]*\}|\s)*([\w ]+)(?:\{[^{}]*\})?;")
_SYMBOL_FIELD = re.compile(r'SYMBOL (\d+) \\\\f "([^"]+)"[^{}]*\}*\{\\fldrslt[^{}]*(?=\})')
_CHECK_BOX = re.compile(r"\{\\field(?=(?:(?!\\field).){0,600}?\\fftype1((?:(?!\\field).){0,400}))", re.DOTALL)
_PROPERTY = re.compile(r"\{\\(title|author|keywords) ([^{}]*)\}")
_CREATED = re.compile(r"\\creatim\\yr(\d{4})\\mo(\d+)\\dy(\d+)")
# Groups whose text is not part of the page.
_DESTINATIONS = frozenset("fonttbl colortbl stylesheet info pict fldinst listtable listtext pntext object".split())


class _Type(NamedTuple):
    font: str = ""
    position: str = ""
    is_hidden: bool = False
    is_text: bool = True


def read(file: File) -> Iterator[ParsedDocument]:
    # RTF is ASCII that names its own code pages, so its bytes pass through as they are.
    source = file.data.decode("latin-1").lstrip("\xef\xbb\xbf \r\n")
    if not source.startswith(r"{\rtf"):
        raise InputError(f"{file.name} is not really RTF. Give it the suffix of its real format.")
    if r"\annotation" in source:
        file.note_comments()
    content = Content(file, "".join(_written_out(source)).encode("latin-1"), "rtf")
    yield content.outline().document(file, _properties(file, source))


def _properties(file: File, source: str) -> dict[str, object]:
    code_page = "".join(re.findall(r"\\ansicpg\d+", source[:500]))

    def text(value: str) -> str:
        content = Content(file, rf"{{\rtf1\ansi{code_page} {value}\par}}".encode("latin-1"), "rtf")
        return " ".join(paragraph.text for paragraph in content.paragraphs(content.blocks))

    stated = dict(reversed(_PROPERTY.findall(source)))
    fields = without_placeholders({name: text(value) for name, value in stated.items() if value.strip()})
    return fields | {"created": "-".join(match.groups()) if (match := _CREATED.search(source)) else ""}


def _written_out(source: str) -> Iterator[str]:
    """The source with superscripts, symbols and check boxes as plain characters, and without hidden or deleted text."""
    fonts = {number: name for number, name in _FONT.findall(source) if is_symbol_font(name)}
    source = _SYMBOL_FIELD.sub(lambda match: match[0] + _escaped(in_font(chr(int(match[1])), match[2])), source)
    source = _CHECK_BOX.sub(lambda match: _escaped(_box(match[1])) + match[0], source)
    types, fallbacks, has_fallback = [_Type()], 1, False
    for token in _TOKEN.finditer(source):
        word, number, text = token.groups()
        now, piece = types[-1], token[0]
        is_special = now.is_text and now != _Type()
        if piece == "{":
            types.append(now)
        elif piece == "}":
            types = types[:-1] or types
        elif word == "uc":
            fallbacks = int(number or 1)
        elif is_special and (text or word in ("u", "endash")):
            # \u is followed by a character for readers that lack Unicode.
            plain = _unescaped(text)[fallbacks * has_fallback :] if text else "–" if word == "endash" else ""
            plain = chr(int(number) % 0x10000) if word == "u" else plain
            if now.font or now.is_hidden or not text or plain.isascii():
                piece = _escaped(_shown(plain, now))
        else:
            types[-1] = _after(now, word or piece, number, fonts)
        has_fallback = word == "u"
        yield piece


def _after(now: _Type, word: str, number: str | None, fonts: dict[str, str]) -> _Type:
    match word:
        case "f":
            return now._replace(font=fonts.get(number or "", ""))
        case "super" | "sub" | "up" | "dn" | "nosupersub":
            return now._replace(position="" if number == "0" or word == "nosupersub" else word)
        case "v" | "deleted":
            return now._replace(is_hidden=number != "0")
        case "plain":
            return _Type(is_text=now.is_text)
    return now._replace(is_text=False) if word in _DESTINATIONS or word == r"\*" else now


def _shown(text: str, now: _Type) -> str:
    text = "" if now.is_hidden else in_font(text, now.font)
    return raised(text) if now.position in ("super", "up") else lowered(text) if now.position else text


def _box(settings: str) -> str:
    """A result of 25 means that the box is as it was at first."""
    states = dict(re.findall(r"\\ff(res|defres)(\d+)", settings))
    state = states.get("res", "25")
    return TICKED if (states.get("defres") if state == "25" else state) == "1" else UNTICKED


def _unescaped(text: str) -> str:
    return _HEX.sub(lambda match: chr(int(match[1], 16)), re.sub("[\r\n]", "", text))


def _escaped(text: str) -> str:
    units = memoryview(text.encode("utf-16-le", "surrogatepass")).cast("h")
    return r"{\uc0" + "".join(rf"\u{unit} " for unit in units) + "}"
