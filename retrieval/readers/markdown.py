"""Markdown, with YAML or TOML front matter."""

import html
import re
import tomllib
from collections.abc import Iterator, Sequence
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from retrieval.readers.decoding import line_joint
from retrieval.readers.file import File
from retrieval.readers.grids import SpanningCell, make_table
from retrieval.readers.html_tree import parse_markup, write_out
from retrieval.readers.labels import section_label
from retrieval.readers.markup import add_markup, items
from retrieval.readers.outline import Outline
from retrieval.readers.typography import TICKED, UNTICKED, starts_field
from retrieval.records.documents import ParsedDocument

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_FIELD = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(.*?)[ \t]*$", re.MULTILINE)
_KNOWN_FIELDS = frozenset("title author authors date created type domain tags confidence authority".split())
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FORMATTING_TAG = re.compile(
    r"</?(a|b|i|u|s|em|strong|span|sub|sup|code|kbd|mark|small|font|del|ins|strike)\b", re.IGNORECASE
)
_LAYOUT_TAG = re.compile(r"\s*</?(?:table|t[rdh]|div|p|details|summary|center|figure|ul|ol|h[1-6]|br|hr)\b", re.I)
_LONE_TAG = re.compile(r"<(?:br\s*/?>|img\s|input\s|!--)", re.IGNORECASE)
_TASK = re.compile(r"^\[([ xX])\] ")
_HEADING_ID = re.compile(r"\s*\{#[\w-]+\}$")
# What Obsidian, Notion and Pandoc add to Markdown. All that is not named shows nothing.
_DIALECTS = re.compile(
    r"""(?P<code>^[ \t>]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z) | (?P<ticks>`+)[^`\n]+(?P=ticks)
        | (?<=\n\n)(?:(?:[ ]{4}|\t)(?![ \t]*(?:[-*+]|\d+\.)[ ]).*\n)+)
    | (?<!\d)%%(?s:.*?)%%                                           # a comment
    | !\[\[[^\[\]\n]+\]\]                                           # an embedded file
    | \[\[(?P<link>(?=[^\]\n]*[^\W\d]|\d{4}-)[^\s\[\]][^\[\]\n]*)\]\](?!\()
    | (?<![\w=])==(?P<marked>[^\s=](?:[^=\n\[%]*[^\s=])?)==(?!=)
    | (?:^|[ ])\^(?=\d*[a-z-]|\d{6})[a-z\d-]{4,}[ ]*$               # a block's id
    | (?<=>)[ ]?\[![\w-]+\][+-]?(?P<callout>[^\[%\n]*$)?
    | ^\[\^(?P<footnote>[^\]\s]+)\]: | \[\^(?P<mark>[^\]\s]+)\]
    | ^</?aside>
    | ^(?P<term>[^\s:>#|].{0,80})\n\n?:[ \t]+
    """,
    re.MULTILINE | re.VERBOSE,
)
_FIELD_LINE = re.compile(r"[^\s:][^:.!?\n]{0,50}:\**(?: .*)?")
_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read(file: File) -> Iterator[ParsedDocument]:
    fields, body = split_front_matter(file.text())
    nodes = SyntaxTreeNode(_PARSER.parse(_DIALECTS.sub(_as_shown, body))).children
    outline = Outline()
    for node in nodes:
        _add(node, outline, file)
    yield outline.document(file, fields, title=_sole_top_heading(nodes, file))


