"""Bytes to clean text, whatever the encoding and the machine's locale."""

import encodings
import re
import unicodedata

import chardet
import webencodings

from retrieval.errors import InputError

# Unicode and declared charsets are above this. Below it, the code page is a guess from the letters.
_SURE_ENOUGH = 0.5
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_COLOUR_CODE = re.compile(r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe6f\uff00-\uffef]")


def codec_of(label: str) -> str | None:
    """What browsers and mailers mean by a charset's name. ASCII is the default, and so declares nothing."""
    known = webencodings.lookup(label)
    codec = known.codec_info if known and known.name != "replacement" else encodings.search_function(label.lower())
    return None if codec is None or "ascii" in label.lower() else str(codec.name)


def decode(data: bytes, name: str, charset: str = "") -> tuple[str, list[str]]:
    """The text as it was saved, and a warning if it may be misread. chardet heeds a BOM and a page's own charset."""
    if codec := codec_of(charset):
        return data.decode(codec, "replace"), []
    # chardet takes a terminal's colour codes for binary data.
    sample = re.sub(_COLOUR_CODE.pattern.encode(), b"", data)
    found = chardet.detect(sample, prefer_superset=True, max_bytes=max(len(data), 1))
    if found["encoding"] is None:
        raise InputError(f"{name} holds binary data, not text. Give it the suffix of its real format.")
    text = data.decode(found["encoding"], "replace")
    if (found["confidence"] >= _SURE_ENOUGH or not data) and "\ufffd" not in text:
        return text, []
    return text, [f"The text was read as {found['encoding']}. If some letters look wrong, save the file as UTF-8."]


def decode_text(data: bytes, name: str) -> str:
    """The text of a file in any common encoding, cleaned by `clean_text`."""
    return clean_text(decode(data, name)[0])


def decode_lines(data: bytes, name: str) -> list[str]:
    return split_lines(decode(data, name)[0])


def split_lines(text: str) -> list[str]:
    """The lines as an editor numbers them, not yet cleaned: a JSON string may hold other line separators."""
    return re.split("\r\n?|\n", text.lstrip("\ufeff").rstrip("\0\x1a"))


def clean_text(text: str) -> str:
    """NFC text with \\n line ends and plain spaces, without control characters or lone surrogates."""
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", _COLOUR_CODE.sub("", text)))
    if text.isascii():
        return text
    text = _SURROGATE.sub("\ufffd", text).replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text))


def clean_line(text: str) -> str:
    return " ".join((text if text.isascii() and text.isprintable() else clean_text(text)).split())


def line_joint(before: str, after: str) -> str:
    """What stands for a line break inside a paragraph: a space, but nothing in Chinese or Japanese."""
    return "" if _UNSPACED.match(before[-1:]) and _UNSPACED.match(after[:1]) else " "
