"""A document's fields, in whatever format it came: its "Label: value" lines and its tables of names and values.

Fields are told by their shape and their company, never by what a label says.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from retrieval.records.documents import Block, DocumentField, ParsedDocument
from retrieval.records.tables import Box, DataTable, TableRow, row_text
from retrieval.text.forms import LIST_MARKER
from retrieval.text.values import typed
from retrieval.text.words import STOP_WORDS, has_digit

COLONS = (":", "：")

_LONGEST_LABEL = 80
_MAX_LABEL_WORDS = 10
# A longer value is a sentence, even without a full stop.
_LONGEST_ENTRY = 150
# A longer table of two columns is data.
_MAX_PROPERTIES = 60
_OPENING_BLOCKS, _FRONT_BLOCKS = 30, 200
# A longer line is a paragraph that opens with a word.
_LONGEST_VALUE = 600
_BLANK = re.compile(r"(?<=:) ?\[?_{3,}+\]?$", re.MULTILINE)
_TICK_BOX = re.compile("([☐☑☒])")
_PAIR = re.compile(rf"(.{{1,{_LONGEST_LABEL}}}?) ?(?::(?: |$)|： ?)(.*)")
_PUNCTUATED = re.compile(r"[;!\"“”=<>{}|@。，]|://|[a-z]{4}\. [A-Z]\w* ")
_FORMULA = re.compile("[=\\u2190-\\u2211\\u2213-\\u2263\\u2266-\\u22ff]")
_NUMBERED = re.compile(r"\S+ (?:[A-Z]?\d[\d.–-]*[a-z]?|[IVX]+|[A-Z])")


class _Line(NamedTuple):
    block: int
    text: str
    field: DocumentField | None


def with_fields(document: ParsedDocument) -> ParsedDocument:
    """With the fields of its blocks and tables after those that it has. Doing it again changes nothing.

    Each stands in the text as a line, `field.text`, after at most a list's bullet or number.
    """
    document = _without_blanks(_with_forms_as_pairs(document))
    found = sorted([*_fields_of_lines(document.blocks), *_fields_of_rows(document)], key=lambda each: each[0])
    if len(found) < len(document.blocks) / 10:
        # A list of terms deep in a book is not about the book.
        found = [(at, field) for at, field in found if at < _FRONT_BLOCKS or field.box]
    fields: dict[tuple[str, str, int | None], DocumentField] = {}
    for field in (*document.metadata.fields, *(field for _, field in found)):
        fields.setdefault((field.label, field.value, field.page), field)
    metadata = document.metadata.model_copy(update={"fields": tuple(fields.values())})
    return document.model_copy(update={"metadata": metadata})


def is_label(text: str) -> bool:
    """A short name or question, without its colon."""
    return (
        len(text) <= _LONGEST_LABEL
        and text.count(" ") < _MAX_LABEL_WORDS
        and sum(map(str.isalpha, text)) > 1
        and text.count("(") == text.count(")")
        and not (_PUNCTUATED.search(text) or _FORMULA.search(text))
    )


def bare_label(text: str) -> str:
    return LIST_MARKER.sub("", text).rstrip(" :：")


def field_of_line(line: str) -> DocumentField | None:
    """The field that a line has the shape of. Whether it is one also depends on the lines around it."""
    match = _PAIR.fullmatch(line)
    if not match or line.startswith(("[", ">")) or not is_label(label := bare_label(match[1])) or _is_clause(label):
        return None
    return DocumentField(label=label, value=match[2])


def form_table(pairs: Iterable[tuple[str, str, Box | None, Box | None]], page: int | None) -> DataTable:
    """Labels and values, with their boxes, as a table. A label's colon marks its row as a field."""
    rows = (
        TableRow(cells=(label, _chosen(value)), boxes=tuple(boxes) if any(boxes) else ())
        for label, value, *boxes in pairs
    )
    return DataTable(columns=((), ()), rows=tuple(rows), label_columns=1, page=page)


def is_form(table: DataTable) -> bool:
    return table.columns == ((), ()) and any(row.cells[0].endswith(COLONS) for row in table.rows)


def _chosen(value: str) -> str:
    """Of "☐ Yes ☒ No", only "No" is what the document says. The boxes stand all before their words, or all after."""
    parts = _TICK_BOX.split(value)
    if len(parts) < 5 or (parts[0] and parts[-1]):
        return value
    options = zip(parts[1::2], parts[0::2] if parts[0] else parts[2::2], strict=False)
    return ", ".join(words.strip(" ,;/") for box, words in options if box != "☐") or value