def _as_shown(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "link":
            target, _, alias = found["link"].replace("\\|", "|").partition("|")
            note, *headings = target.partition("#^")[0].split("#")
            return alias or " > ".join(filter(None, (note.rpartition("/")[2], *headings)))
        case "marked":
            return found["marked"]
        case "footnote" | "mark" as kind:
            return "\n" * (kind == "footnote") + rf"\[{found[kind]}\]"
        case "callout":
            return f"{found['callout']}\n>"
        case "term":
            return f"{found['term'].rstrip(':')}: "
    return found[0] if found["code"] else "\n" * found[0].endswith("aside>")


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


def _sole_top_heading(nodes: Sequence[SyntaxTreeNode], file: File) -> str:
    top = [node for node in nodes if node.tag == "h1"]
    title = _plain(top[0], file) if len(top) == 1 and top[0] is nodes[0] else ""
    return "" if section_label(title) else title


def _add(node: SyntaxTreeNode, outline: Outline, file: File, marker: str = "") -> None:
    match node.type:
        case "heading":
            outline.heading(int(node.tag[1]), _HEADING_ID.sub("", _plain(node, file)))
        case "paragraph":
            text = _TASK.sub(lambda box: f"{UNTICKED if box[1] == ' ' else TICKED} ", _plain(node, file))
            outline.paragraph(text and marker + text)
        case "fence" | "code_block":
            outline.paragraph(node.content)
        case "html_block" if _LAYOUT_TAG.match(markup := _COMMENT.sub("", node.content)) or _is_markup(markup):
            add_markup(markup, outline, file)
        case "html_block":
            outline.paragraph(_COMMENT.sub("", node.content))
        case "table":
            outline.table(make_table([_cells(row, file) for part in node.children for row in part.children]))
        case "ordered_list":
            # A viewer counts on from the first number, whatever the others are.
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                _add(item, outline, file, f"{number}. ")
        case _:
            for index, child in enumerate(node.children):
                _add(child, outline, file, "" if index else marker)


def _is_markup(block: str) -> bool:
    return bool(_FORMATTING_TAG.match(block.lstrip()) and "</" in block)


def _cells(row: SyntaxTreeNode, file: File) -> list[SpanningCell]:
    def is_bold(cell: SyntaxTreeNode) -> bool:
        return [each.type for inline in cell.children for each in inline.children if each.content or each.children] == [
            "strong"
        ]

    # A table cannot be written without a header row, so a form starts in it.
    has_bold = any(map(is_bold, row.children[::2])) and not any(map(is_bold, row.children[1::2]))
    return [SpanningCell(_plain(c, file), is_bold(c) or (c.type == "th" and not has_bold)) for c in row.children]


def _plain(node: SyntaxTreeNode, file: File) -> str:
    """The text of a node without its markup. With HTML or struck-out text in it, it is read as a page would be."""
    tags = [each.content.lower() for each in node.walk() if each.type in ("html_inline", "s")]
    if not tags:
        return _inline(node, None)
    # As a cell, in which a picture stands for its description, as Markdown's own pictures do.
    root = parse_markup(f"<table><td>{_inline(node, ''.join(tags))}</td></table>")
    write_out(root, file)
    return "\n".join(item.text for item in items(root))


def _inline(node: SyntaxTreeNode, tags: str | None) -> str:
    """As text, or as HTML if given the node's tags. A tag that is never closed is text, as in "the <b> element"."""
    text, lists_fields = "", node.type == "inline" and all(map(_FIELD_LINE.fullmatch, node.content.split("\n")))
    for child, following in pairwise([*node.children, node]):
        if child.type == "strong" and starts_field([text], _inline(child, None), following.content[:1]):
            text = text.rstrip() + ("\n" if tags is None else "<br>")
        if child.type == "softbreak" and not lists_fields:
            text += line_joint(text, following.content if following.type == "text" else "")
        elif child.type in ("hardbreak", "softbreak"):
            text += "\n" if tags is None else "<br>"
        elif child.type == "html_inline" and _is_tag(child.content, tags or ""):
            text += child.content
        elif child.type == "s":
            text += f"<s>{_inline(child, tags)}</s>"
        elif child.type == "em" and text[-1:].isalnum() and text[-1].isascii():
            # The stars of 2*3*4 are arithmetic.
            text += f"{child.markup}{_inline(child, tags)}{child.markup}"
        elif child.token and not child.children:
            text += child.token.content if tags is None else html.escape(child.token.content)
        else:
            text += _inline(child, tags)
    return text


def _is_tag(tag: str, all_tags: str) -> bool:
    name = match[1].lower() if (match := _FORMATTING_TAG.match(tag)) else None
    return bool(_LONE_TAG.match(tag) or (name and f"</{name}>" in all_tags and re.search(rf"<{name}\b", all_tags)))
