"""What Word, PowerPoint, OpenDocument and RTF files share: anydoc reads them, and its blocks become paragraphs.

anydoc gives no superscripts, symbol fonts or form fields, so each format's module first writes those out as text.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import anydoc
import olefile
from lxml import etree

from retrieval import limits
from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line, decode
from retrieval.readers.file import File, check_count
from retrieval.readers.grids import SpanningCell, make_table, table_in_a_line
from retrieval.readers.labels import CHAPTER_LEVEL, Label, looks_like_title, section_label
from retrieval.readers.metadata import without_placeholders
from retrieval.readers.outline import Outline
from retrieval.readers.typography import (
    TICKED,
    UNTICKED,
    list_number,
    picture_text,
    plain_formula,
    raised,
    starts_field,
)
from retrieval.readers.unstyled import Paragraph, add_paragraphs, add_unstyled

# Of lxml, which has no types.
Element = Any

_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_LIST_STYLES = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_MAX_CELL_PARAGRAPHS = 12


def xml_names(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.endswith((".xml", ".rels")) or name == "mimetype"]


def count_elements(archive: zipfile.ZipFile) -> int:
    """Without building them, as a small file can unpack to more than memory holds."""
    count = 0
    for name in xml_names(archive):
        with archive.open(name) as part:
            while piece := part.read(2**22):
                count += piece.count(b"<") - piece.count(b"</")
    return count


def xml_parts(archive: zipfile.ZipFile) -> dict[str, bytes]:
    """A package without its pictures, and with the names of Strict Open XML changed to the usual ones."""
    usual = rb"http://schemas.openxmlformats.org/\1/2006/"
    return {name: _STRICT_NAMESPACE.sub(usual, archive.read(name)) for name in xml_names(archive)}


def zipped(parts: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return saved.getvalue()


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True))


class Package:
    """A file that is a ZIP of XML parts. Changes to the trees that `part` gives are what anydoc reads."""

    def __init__(self, file: File) -> None:
        archive = file.archive()
        check_count(file.name, count_elements(archive), limits.MAX_XML_ELEMENTS, "XML elements")
        self._parts = xml_parts(archive)
        self._trees: dict[str, Element] = {}

    def names(self, pattern: str) -> list[str]:
        return [name for name in self._parts if re.fullmatch(pattern, name)]

    def part(self, name: str) -> Element:
        """An empty element, if there is no such part."""
        if name in self._parts and name not in self._trees:
            self._trees[name] = parse_xml(self._parts[name])
        return self._trees.get(name, etree.Element("missing"))

    def properties(self) -> dict[str, object]:
        stated = self.part("meta.xml" if "meta.xml" in self._parts else "docProps/core.xml")

        def first(*names: str) -> str:
            return next((text for name in names if (text := stated.findtext(f".//{{*}}{name}"))), "")

        tags = first("keywords") or [tag.text for tag in stated.iterfind(".//{*}keyword")]
        return _stated(first("title"), first("initial-creator", "creator"), tags, first("created", "creation-date"))

    def save(self) -> bytes:
        """Only once: it lets the trees go before anydoc builds its own."""
        while self._trees:
            name, tree = self._trees.popitem()
            self._parts[name] = etree.tostring(tree, encoding="utf-8")
        return zipped(self._parts)


def open_compound(file: File) -> Any:
    """The container of Office 97 to 2003, and of Outlook."""
    return olefile.OleFileIO(io.BytesIO(file.data), write_mode=True)


def summary_properties(compound: Any) -> dict[str, object]:
    stated = compound.get_metadata()
    charset = f"cp{(stated.codepage or 1252) % 2**16}"

    def text(value: bytes | str | None) -> str:
        return decode(value, "Its summary", charset)[0] if isinstance(value, bytes) else value or ""

    created = stated.create_time
    return _stated(
        text(stated.title),
        text(stated.author),
        text(stated.keywords),
        created.date() if created and created.year > 1980 else "",
    )


def _stated(title: str, author: str, tags: object, created: object) -> dict[str, object]:
    fields = without_placeholders({"title": title, "author": author})
    # Where the author is a template's, so is the date.
    return fields if author and "author" not in fields else fields | {"tags": tags, "created": created}


class Content:
    """A file's blocks as anydoc reads them, and their text without what is struck out."""

    def __init__(self, file: File, data: bytes, format: anydoc.Format, *, struck_is_raised: bool = False) -> None:
        try:
            document = anydoc.to_document(data, format)
        except anydoc.EncryptedError as error:
            raise InputError(f"{file.name} has a password. Save a copy without one and add that.") from error
        except anydoc.ResourceLimitError as error:
            raise InputError(f"{file.name} is too large to read ({error}). Split it into smaller files.") from error
        self.blocks = document.blocks
        self._file, self._struck_is_raised = file, struck_is_raised
        self._notes = {note.id: note.blocks for note in document.notes}
        self._notes_due: list[Sequence[anydoc.Block]] = []

    def outline(self) -> Outline:
        """Without heading styles, headings are told by their wording, or are short lines in bold."""
        outline = Outline()
        if any(block.kind == "heading" for block in self.blocks):
            add_paragraphs(self.paragraphs(self.blocks), outline)
        else:
            add_unstyled(list(self.paragraphs(self.blocks, unstyled=True)), outline)
        return outline

    def paragraphs(
        self, blocks: Iterable[anydoc.Block], *, unstyled: bool = False, in_cell: bool = False
    ) -> Iterator[Paragraph]:
        """In reading order, with each footnote after the paragraph or table that refers to it."""
        for block in blocks:
            if block.table and not in_cell and _frames_text(block.table):
                for cell in (slot.cell for row in block.table.grid for slot in row if slot.cell):
                    yield from self.paragraphs(cell.blocks, unstyled=unstyled)
            elif block.table:
                yield Paragraph("", table=make_table(self.grid(block.table)))
            elif block.list:
                yield from self._items(block.list, unstyled, in_cell)
            elif block.blocks:
                yield from self.paragraphs(block.blocks, unstyled=unstyled, in_cell=in_cell)
            elif text := self._text(block, in_cell):
                yield Paragraph(text, _label(block, text, unstyled))
            while self._notes_due and not in_cell:
                yield Paragraph(self._line(self._notes_due.pop(0)))

    def grid(self, table: anydoc.Table) -> list[list[SpanningCell]]:
        return [[self.cell(slot.cell) for slot in row if slot.cell] for row in table.grid]

    def cell(self, cell: anydoc.Cell) -> SpanningCell:
        blocks = cell.blocks
        raw = "".join(inline.text or "" for block in blocks[:1] for inline in block.content or ())
        is_bold = all(_is_bold(block) or block.kind == "heading" for block in blocks if block.content != [])
        return SpanningCell(self._line(blocks), is_bold, cell.col_span, cell.row_span, len(raw) - len(raw.lstrip()))

    def _line(self, blocks: Iterable[anydoc.Block]) -> str:
        found = self.paragraphs(blocks, in_cell=True)
        return clean_line(" ".join(table_in_a_line(table) if table else text for text, _, _, table in found))

    def _items(self, items: anydoc.List, unstyled: bool, in_cell: bool) -> Iterator[Paragraph]:
        style = _LIST_STYLES.get(items.marker)
        for number, item in enumerate(items.items, items.start):
            marker = (item.marker_label or list_number(number, style)) if style else "•" if in_cell else ""
            blocks = item.blocks
            # An item that only holds a deeper list shows no number of its own.
            is_marked = bool(marker and blocks and not blocks[0].list)
            for at, paragraph in enumerate(self.paragraphs(blocks, unstyled=unstyled, in_cell=in_cell)):
                if is_marked and not at and paragraph.text:
                    text = f"{marker} {paragraph.text}"
                    paragraph = Paragraph(text, (unstyled and section_label(text)) or paragraph.label)
                yield paragraph

    def _text(self, block: anydoc.Block, in_cell: bool) -> str:
        if block.text is not None:
            return plain_formula(block.text) if block.kind == "math" else block.text
        inlines = list(_flat(block.content or ()))
        # A picture on a line of its own is an illustration, whose description no viewer shows.
        with_pictures = in_cell or any((inline.text or "").strip() for inline in inlines)
        texts = [self._inline(inline, with_pictures) for inline in inlines]
        for at, inline in enumerate(inlines):
            if (
                inline.style
                and inline.style.bold
                and starts_field(texts[: min(at, 4)], texts[at], "".join(texts[at + 1 : at + 2]))
            ):
                texts[at] = "\n" + texts[at]
        lines = "\n".join(filter(None, map(clean_line, "".join(texts).split("\n"))))
        return re.sub(r"(?<=\() | (?=[.,;)](?:\s|$))", "", lines) if any(map(_is_struck, inlines)) else lines

    def _inline(self, inline: anydoc.Inline, with_pictures: bool) -> str:
        match inline.kind:
            case "text" if _is_struck(inline) and self._struck_is_raised:
                return raised(inline.text or "")
            case "text" if _is_struck(inline):
                self._file.note_struck_text()
                return " " if re.search(r"^\s|\s$", inline.text or "") else ""
            case "line_break":
                return "\n"
            case "math":
                formula = plain_formula(inline.text or "")
                return f" {formula}" if formula[:1].isdigit() else formula
            case "checkbox":
                return TICKED if inline.checked else UNTICKED
            case "image" if with_pictures and (description := picture_text(inline.alt or "")):
                return f" {description} "
            case "note_ref" if inline.note_id in self._notes:
                self._notes_due.append(self._notes.pop(inline.note_id))
        return inline.text or ""