def _is_clause(label: str) -> bool:
    """ "There was one problem" and "Bring the following" lead in to prose. "Date of birth" is a name."""
    words = label.split()
    small = sum(word in STOP_WORDS for word in words)
    opens_sentence = words[0].lower() in STOP_WORDS and any(word.islower() for word in words[1:])
    return not label.endswith("?") and (opens_sentence or (len(words) > 5 and small > 2))


def _fields_of_lines(blocks: Sequence[Block]) -> Iterator[tuple[int, DocumentField]]:
    lines = [
        _Line(at, text, None if block.row else field_of_line(text))
        for at, block in enumerate(blocks)
        for text in block.text.split("\n")
    ]
    runs = [list(run) for has_shape, run in groupby(lines, key=lambda line: line.field is not None) if has_shape]
    lists = [_is_list(run) for run in runs]
    has_list = any(lists)
    is_form_like = sum(len(run) for run, is_list in zip(runs, lists, strict=True) if is_list) > len(lines) / 10
    for run, is_list in zip(runs, lists, strict=True):
        # Deep in prose, a line or two of this shape are a credit, a caption or a remark.
        if len(run) < 3 and run[0].block > _OPENING_BLOCKS and not is_form_like:
            continue
        # A last label with nothing after it may lead in to the text that follows.
        is_closed = _ends_section(run[-1], blocks)
        for line in run:
            assert line.field is not None
            is_known = line.field.value or line is not run[-1] or is_closed
            is_known = is_known and len(line.field.value) <= _LONGEST_VALUE and "___" not in line.field.value
            if is_known and (is_list or (len(run) < 3 and _is_field_alone(line.field, has_list))):
                yield line.block, line.field.model_copy(update={"page": blocks[line.block].page})


def _ends_section(line: _Line, blocks: Sequence[Block]) -> bool:
    block, following = blocks[line.block], blocks[line.block + 1 : line.block + 2]
    return block.text.endswith(line.text) and all(other.headings != block.headings for other in following)


def _is_list(run: list[_Line]) -> bool:
    """Not a dialogue or a log, whose labels repeat, nor a list of figures, nor paragraphs that open with a word."""
    fields = [line.field for line in run if line.field]
    filled = [field for field in fields if field.value]
    kinds = {field.label.split()[0] if _NUMBERED.fullmatch(field.label) else field.label for field in fields}
    entries = sum(is_entry(field.value) for field in filled)
    return len(kinds) > max(1, len(fields) / 4) and entries >= max(1, len(filled) / 3)


def is_entry(value: str) -> bool:
    """What is entered in a form, as against a sentence."""
    return len(value) <= _LONGEST_ENTRY and not _FORMULA.search(value) and not value.endswith((*'.!?,;:。”"', "…"))


def _is_field_alone(field: DocumentField, has_list: bool) -> bool:
    """ "Tea: A Short History" is a title, and "Figure 3: Sales" a caption."""
    label, value = field.label, field.value
    if not value or not is_entry(value) or label[0].islower() or label.count(" ") > 3 or _NUMBERED.fullmatch(label):
        return False
    first = value.split()[0]
    is_phrase = first.lower() in STOP_WORDS and first != value
    return not is_phrase and (has_list or has_digit(value) or (value.count(" ") < 3 and not first.islower()))


def _fields_of_rows(document: ParsedDocument) -> Iterator[tuple[int, DocumentField]]:
    forms = [is_form(table) for table in document.tables]
    lists = [not form and _lists_properties(table) for form, table in zip(forms, document.tables, strict=True)]
    for at, block in enumerate(document.blocks):
        if block.row and (forms[block.row[0]] or lists[block.row[0]]):
            row = document.tables[block.row[0]].rows[block.row[1]]
            label, value = row.cells
            is_stated = label.endswith(COLONS) or (value and block.text == f"{label}: {value}")
            if is_stated and is_label(bare_label(label)):
                box = (row.boxes[1] or row.boxes[0]) if row.boxes else None
                yield at, DocumentField(label=bare_label(label), value=value, page=block.page, box=box)


def _lists_properties(table: DataTable) -> bool:
    """Two columns without headers, unless they are a statement's figures."""
    if table.columns != ((), ()) or table.unit or not 1 < len(table.rows) <= _MAX_PROPERTIES:
        return False
    labels = [row.cells[0] for row in table.rows]
    return 2 * sum(is_label(label) and not label[0].isdigit() for label in set(labels)) > len(labels)


