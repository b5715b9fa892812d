"""A file's format as its first bytes tell it: exports are often named for the program that is to open them."""

import re

import anydoc

from retrieval.readers.file import OLE_SIGNATURE

_OF_TEXT = ("markdown", "text", "jsonl", "json", "html", "csv", "eml", "vtt", "srt")
_BINARY = {
    "picture": rb"\x89PNG\r\n|\xff\xd8\xff|II\*\0|MM\0\*|(?s:RIFF....WEBP)",
    "pdf": rb"%PDF-\d",
    "rtf": rb"(?:\xef\xbb\xbf)?\s*\{\\rtf1",
}
# A text file may well start with a sample of these, so they only count against another kind of name.
_TEXTUAL = {
    "mbox": rb"From \S+ .*\d:\d\d.*\n[\w-]+:",
    "eml": rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:mime-version|message-id|received):",
    "html": rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<[?!].*?>\s*){0,3}<(?:html|head|meta|body|table|div|style)\b",
}
_HEAD = 8192


def format_of_content(data: bytes, named: str | None) -> str | None:
    """None if the content does not tell."""
    if data.startswith((OLE_SIGNATURE, b"PK\3\4")):
        found, is_zip = anydoc.format_from_bytes(data), data.startswith(b"PK")
        if found == "xlsx":
            return "xls" if not is_zip else "xlsb" if named == "xlsb" else found
        return found or ("msg" if not is_zip and "__substg1.0_".encode("utf-16-le") in data else None)
    patterns = _BINARY if named in _OF_TEXT and named != "eml" else _BINARY | _TEXTUAL
    return next((name for name, pattern in patterns.items() if re.match(pattern, data[:_HEAD])), None)
