"""A spreadsheet's values as it shows them, except that no digit or sign is lost and no date can be misread."""

import re
from collections.abc import Iterable
from functools import lru_cache
from xml.sax.saxutils import quoteattr

import anydoc
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from retrieval.readers.office import zipped

_LITERALS = re.compile(r'"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]')
_LAST_DAY = 2_958_466
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FIRST_OWN_FORMAT = 164


def shown(values: Iterable[tuple[object, str]], from_1904: bool) -> list[str]:
    """Each value under its number format."""
    pairs = [(value, pattern, _plain(value, pattern, from_1904)) for value, pattern in values]
    rest = {(value, pattern) for value, pattern, text in pairs if text is None and isinstance(value, int | float)}
    formatted = _formatted(list(rest)) if rest else {}
    return [formatted[value, pattern] if text is None else text for value, pattern, text in pairs]


def with_sign(value: float, text: str) -> str:
    """A format may mark a loss by its colour alone."""
    return f"-{text}" if value < 0 and re.search("[1-9]", text) and not re.search("[-−–(▲△▼]", text) else text


@lru_cache(maxsize=2**16, typed=True)
def _plain(value: object, pattern: str, from_1904: bool) -> str | None:
    """All but a number in a format of numbers."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return str(value).removesuffix(" 00:00:00")
    if pattern not in ("General", "@") and not is_date_format(pattern):
        return None
    codes = _LITERALS.sub("", pattern).lower().partition(";")[0]
    is_clock = "h" in codes or "s" in codes
    if pattern in ("General", "@") or not (0 if is_clock else 1) <= value < _LAST_DAY:
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    if is_clock and (value < 1 or ("d" not in codes and "y" not in codes)):
        minutes, seconds = divmod(round((value if "[" in codes else value % 1) * 86_400, 3), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}" + (
            f":{seconds:06.3f}".removesuffix(".000") * ("s" in codes)
        )
    moment = from_excel(value, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
    if "d" not in codes:
        return f"{moment:%B %Y}" if "m" in codes else f"{moment:%Y}"
    clock = "" if "h" not in codes or value % 1 == 0 else " %H:%M:%S" if "s" in codes else " %H:%M"
    return str(moment.strftime(f"%Y-%m-%d{clock}"))


def _formatted(numbers: list[tuple[float, str]]) -> dict[tuple[object, str], str]:
    """anydoc formats numbers only as it reads a workbook, so it is handed one that holds just these."""
    styles = {pattern: at for at, pattern in enumerate(dict.fromkeys(pattern for _, pattern in numbers))}
    formats = "".join(
        f'<numFmt numFmtId="{_FIRST_OWN_FORMAT + at}" formatCode={quoteattr(p)}/>' for p, at in styles.items()
    )
    uses = "".join(f'<xf numFmtId="{_FIRST_OWN_FORMAT + at}"/>' for at in styles.values())
    # The second cell keeps a row in its place when its format shows nothing.
    rows = "".join(f'<row><c s="{styles[p]}"><v>{value!r}</v></c><c t="b"><v>1</v></c></row>' for value, p in numbers)
    parts = {
        "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relations(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets><sheet name="A" r:id="worksheet"/>'
        "</sheets></workbook>",
        "xl/styles.xml": f"<styleSheet {_MAIN}><numFmts>{formats}</numFmts><cellXfs>{uses}</cellXfs></styleSheet>",
        "xl/sheet.xml": f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>",
    }
    blocks = anydoc.to_document(zipped({name: part.encode() for name, part in parts.items()}), "xlsx").blocks
    texts = (
        "".join(
            inline.text or "" for slot in row[:-1] if slot.cell for b in slot.cell.blocks for inline in b.content or ()
        )
        for block in blocks
        for row in (block.table.grid if block.table else ())
    )
    # A format can hide a value, which is then still in the sheet.
    return {
        (value, pattern): with_sign(value, " ".join(text.split())) or f"{value:.15g}"
        for (value, pattern), text in zip(numbers, texts, strict=True)
    }


def _relations(**targets: str) -> str:
    each = (f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{part}"/>' for kind, part in targets.items())
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{"".join(each)}</Relationships>'
