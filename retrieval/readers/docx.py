"""Word documents, as they read with tracked changes accepted. Page headers, footers and comments are left out."""

from collections.abc import Iterator
from itertools import dropwhile, islice, takewhile

from lxml import etree

from retrieval.readers.decoding import clean_line
from retrieval.readers.file import File
from retrieval.readers.labels import section_label
from retrieval.readers.office import Content, Element, Package
from retrieval.readers.typography import TICKED, UNTICKED, in_font, lowered, raised
from retrieval.records.documents import ParsedDocument

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_COVER_PARAGRAPHS = 12
_TWIPS_A_SPACE = 60

_Styles = dict[str | None, Element]


def read(file: File) -> Iterator[ParsedDocument]:
    package = Package(file)
    styles = {style.get(_W + "styleId"): style for style in package.part("word/styles.xml").iter(_W + "style")}
    title = ""
    for name in package.names(r"word/(?:document\d*|footnotes|endnotes)\.xml"):
        _write_out(package.part(name), styles)
        title = title or _printed_title(package.part(name), styles)
        _unstyle_titles(package.part(name), styles)
    if len(package.part("word/comments.xml")):
        file.note_comments()
    fields = package.properties()
    yield Content(file, package.save(), "docx").outline().document(file, fields, title=title)


def _value(element: Element | None, path: str, attribute: str = "val") -> str | None:
    """An attribute of a descendant, given by a path such as "pPr/pStyle"."""
    found = None if element is None else element.find("/".join(_W + step for step in path.split("/")))
    return None if found is None else str(found.get(_W + attribute, ""))


def _is_on(value: str | None) -> bool:
    return value in ("", "1", "true", "on")


def _style_name(paragraph: Element, styles: _Styles) -> str:
    return (_value(styles.get(_value(paragraph, "pPr/pStyle")), "name") or "").lower()


def _write_out(root: Element, styles: _Styles) -> None:
    """Put into plain runs what Word shows by other means, and remove what it does not show."""
    for paragraph in [style.getparent().getparent() for style in root.iter(_W + "pStyle")]:
        if paragraph.tag == _W + "p" and _style_name(paragraph, styles).startswith("toc "):
            for text in paragraph.iter(_W + "t"):
                text.text = ""
    for run in list(root.iter(_W + "r")):
        if len(run) > 1 or run.find(_W + "t") is None:
            _write_out_run(run, styles)
    for field in list(root.iter(_W + "ffData")):
        if shown := _form_value(field):
            field.getparent().getparent().addprevious(_run(shown))
    # A row's label is set in under that of its group.
    for margins in root.iterfind(f".//{_W}tc/{_W}p/{_W}pPr/{_W}ind"):
        indent = margins.get(_W + "left") or margins.get(_W + "start") or ""
        if indent.isdecimal() and (text := margins.getparent().getparent().find(f".//{_W}t")) is not None:
            _set_text(text, " " * min(int(indent) // _TWIPS_A_SPACE, 99) + (text.text or ""))
    for mark in root.iter(_W + "tblHeader"):
        for run in mark.getparent().getparent().iter(_W + "r") if _is_on(mark.get(_W + "val", "")) else ():
            if run.find(_W + "rPr") is None:
                run.insert(0, etree.Element(_W + "rPr"))
            etree.SubElement(run[0], _W + "b")


def _unstyle_titles(root: Element, styles: _Styles) -> None:
    """anydoc takes the Title style for a heading, which would hide that the document has no others."""
    for style in list(root.iterfind(f"{_W}body/{_W}p/{_W}pPr/{_W}pStyle")):
        if _style_name(style.getparent().getparent(), styles) in ("title", "subtitle"):
            style.getparent().remove(style)


def _write_out_run(run: Element, styles: _Styles) -> None:
    own = {each.tag: each for each in run.iterfind(f"{_W}rPr/*")}
    style = styles.get(own[_W + "rStyle"].get(_W + "val")) if _W + "rStyle" in own else None

    def setting(name: str, attribute: str = "val") -> str | None:
        return (
            str(own[_W + name].get(_W + attribute, "")) if _W + name in own else _value(style, f"rPr/{name}", attribute)
        )

    if _is_on(setting("vanish")):
        run.clear()
    font, position = setting("rFonts", "ascii") or "", setting("vertAlign")
    for child in run.iterchildren(_W + "t", _W + "sym", _W + "ptab"):
        if child.tag == _W + "sym":
            text = in_font(chr(int(child.get(_W + "char", "20"), 16)), child.get(_W + "font", ""))
        else:
            text = in_font(child.text or "", font) if child.tag == _W + "t" else " "
        text = raised(text) if position == "superscript" else lowered(text) if position == "subscript" else text
        _set_text(child, text)


def _form_value(field: Element) -> str:
    """Of a check box or a drop-down list of Word's older forms. Its text fields hold their text themselves."""
    if field.find(_W + "checkBox") is not None:
        ticked = _value(field, "checkBox/checked")
        return TICKED if _is_on(_value(field, "checkBox/default") if ticked is None else ticked) else UNTICKED
    entries = [entry.get(_W + "val", "") for entry in field.iter(_W + "listEntry")]
    chosen = int(_value(field, "ddList/result") or _value(field, "ddList/default") or 0)
    return "".join(entries[chosen : chosen + 1])


def _run(text: str) -> Element:
    run = etree.Element(_W + "r")
    _set_text(etree.SubElement(run, _W + "t"), text)
    return run


def _set_text(element: Element, text: str) -> None:
    element.tag, element.text = _W + "t", text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _printed_title(root: Element, styles: _Styles) -> str:
    """The paragraph in the Title style, or else the lines of the cover that are in the largest type."""

    def text(element: Element) -> str:
        return clean_line("".join(each.text or " " for each in element.iter(_W + "t", _W + "br", _W + "tab")))

    def half_points(paragraph: Element) -> int:
        sizes = (_value(run, "rPr/sz") or "" for run in paragraph.iter(_W + "r") if text(run))
        return max((int(size) for size in sizes if size.isdecimal()), default=0)

    cover = list(filter(text, islice(root.iterfind(f"{_W}body/{_W}p"), 200)))[:_COVER_PARAGRAPHS]
    if titles := [paragraph for paragraph in cover if _style_name(paragraph, styles) == "title"]:
        return text(titles[0])
    largest = max(map(half_points, cover), default=0)
    lines = takewhile(lambda p: half_points(p) == largest, dropwhile(lambda p: half_points(p) < largest, cover))
    title = " ".join(map(text, lines))
    return title if largest >= 32 and len(title) < 200 and not section_label(title) else ""
