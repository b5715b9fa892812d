"""Small files of each format, made from a few words of its own markup."""

import io
import struct
import zipfile

import docx
import openpyxl
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

_ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"fo": "xsl-fo-compatible", "draw": "drawing"}.items()
    | {(name, name) for name in ("office", "text", "style", "table", "form")}
)
_ODF_STYLES = {
    "struck": 'style:text-line-through-style="solid"',
    "up": 'style:text-position="super 58%"',
    "down": 'style:text-position="-33% 58%"',
    "symbol": 'style:font-name="Symbol"',
    "hidden": 'text:display="none"',
}


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def edited(package, old, new):
    archive = zipfile.ZipFile(io.BytesIO(package))
    return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def word_run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(*pieces):
    """One paragraph, of plain words and of WordprocessingML."""
    document = docx.Document()
    markup = "".join(piece if piece.startswith("<") else word_run(piece) for piece in pieces)
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{markup}</w:p>"))
    return saved(document)


def slide(*runs):
    """One paragraph, of words, or of words with their attributes and font."""
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, attributes, font in ((run, {}, None) if isinstance(run, str) else run for run in runs):
        added = paragraph.add_run()
        added.text, added.font.name = text, font
        added._r.get_or_add_rPr().attrib.update(attributes)
    return saved(deck)


def opendocument(body, kind="text"):
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {setting}/></style:style>'
        for name, setting in _ODF_STYLES.items()
    )
    styles += '<style:style style:name="off" style:family="table">'
    styles += '<style:table-properties table:display="false"/></style:style>'
    content = (
        f"<office:document-content {_ODF}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def rtf(body):
    return rf"{{\rtf1\ansi\ansicpg1252{{\fonttbl{{\f0 Arial;}}{{\f1\ftech\fcharset2 Symbol;}}}}\f0 {body}\par}}"


def workbook(*rows, merged=(), edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    edit(book.active)
    return saved(book)


def compound_file(tree):
    """An OLE file of small streams, as Outlook saves a message. A dict in `tree` is a storage."""
    entries, small, chains = [], b"", []

    def add(name, content, kind):
        nonlocal small
        entries.append(entry := {"name": name, "kind": kind, "next": -1, "child": -1, "start": -2, "size": 0})
        number = len(entries) - 1
        if isinstance(content, dict):
            for child_name, child in content.items():
                added = add(child_name, child, 1 if isinstance(child, dict) else 2)
                entries[added]["next"], entry["child"] = entry["child"], added
        else:
            count = -(-len(content) // 64)
            entry.update(start=len(chains), size=len(content))
            chains.extend([*range(len(chains) + 1, len(chains) + count), -2])
            small += content.ljust(64 * count, b"\0")
        return number

    def table(numbers):
        return struct.pack("<128i", *numbers, *[-1] * (128 - len(numbers)))

    add("Root Entry", tree, 5)
    directory_end, small_end = 2 + -(-len(entries) // 4), -(-len(small) // 512)
    entries[0].update(start=directory_end, size=len(small))
    directory = b"".join(
        struct.pack(
            "<64sHBBiii36xiQ",
            *(entry["name"].encode("utf-16-le"), 2 * len(entry["name"]) + 2, entry["kind"], 1),
            *(-1, entry["next"], entry["child"], entry["start"], entry["size"]),
        )
        for entry in entries
    )
    sectors = [-3, -2, *range(3, directory_end), -2, *range(directory_end + 1, directory_end + small_end), -2]
    header = struct.pack(
        "<8s16x5H6x9i", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 65534, 9, 6, 0, 1, 2, 0, 4096, 1, 1, -2, 0
    )
    parts = (header + table([0])[:436], table(sectors), table(chains), directory, small)
    return b"".join(part.ljust(-(-len(part) // 512) * 512, b"\0") for part in parts)
