"""Collecting a document's blocks under their headings."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line, clean_text
from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.metadata import read_metadata
from retrieval.records.documents import Block, ParsedDocument

# Anything longer is a paragraph in a heading's style.
_MAX_HEADING_CHARACTERS = 300


class _Heading(NamedTuple):
    level: int
    text: str
    page: int | None
    blocks_before: int


class Outline:
    """Readers call `heading` and `paragraph` in reading order, then `document`."""

    def __init__(self) -> None:
        self._open: list[_Heading] = []
        self._blocks: list[Block] = []

    def heading(self, level: int, text: str, page: int | None = None) -> None:
        text = clean_line(text)
        if len(text) > _MAX_HEADING_CHARACTERS:
            self.paragraph(text, page)
        elif text:
            self.close(level)
            self._open.append(_Heading(level, text, page, len(self._blocks)))

    def paragraph(self, text: str, page: int | None = None) -> None:
        if text := clean_text(text).strip():
            self._blocks.append(Block(text=text, headings=tuple(heading.text for heading in self._open), page=page))

    def close(self, level: int = 0) -> None:
        """End the sections at this level and below. A heading with nothing under it is kept as text."""
        while self._open and self._open[-1].level >= level:
            heading = self._open.pop()
            if heading.blocks_before == len(self._blocks):
                self.paragraph(heading.text, heading.page)

    def document(
        self, file: File, fields: Mapping[str, object], *, title: str = "", warnings: Iterable[str] = ()
    ) -> ParsedDocument:
        """The finished document. Its title is that of `fields`, else `title`, else the file's name."""
        self.close()
        if not self._blocks:
            raise InputError(f"{file.name} has no text. Check that it is the file you meant, and is complete.")
        metadata, problems = read_metadata(fields, title=clean_line(title) or file.stem, type=file.format)
        return ParsedDocument(metadata=metadata, blocks=tuple(self._blocks), warnings=(*warnings, *problems))
