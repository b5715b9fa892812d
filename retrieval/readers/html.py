"""A saved web page, without the site around it."""

import re
from collections.abc import Iterator

from retrieval.readers.file import File
from retrieval.readers.html_tree import Node, parse_markup, write_out
from retrieval.readers.markup import add_items, items, text_of
from retrieval.readers.outline import Outline
from retrieval.records.documents import ParsedDocument

_ROLES = frozenset("navigation banner contentinfo search menu menubar toolbar doc-toc".split())
# Whole class names and ids, or their last part, as in "site-navbar".
_FURNITURE = re.compile(
    r"(?:^|[-_])(?:navbar|navbox|breadcrumbs?|pagination|noprint|editsection|headerlink|catlinks|printfooter|backlink"
    r"|skip-link|jump-link|cookies?[-_](?:banner|notice|consent|bar)|consent[-_](?:banner|bar)|site[-_](?:foot|head)er)$",
    re.IGNORECASE,
)
# These also name what a page is about, as in "market-share", so they count only on an element made of links.
_MAYBE_FURNITURE = re.compile(
    r"(?:^|[-_])(?:nav|navigation|menu|sidebar|toc|pager|dropdown|share|social|ads?|advert|advertisement|newsletter"
    r"|cookies?|consent|footer|masthead|sr-only|visually-hidden)$",
    re.IGNORECASE,
)
_META_NAMES = {
    "author": ("citation_author", "author", "dc.creator"),
    "date": ("article:published_time", "citation_publication_date", "date", "dc.date"),
    "tags": ("keywords",),
}


def read(file: File) -> Iterator[ParsedDocument]:
    root = parse_markup(file.text())
    fields = _fields(root)
    write_out(root, file)
    content = _main_content(root)
    _drop_furniture(content)
    found = list(items(content))
    outline = Outline()
    add_items(found, outline)
    yield outline.document(file, fields, title=next((item.text for item in found if item.level == 1), ""))


def _fields(root: Node) -> dict[str, object]:
    stated: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        stated.setdefault((meta.get("name") or meta.get("property") or "").lower(), []).append(meta.get("content", ""))
    fields: dict[str, object] = {"title": root.findtext("head/title")}
    for field, names in _META_NAMES.items():
        if values := next((stated[name] for name in names if name in stated), None):
            fields[field] = values if field == "author" and len(values) > 1 else values[0]
    return fields


def _main_content(root: Node) -> Node:
    mains = root.xpath("//main|//*[@role='main']")
    return mains[0] if len(mains) == 1 and text_of(mains[0]) else root


def _drop_furniture(content: Node) -> None:
    total = _letters(content)
    is_site = bool(content.xpath("//nav|//main|//article"))
    for element in list(content.iterdescendants()):
        if element.tag == "nav" or (_is_furniture(element, is_site) and not _holds_article(element, total)):
            element.drop_tree()


def _holds_article(element: Node, total: int) -> bool:
    """A wrapper such as <div class="left-sidebar"> may be named for what stands beside the text inside it."""
    is_most_text = _letters(element) >= total / 2 and _link_share(element) < 0.9
    return is_most_text or element.tag == "body" or bool(element.xpath(".//main|.//h1"))


def _is_furniture(element: Node, is_site: bool) -> bool:
    """When unsure, text is kept: the header and footer of a page that is no site may be those of an invoice."""
    if element.tag in ("header", "footer", "aside"):
        within_text = element.xpath("ancestor::article|ancestor::main|ancestor::section|ancestor::blockquote")
        return _link_share(element) > 0.5 or (is_site and not within_text and element.tag != "aside")
    if not len(element) and not element.attrib:
        return False
    if element.get("role") in _ROLES:
        return True
    # The ids of headings and sections are made from their words, such as "dinner-menu".
    is_titled = element.tag in ("section", "h1", "h2", "h3", "h4", "h5", "h6") or element.getparent().tag[1:].isdigit()
    names = [*element.get("class", "").split(), *([] if is_titled else [element.get("id", "")])]
    names = [name for name in names if name and not name.startswith(("has-", "with-", "no-"))]
    if any(map(_FURNITURE.search, names)):
        return True
    is_named = any(map(_MAYBE_FURNITURE.search, names))
    is_link_list = element.tag in ("ul", "div", "p", "td") and len(element) and len(element.xpath("a|li/a")) >= 3
    if is_link_list and not is_named and _is_part_of_text(element):
        return False
    if not (is_named or is_link_list) or element.xpath("ancestor::table[tr/th or */tr/th]"):
        return False
    return _link_share(element) > (0.5 if is_named else 0.9)


def _is_part_of_text(links: Node) -> bool:
    """A list whose items are links is led up to, or stands among paragraphs; a site's menu does neither."""
    above = links.getprevious()
    before = (links.getparent().text if above is None else above.text_content() + (above.tail or "")) or ""
    follows_text = above is not None and above.tag in ("p", "h2", "h3", "h4")
    is_inside = links.xpath("ancestor::article or ancestor::main or ancestor::li")
    return bool(follows_text or is_inside or before.rstrip().endswith((":", "：")))


def _letters(element: Node) -> int:
    return sum(map(str.isalnum, element.text_content()))


def _link_share(element: Node) -> float:
    return sum(_letters(link) for link in element.iter("a") if link.get("href")) / max(_letters(element), 1)
