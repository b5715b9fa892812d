"""A saved web page, without the site around it."""

import re
from collections.abc import Iterator

from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.markup import Element, add_items, decode_markup, drop_unseen, items, parse_markup, text_of
from retrieval.ingest.readers.outline import Outline
from retrieval.records.documents import ParsedDocument

_ROLES = frozenset(("navigation banner contentinfo search menu menubar toolbar dialog complementary doc-toc").split())
# Whole class names and ids, or their last part, as in "site-nav".
_FURNITURE = re.compile(
    r"(?:^|[-_])(?:nav|navbar|navbox|navigation|menu|sidebar|breadcrumbs?|toc|pagination|pager|noprint|editsection"
    r"|headerlink|catlinks|printfooter|backlink|dropdown|share|social|ads?|advert|advertisement|newsletter|sr-only"
    r"|visually-hidden|skip-link|jump-link|cookies?(?:[-_](?:banner|notice|consent|bar))?|consent)$"
    r"|^(?:(?:site|page)[-_])?footer$|^(?:site[-_]header|masthead)$",
    re.IGNORECASE,
)
_META_NAMES = {
    "author": ("citation_author", "author", "dc.creator"),
    "date": ("article:published_time", "citation_publication_date", "date", "dc.date"),
    "tags": ("keywords",),
}


def read(file: File) -> Iterator[ParsedDocument]:
    root = parse_markup(decode_markup(file.data, file.name))
    fields = _fields(root)
    drop_unseen(root)
    content = _main_content(root)
    _drop_furniture(content)
    found = list(items(content))
    outline = Outline()
    add_items(found, outline)
    yield outline.document(file, fields, title=next((item.text for item in found if item.level == 1), ""))


def _fields(root: Element) -> dict[str, object]:
    stated: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        stated.setdefault((meta.get("name") or meta.get("property") or "").lower(), []).append(meta.get("content", ""))
    fields: dict[str, object] = {"title": root.findtext("head/title")}
    for field, names in _META_NAMES.items():
        if values := next((stated[name] for name in names if name in stated), None):
            fields[field] = values if field == "author" and len(values) > 1 else values[0]
    return fields


def _main_content(root: Element) -> Element:
    mains = root.xpath("//main|//*[@role='main']")
    return mains[0] if len(mains) == 1 and text_of(mains[0]) else root


def _drop_furniture(content: Element) -> None:
    total = len(text_of(content))
    for element in list(content.iterdescendants()):
        is_furniture = _is_furniture(element) and not _holds_article(element, total)
        if is_furniture or element.tag == "nav" or _is_note_mark(element):
            element.drop_tree()


def _holds_article(element: Element, total: int) -> bool:
    """A wrapper such as <div class="left-sidebar"> may be named for what stands beside the text inside it."""
    is_most_text = len(text_of(element)) >= total / 2 and not _is_mostly_links(element)
    return is_most_text or element.tag == "body" or bool(element.xpath(".//main"))


def _is_furniture(element: Element) -> bool:
    if element.tag in ("header", "footer", "aside"):
        within_text = element.xpath("ancestor::article|ancestor::main|ancestor::section|ancestor::blockquote")
        return _is_mostly_links(element) or not (within_text or element.xpath(".//h1"))
    if element.get("role") in _ROLES:
        return True
    # The ids of headings and sections are made from their words, such as "dinner-menu".
    is_titled = element.tag in ("section", "h1", "h2", "h3", "h4", "h5", "h6") or element.getparent().tag[1:].isdigit()
    names = [*element.get("class", "").split(), *([] if is_titled else [element.get("id", "")])]
    if any(_FURNITURE.search(name) and not name.startswith(("has-", "with-", "no-")) for name in names):
        return not element.xpath(".//h1")
    return element.tag in ("ul", "div", "p", "td") and len(element.xpath("a|li/a")) >= 3 and _is_mostly_links(element)


def _is_mostly_links(element: Element) -> bool:
    def letters(part: Element) -> int:
        return sum(map(str.isalnum, part.text_content()))

    return not element.xpath(".//h1") and sum(map(letters, element.iter("a"))) > 0.9 * letters(element)


def _is_note_mark(element: Element) -> bool:
    return element.tag == "sup" and bool(element.xpath(".//a[starts-with(@href, '#')]"))
