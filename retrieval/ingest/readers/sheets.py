"""What CSV files and workbooks share: a sheet is a table of facts, or a list of documents."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line
from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.jsonl import record_document
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.tables import Row, could_be_header, row_text, split_title_rows, table_texts
from retrieval.records.documents import AddOutcome, Block, ParsedDocument

_DOCUMENT_COLUMNS = frozenset(
    "_id id title text author authors date created type domain tags confidence authority".split()
)
_MAX_TITLE_CHARACTERS = 200


class Sheet:
    def __init__(self, rows: list[Row]) -> None:
        above, table = split_title_rows(rows)
        self._titles = [row_text((), cells).lstrip("# ") for _, cells in above if sum(map(bool, cells)) == 1]
        self._notes = [row_text((), cells) for _, cells in above if sum(map(bool, cells)) > 1]
        has_header = len(table) > 1 and could_be_header(table[0][1])
        # Lower case, so that the case of a header changes nothing, and no label is taken for a name.
        self._header = [clean_line(cell).lower() for cell in table[0][1]] if has_header else []
        self._rows = [row for row in table[has_header:] if [cell.lower() for cell in row[1]] != self._header]

    @property
    def lists_documents(self) -> bool:
        return "text" in self._header and ("title" in self._header or "_id" in self._header)

    @property
    def title(self) -> str:
        title = " — ".join(self._titles)
        return title if len(title) <= _MAX_TITLE_CHARACTERS else ""

    def add_to(self, outline: Outline, *, with_title: bool) -> None:
        titles = self._titles if with_title or not self.title else []
        for text in (*titles, *self._notes, *table_texts(self._header, [cells for _, cells in self._rows])):
            outline.paragraph(text)

    def documents(self, file: File) -> Iterator[ParsedDocument | AddOutcome]:
        for line, cells in self._rows:
            try:
                yield self._document(cells, file, line)
            except InputError as error:
                place = f"{file.name}, line {line}"
                yield AddOutcome(name=place, status="failed", reason=f"{place} {error}. Fill it in or remove it.")

    def _document(self, cells: Sequence[str], file: File, line: int) -> ParsedDocument:
        pairs = list(zip_longest(self._header, cells, fillvalue=""))
        document = record_document(dict(pairs), file, line)
        rest = row_text(self._header, ["" if label in _DOCUMENT_COLUMNS else cell for label, cell in pairs])
        return document.model_copy(update={"blocks": (*document.blocks, Block(text=rest))}) if rest else document