def _without_blanks(document: ParsedDocument) -> ParsedDocument:
    """A line to write on, with nothing written on it, is no value."""
    blocks = (
        block if block.row or "___" not in block.text else block.model_copy(update={"text": _BLANK.sub("", block.text)})
        for block in document.blocks
    )
    return document.model_copy(update={"blocks": tuple(blocks)})


def _with_forms_as_pairs(document: ParsedDocument) -> ParsedDocument:
    """A form that was read as a table, with its first row for a header, gets a row for each field."""
    forms = {at: form for at, table in enumerate(document.tables) if (form := _as_form(table))}
    if not forms:
        return document
    blocks: list[Block] = []
    for block in document.blocks:
        if not block.row or block.row[0] not in forms:
            blocks.append(block)
        elif block.row[1] == 0:
            blocks += (
                block.model_copy(update={"text": row_text(("", ""), row)[0], "row": (block.row[0], number)})
                for number, row in enumerate(forms[block.row[0]].rows)
            )
    tables = tuple(forms.get(at, table) for at, table in enumerate(document.tables))
    return document.model_copy(update={"blocks": tuple(blocks), "tables": tables})


def _as_form(table: DataTable) -> DataTable | None:
    """Of a table whose every other column holds labels with colons, or whose two columns are names and values."""
    is_pairs = table.columns == ((), ())
    if len(table.columns) % 2 or any(len(headers) > 1 for headers in table.columns):
        return None
    if is_pairs and not (_lists_properties(table) and any(row.group for row in table.rows)):
        return None
    labels = [label for row in table.rows for label in row.cells[::2] if label]
    has_colons = bool(labels) and all(label.endswith(COLONS) and label.count(":") < 2 for label in labels)
    if not (has_colons or (is_pairs and not any(row.is_total for row in table.rows)) or _has_mixed_values(table)):
        return None
    rows = list(table.rows)
    if any(table.columns):
        rows.insert(0, TableRow(cells=tuple(table.column_names), boxes=table.header_boxes))
    # "Field | Value" heads the others, and is none itself.
    is_title = all(map(str.isalpha, rows[0].cells)) and len(set(rows[0].cells)) <= 2
    titles = int(not has_colons and any(table.columns) and is_title)
    pairs = [(" | ".join(rows[0].cells), "", None, None)] * titles + list(_pairs_of(rows[titles:]))
    return form_table(pairs, table.page).model_copy(update={"caption": table.caption, "unit": table.unit})


def _has_mixed_values(table: DataTable) -> bool:
    """The values under a true header are of one kind. Those of a thing's properties are names and numbers."""
    if len(table.columns) > 2 and len(table.rows) <= _MAX_PROPERTIES:
        labels = [label for row in table.rows for label in row.cells[::2] if label]
        values = zip(*(row.cells[1::2] for row in table.rows), strict=True)
        kinds = [len({typed(value).kind for value in column} & {"name", "amount", "date", "code"}) for column in values]
        are_labels = len(set(labels)) == len(labels) and all(typed(label).kind == "name" for label in labels)
        return are_labels and sum(kinds) >= 2 * len(kinds) > 0
    if len(table.columns) != 2 or not all(table.columns) or len(table.rows) < 3:
        return False
    numbers = [has_digit(row.cells[1].split()[0]) for row in table.rows if any(map(str.isalnum, row.cells[1]))]
    is_mixed = len(numbers) / 5 <= sum(numbers) <= len(numbers) * 2 / 3 and any(numbers)
    return is_mixed and _lists_properties(table.model_copy(update={"columns": ((), ())}))


def _pairs_of(rows: list[TableRow]) -> Iterator[tuple[str, str, Box | None, Box | None]]:
    group: tuple[str, ...] = ()
    for row in rows:
        shared = sum(1 for _ in takewhile(lambda names: names[0] == names[1], zip(group, row.group, strict=False)))
        yield from ((name, "", None, None) for name in row.group[shared:])
        group, boxes = row.group, row.boxes or (None,) * len(row.cells)
        for at in range(0, len(row.cells), 2):
            label, value = row.cells[at : at + 2]
            if label or value:
                yield label and label.rstrip(" :：") + ":", value, boxes[at], boxes[at + 1]