def _flat(inlines: Iterable[anydoc.Inline]) -> Iterator[anydoc.Inline]:
    for inline in inlines:
        yield from _flat(inline.content or ()) if inline.kind == "link" else [inline]


def _is_struck(inline: anydoc.Inline) -> bool:
    return bool(inline.style and inline.style.strike and (inline.text or "").strip())


def _is_bold(block: anydoc.Block) -> bool:
    styles = [inline.style for inline in _flat(block.content or ()) if (inline.text or "").strip()]
    return bool(styles) and all(style and style.bold for style in styles)


def _label(block: anydoc.Block, text: str, unstyled: bool) -> Label | None:
    if block.level:
        return Label(block.level, text, False)
    if not unstyled:
        return None
    is_heading = looks_like_title(text) and _is_bold(block)
    return section_label(text) or (Label(CHAPTER_LEVEL + 3, text, False) if is_heading else None)


def _frames_text(table: anydoc.Table) -> bool:
    """A text box or a page's layout, and no table of values."""
    rows = [[slot.cell.blocks for slot in row if slot.cell] for row in table.grid]
    longest = max((len(blocks) for row in rows for blocks in row), default=0)
    return all(len(row) < 2 for row in rows) or longest > (1 if len(rows) == 1 else _MAX_CELL_PARAGRAPHS)
