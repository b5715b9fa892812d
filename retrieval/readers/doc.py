"""Documents of Word 97 to 2003 ([MS-DOC])."""

import re
import struct
from collections.abc import Iterator
from itertools import pairwise

from retrieval.errors import InputError
from retrieval.readers.file import File
from retrieval.readers.office import Content, open_compound, summary_properties
from retrieval.records.documents import ParsedDocument

_PAGE = 512
_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xC1, 0x100, 0x200
_COMMENTS_LENGTH, _PAGES_OF_SETTINGS = 0x5C, 0xFA
_DELETED, _STRUCK, _HIDDEN, _IS_FIELD_MARK, _POSITION = 0x800, 0x837, 0x83C, 0x855, 0x2A48
# A setting's first three bits say how long its value is; the seventh kind of value says so itself.
_VALUE_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
# In narrow or wide characters, all but the ends of paragraphs and cells.
_TEXT_BYTE = re.compile(rb"[^\r\x07]|[\r\x07](?=[\x01-\x06])")


def read(file: File) -> Iterator[ParsedDocument]:
    compound = open_compound(file)
    stream = bytearray(compound.openstream("WordDocument").read())
    version, flags = struct.unpack_from("<2xH6xH", stream)
    if version < _WORD_97:
        raise InputError(f"{file.name} is from Word 95 or earlier. Save it as DOCX and add that.")
    if not flags & _ENCRYPTED:
        if any(stream[_COMMENTS_LENGTH : _COMMENTS_LENGTH + 4]):
            file.note_comments()
        start, size = struct.unpack_from("<2I", stream, _PAGES_OF_SETTINGS)
        index = compound.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()[start : start + size]
        for (page,) in struct.iter_unpack("<I", index[(size + 4) // 2 :]):
            _write_out(stream, page * _PAGE, file)
        compound.write_stream("WordDocument", bytes(stream))
    content = Content(file, compound.fp.getvalue(), "doc", struck_is_raised=True)
    yield content.outline().document(file, summary_properties(compound))


def _write_out(stream: bytearray, page: int, file: File) -> None:
    """Blank what Word does not show. anydoc tells of no superscripts, so they get the mark of struck-out text."""
    count, stated = stream[page + _PAGE - 1], bytes(stream[page : page + _PAGE])
    edges = struct.unpack_from(f"<{count + 1}I", stated)
    for (start, end), place in zip(pairwise(edges), stated[4 * count + 4 :], strict=False):
        are_on, at = dict[int, int](), 2 * place + 1
        while place and at + 2 <= 2 * place + stated[2 * place]:
            setting, value = struct.unpack_from("<HB", stated, at)
            are_on |= {setting: at} if value & 0x7F == 1 else {}
            at += 2 + (_VALUE_SIZES[setting >> 13] or 1 + value)
        if _IS_FIELD_MARK in are_on:
            continue
        if _STRUCK in are_on:
            file.note_struck_text()
        if are_on.keys() & {_DELETED, _STRUCK, _HIDDEN}:
            stream[start:end] = _TEXT_BYTE.sub(b"\0", stream[start:end])
        elif _POSITION in are_on:
            struct.pack_into("<H", stream, page + are_on[_POSITION], _STRUCK)
