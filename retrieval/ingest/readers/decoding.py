"""Bytes to clean text, whatever the encoding and the machine's locale."""

import codecs
import re
import unicodedata

from retrieval.errors import InputError

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY_ENCODINGS = (
    "gb18030 cp950 cp932 euc_jp cp949 cp1252 cp1250 cp1251 koi8_r cp1253 cp1254 cp1255 cp1256 cp874 mac_roman"
).split()
_SAMPLE_BYTES = 200_000
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_RARE = "¡¢¤¥¦§¨ª¬¯±²³´µ¶·¸¹º¼½¾¿×÷ƒ†‡ˆ‰˜"
# What other encodings look like when read as Windows-1252.
_NOT_WESTERN = re.compile(
    f"[À-ÿ]{{3,}}|[{_RARE}][¡-ÿ]|[¡-ÿ][{_RARE}]|[a-z][³¹¿¾±¶ŽˆÕ][a-z]|[ƒ‚][A-Za-z¡-ÿ]ƒ|\ufffd",
)
_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe6f\uff00-\uffef]")


def decode_text(data: bytes, name: str) -> str:
    """The text of a file in any common encoding, cleaned by `clean_text`."""
    return clean_text(_checked(data, name))


def decode_lines(data: bytes, name: str) -> list[str]:
    """The lines as an editor numbers them, not yet cleaned: a JSON string may hold other line separators."""
    return re.split("\r\n?|\n", _checked(data, name).lstrip("\ufeff").rstrip("\0\x1a"))


def clean_text(text: str) -> str:
    """NFC text with \\n line ends and plain spaces, without control characters or lone surrogates."""
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", _COLOUR_CODE.sub("", text)))
    if text.isascii():
        return text
    text = _SURROGATE.sub("\ufffd", text).replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text))


def clean_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def line_joint(before: str, after: str) -> str:
    """What stands for a line break inside a paragraph: a space, but nothing in Chinese or Japanese."""
    return "" if _UNSPACED.match(before[-1:]) and _UNSPACED.match(after[:1]) else " "


def _checked(data: bytes, name: str) -> str:
    text = _decode(data)
    sample = text[:_SAMPLE_BYTES]
    if data.startswith((b"%PDF-", b"PK\x03\x04")) or len(_CONTROL.findall(sample)) > max(2, len(sample) / 50):
        raise InputError(f"{name} holds binary data, not text. Give it the suffix of its real format.")
    return text


def _decode(data: bytes) -> str:
    if encoding := _wide_encoding(data):
        return data.decode(encoding, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        damaged = data.decode(errors="surrogateescape")
    stray = len(_SURROGATE.findall(damaged))
    sound = len(damaged) - len(damaged.encode("ascii", "ignore")) - stray
    if sound >= 2 * stray or data.startswith(codecs.BOM_UTF8):
        # UTF-8 with a few bytes pasted in from a Windows program.
        return _SURROGATE.sub(lambda match: bytes([ord(match[0]) & 0xFF]).decode("cp1252", "replace"), damaged)
    return data.decode(_legacy_encoding(data), "replace")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE_BYTES].rstrip(b"\0")
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    # Chinese has few zero bytes, but its line ends have one.
    if sample.count(b"\n\0") + sample.count(b"\0\n") > sample.count(b"\n") / 4 and len(data) % 2 == 0:
        return "utf-16-le" if sample[::2].count(b"\n") > sample[1::2].count(b"\n") else "utf-16-be"
    return None


def _legacy_encoding(data: bytes) -> str:
    """Statistical detection misreads short texts, so the two commonest encodings get the benefit of the doubt."""
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    sample = sample[: max(sample.find(b"\n", _SAMPLE_BYTES), 0) or None]
    western = sample.decode("cp1252", "replace")
    accented = len(western) - len(western.encode("ascii", "ignore"))
    if sum(map(len, _NOT_WESTERN.findall(western))) <= accented / 10:
        return "cp1252"
    if _is_everyday_chinese(sample):
        return "gb18030"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_LEGACY_ENCODINGS).best()
    return best.encoding if best else "cp1252"


def _is_everyday_chinese(sample: bytes) -> bool:
    """Whether the bytes read as GBK's punctuation and commonest characters."""
    wide = [character for character in sample.decode("gb18030", "replace") if not character.isascii()]
    leads = [character.encode("gb2312", "replace")[0] for character in wide]
    everyday = sum(lead in (0xA1, 0xA3, 0xA8) or 0xB0 <= lead <= 0xD7 for lead in leads)
    # Korean reads as common Chinese characters too, though only as those up to row 0xC8.
    could_be_korean = len(leads) > 20 and sum(lead > 0xC8 for lead in leads) < len(leads) / 20 < sample.count(b" ")
    could_be_korean = could_be_korean and sum(lead >= 0xB0 for lead in leads) > len(leads) / 2
    return "\ufffd" not in wide and everyday >= 0.85 * len(wide) and not could_be_korean
