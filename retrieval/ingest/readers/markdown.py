"""Markdown, with YAML or TOML front matter."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from retrieval.ingest.readers.decoding import line_joint
from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.labels import section_label
from retrieval.ingest.readers.markup import add_items, drop_unseen, items, parse_markup
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.tables import table_texts
from retrieval.records.documents import ParsedDocument

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(.*?)[ \t]*$", re.MULTILINE)
_KNOWN_FIELDS = frozenset("title author authors date created type domain tags confidence authority".split())
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FORMATTING_TAG = re.compile(r"</?(a|b|i|u|s|em|strong|span|sub|sup|code|kbd|mark|small|font)\b", re.IGNORECASE)
_LAYOUT_TAG = re.compile(r"\s*</?(?:table|t[rdh]|div|p|details|summary|center|figure|ul|ol|h[1-6]|br|hr)\b", re.I)
_HEADING_ID = re.compile(r"\s*\{#[\w-]+\}$")


def read(file: File) -> Iterator[ParsedDocument]:
    fields, body = split_front_matter(file.text())
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table"])
    nodes = SyntaxTreeNode(parser.parse(body)).children
    outline = Outline()
    for node in nodes:
        _add(node, outline)
    yield outline.document(file, fields, title=_sole_top_heading(nodes))


def split_front_matter(text: str) -> tuple[dict[str, object], str]:
    """The fields and the text after them. Prose between two horizontal rules is not front matter."""
    match = _FRONT_MATTER.match(text)
    if match is None:
        return {}, text
    try:
        # The base loader leaves "1984" and "No" as strings.
        fields = yaml.load(match[2], yaml.BaseLoader) if match[1] == "---" else tomllib.loads(match[2])
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        # People write `title: Pricing: A Guide`, which YAML forbids.
        fields = {key: _unquoted(value) for key, value in _FIELD.findall(match[2])}
    if not isinstance(fields, dict):
        return {}, text
    known = any(key.lower() in _KNOWN_FIELDS for key in fields)
    machine_made = bool(fields) and all(re.fullmatch(r"[a-z][\w-]*", key) for key in fields)
    return (fields, text[match.end() :]) if known or machine_made else ({}, text)


def _unquoted(value: str) -> object:
    if value.startswith("[") and value.endswith("]"):
        return [_unquoted(item.strip()) for item in value[1:-1].split(",")]
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _sole_top_heading(nodes: Sequence[SyntaxTreeNode]) -> str:
    top = [node for node in nodes if node.tag == "h1"]
    title = _plain(top[0]) if len(top) == 1 and top[0] is nodes[0] else ""
    return "" if section_label(title) else title


def _add(node: SyntaxTreeNode, outline: Outline, marker: str = "") -> None:
    match node.type:
        case "heading":
            outline.heading(int(node.tag[1]), _HEADING_ID.sub("", _plain(node)))
        case "paragraph":
            outline.paragraph(marker + _plain(node))
        case "fence" | "code_block":
            outline.paragraph(node.content)
        case "html_block":
            _add_html(_COMMENT.sub("", node.content), outline)
        case "table":
            header, *rows = [[_plain(cell) for cell in row.children] for part in node.children for row in part.children]
            for text in table_texts(header, rows):
                outline.paragraph(text)
        case _:
            number = f"{node.info}. " if node.type == "list_item" and node.info else ""
            for index, child in enumerate(node.children):
                _add(child, outline, "" if index else number)


def _add_html(markup: str, outline: Outline) -> None:
    if _LAYOUT_TAG.match(markup):
        root = parse_markup(markup)
        drop_unseen(root)
        add_items(list(items(root)), outline)
    else:
        outline.paragraph(markup)


def _plain(node: SyntaxTreeNode) -> str:
    """The text of a node without its markup. A tag that is never closed is text, as in "the <b> element"."""
    tags = "".join(child.content.lower() for child in node.children if child.type == "html_inline")
    text = ""
    for child, following in pairwise([*node.children, node]):
        if child.type == "softbreak":
            text += line_joint(text, following.content if following.type == "text" else "")
        elif child.type == "hardbreak":
            text += "\n"
        elif child.type == "html_inline":
            text += _inline_html(child.content, tags)
        elif child.type == "em" and text[-1:].isalnum() and text[-1].isascii():
            # The stars of 2*3*4 are arithmetic.
            text += f"{child.markup}{_plain(child)}{child.markup}"
        else:
            text += child.token.content if child.token and not child.children else _plain(child)
    return text


def _inline_html(tag: str, all_tags: str) -> str:
    if re.fullmatch(r"<br\s*/?>", tag, re.IGNORECASE):
        return "\n"
    name = match[1].lower() if (match := _FORMATTING_TAG.match(tag)) else None
    is_paired = name is not None and f"</{name}>" in all_tags and re.search(rf"<{name}\b", all_tags)
    return "" if is_paired or _COMMENT.fullmatch(tag) else tag
