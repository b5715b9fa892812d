"""EPUB 2 and 3: the chapters of the spine, in order."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line, decode_text
from retrieval.readers.file import File
from retrieval.readers.html_tree import Node, parse_markup, write_out
from retrieval.readers.labels import section_label
from retrieval.readers.markup import PageItem, add_items, items, text_of
from retrieval.readers.outline import Outline
from retrieval.records.documents import ParsedDocument


class _ContentsEntry(NamedTuple):
    """A line of the book's table of contents."""

    path: str
    anchor: str
    level: int
    title: str


def read(file: File) -> Iterator[ParsedDocument]:
    archive = file.archive()
    package_path = _xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = _xml(archive, package_path)
    manifest = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
    spine = [manifest[ref.get("idref")] for ref in package.iterfind(".//{*}itemref") if ref.get("idref") in manifest]
    paths = [_resolve(package_path, item.get("href")) for item in spine if _is_chapter(item)]
    _refuse_drm(archive, paths, file.name)
    entries = list(_contents(archive, package_path, list(manifest.values())))
    present = set(archive.namelist())
    title = clean_line(package.findtext(".//{*}title", ""))
    outline = Outline()
    for path in filter(present.__contains__, dict.fromkeys(paths)):
        found = [_unless_title(item, title) for item in _chapter_items(archive, path, file)]
        add_items(_with_headings(found, [entry for entry in entries if entry.path == path]), outline)
    warnings = [f"{path} is missing from the file. Download the book again." for path in paths if path not in present]
    yield outline.document(file, _fields(package), title=title, warnings=warnings)


def _xml(archive: zipfile.ZipFile, path: str) -> Node:
    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False, recover=True))


def _resolve(base: str, href: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href))) if href else base


def _is_chapter(item: Node) -> bool:
    return "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()


def _refuse_drm(archive: zipfile.ZipFile, paths: list[str], name: str) -> None:
    """Many books encrypt only their fonts, and can be read."""
    if "META-INF/encryption.xml" in archive.namelist():
        references = _xml(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if any(unquote(reference.get("URI", "")) in paths for reference in references):
            raise InputError(f"{name} is locked by DRM. Add a copy without DRM.")


def _fields(package: Node) -> dict[str, object]:
    def values(name: str) -> list[str]:
        return [element.text for element in package.iterfind(f".//{{*}}metadata//{{*}}{name}") if element.text]

    return {"authors": values("creator"), "date": values("date")[:1], "tags": values("subject")}


def _contents(archive: zipfile.ZipFile, package_path: str, manifest: list[Node]) -> Iterator[_ContentsEntry]:
    def entry(base: str, href: str, level: int, title: str) -> _ContentsEntry:
        target, _, anchor = href.partition("#")
        return _ContentsEntry(_resolve(base, target), anchor, level, clean_line(title))

    listed = {_resolve(package_path, item.get("href", "")): item for item in manifest}
    present = [path for path in archive.namelist() if path in listed]
    if path := next((path for path in present if "nav" in listed[path].get("properties", "").split()), None):
        for link in parse_markup(decode_text(archive.read(path), path)).xpath("(//nav)[1]//a[@href]"):
            yield entry(path, link.get("href"), max(len(link.xpath("ancestor::li")), 1), text_of(link))
    elif path := next((path for path in present if path.endswith(".ncx")), None):
        for point in _xml(archive, path).iterfind(".//{*}navPoint"):
            level = 1 + len(list(point.iterancestors("{*}navPoint")))
            href = "".join(content.get("src", "") for content in point.iterfind("{*}content"))
            yield entry(path, href, level, point.findtext("{*}navLabel/{*}text", ""))


def _chapter_items(archive: zipfile.ZipFile, path: str, file: File) -> list[PageItem]:
    root = parse_markup(decode_text(archive.read(path), path))
    write_out(root, file)
    for element in list(root.iterdescendants()):
        if element.tag == "nav" or {"pagebreak", "noteref", "toc"} & set(element.get("epub-type", "").split()):
            element.drop_tree()
    return [item for item in items(root) if item.text or item.table]


def _unless_title(item: PageItem, title: str) -> PageItem:
    """The book's own title would otherwise stand above every chapter."""
    return item._replace(level=None) if item.level == 1 and item.text.casefold() == title.casefold() else item


def _with_headings(found: list[PageItem], entries: list[_ContentsEntry]) -> list[PageItem]:
    """A chapter's own headings; or, where it only styles paragraphs as such, those of the table of contents."""
    if any(item.level for item in found):
        return _with_titles_joined(found)
    result = []
    for index, item in enumerate(found):
        here = [entry for entry in entries if (entry.anchor in item.anchors if entry.anchor else index == 0)]
        result += [PageItem(entry.title, entry.level) for entry in here]
        if not any(entry.title.casefold() == item.text.casefold() for entry in here):
            result.append(item)
    return result


def _with_titles_joined(found: list[PageItem]) -> list[PageItem]:
    """Books often set "Chapter 3" and its title as two headings."""
    joined: list[PageItem] = []
    for item in found:
        label = section_label(joined[-1].text) if joined and joined[-1].level else None
        if label and label.is_bare and item.level and not section_label(item.text):
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {item.text}")
        else:
            joined.append(item)
    return joined
