"""Findings as a cited report: Markdown, or one HTML file with its networks and no script."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape
from itertools import count
from textwrap import wrap

import networkx as nx

from retrieval.records.graph import Fact, Hop
from retrieval.records.judging import Doubts, Finding, Item
from retrieval.text.markdown import inline
from ui.judging.widgets import hop_words, strength_words
from ui.network import path_figure

OUTDATED = "The library has changed since this was kept, and no longer says all of it."
NO_QUESTION = "Without a question"
_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1c2430; max-width: 58rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d9dee4; }
section { margin: 1.5rem 0; overflow-wrap: anywhere; }
blockquote { margin: 0.4rem 0 0.9rem; padding-left: 0.8rem; border-left: 3px solid #d9dee4; white-space: pre-line; }
.note { background: #fff6dd; padding: 0.5rem 0.8rem; border-radius: 0.4rem; white-space: pre-line; }
small { color: #55606e; } .wrong { color: #b42318; } a { color: #0b7285; text-decoration: none; }
"""
# A kept view's picture, in pixels and characters.
_NODE_WIDTH, _NODE_HEIGHT, _LINK_WIDTH, _ROW, _LINE, _MARGIN = 152, 46, 130, 54, 13, 8
_LINE_LENGTH, _MOST_LINES, _LEAST_SCALE = 19, 3, 0.9
_LINE_COLOUR, _WRONG_COLOUR = "#667280", "#b42318"


def markdown_report(title: str, findings: Sequence[Finding], doubts: Doubts) -> str:
    numbers, blocks = _numbered_sources(findings), [f"# {inline(title)}"]
    for question, group in by_question(findings).items():
        blocks.append(f"## {inline(question)}")
        for finding in group:
            blocks.append(f"### {inline(heading(finding))}")
            blocks += [inline(line) for line in finding.note.split("\n") if line.strip()]
            blocks += [f"*{OUTDATED}*"] if finding.id in doubts.outdated else []
            for item in finding.items:
                blocks += [inline(strength_words(item.fact))] if item.fact else []
                for hop, text, source in _quotes(item):
                    doubt = f"**⚠ {inline(doubts.about(hop))}** " if hop and doubts.about(hop) else ""
                    link = f"**{inline(hop_words(hop))}**: " if hop else ""
                    blocks.append(f"> {doubt}{link}{inline(text)} [{numbers[source]}]")
    sources = "\n".join(f"{number}. {inline(source)}" for source, number in numbers.items())
    return "\n\n".join([*blocks, *(["## Sources", sources] if sources else [])]) + "\n"


def html_report(title: str, findings: Sequence[Finding], doubts: Doubts) -> str:
    numbers, parts = _numbered_sources(findings), [f"<h1>{escape(title)}</h1>"]
    for question, group in by_question(findings).items():
        parts.append(f'<h2 dir="auto">{escape(question)}</h2>')
        parts += [_section(finding, numbers, doubts) for finding in group]
    sources = "".join(f'<li id="source-{number}">{escape(source)}</li>' for source, number in numbers.items())
    parts += [f"<h2>Sources</h2><ol>{sources}</ol>"] if sources else []
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


def by_question(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.question or NO_QUESTION, []).append(finding)
    return groups


def heading(finding: Finding) -> str:
    what = {"passage": "Passage", "fact": "Path", "chain": "Chain", "view": "View"}
    return f"{what[finding.kind]}, kept by {finding.author} on {finding.made[:10]}"


def view_figure(facts: Sequence[Fact], doubts: Doubts) -> str:
    """The facts as one still network, in HTML. It scrolls sideways where it would have to shrink too far."""
    graph: nx.Graph[str] = nx.Graph()
    for hop in (hop for fact in facts for hop in fact.steps):
        graph.add_node(hop.from_id, name=hop.from_name)
        graph.add_node(hop.to_id, name=hop.to_name)
        # A hop that is marked wrong must show, though another fact joins the same two entities.
        if not graph.has_edge(hop.from_id, hop.to_id) or doubts.about(hop):
            graph.add_edge(hop.from_id, hop.to_id, hop=hop)
    shapes, width, height = _trees(graph, doubts)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" '
        f'font-size="12.5" text-anchor="middle"><rect width="100%" height="100%" rx="8" fill="#fff"/>{shapes}</svg>'
    )
    names = escape(", ".join(graph.nodes[node]["name"] for node in graph))
    size = f"width:{width}px;max-width:100%;min-width:{width * _LEAST_SCALE:.0f}px"
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return f'<div style="overflow-x:auto"><img alt="A network of {names}" style="{size}" src="{source}"></div>'


def _section(finding: Finding, numbers: dict[str, int], doubts: Doubts) -> str:
    parts = [f"<small>{escape(heading(finding))}. {OUTDATED if finding.id in doubts.outdated else ''}</small>"]
    parts += [f'<p class="note" dir="auto">{escape(finding.note)}</p>'] if finding.note else []
    if finding.kind == "view" and (facts := [item.fact for item in finding.items if item.fact]):
        parts.append(view_figure(facts, doubts))
    for item in finding.items:
        parts += [path_figure(item.fact), f"<small>{escape(strength_words(item.fact))}</small>"] if item.fact else []
        for hop, text, source in _quotes(item):
            cited = f'<a href="#source-{numbers[source]}" title="{escape(source)}">[{numbers[source]}]</a>'
            doubt = f"⚠ {hop_words(hop)}: {doubts.about(hop)}" if hop and doubts.about(hop) else ""
            flag = f'<strong class="wrong">{escape(doubt)}</strong>\n' if doubt else ""
            parts.append(f'<blockquote dir="auto">{flag}{escape(text)} {cited}</blockquote>')
    return f"<section>{''.join(parts)}</section>"


def _quotes(item: Item) -> Iterator[tuple[Hop | None, str, str]]:
    """For each piece of text: the hop that it backs, if any, the text, and its source."""
    if item.fact is None:
        yield None, item.text, item.citation
    yield from ((hop, hop.edge.description, hop.edge.citation.text) for hop in item.hops)


def _numbered_sources(findings: Sequence[Finding]) -> dict[str, int]:
    items = (item for group in by_question(findings).values() for finding in group for item in finding.items)
    sources = dict.fromkeys(source for item in items for _, _, source in _quotes(item))
    return {source: number for number, source in enumerate(sources, 1)}


def _trees(graph: "nx.Graph[str]", doubts: Doubts) -> tuple[str, int, int]:
    """Each connected part as a tree from left to right, with the picture's width and height.

    No two lines cross: a link that closes a ring leads to a dashed second copy of its entity.
    """
    shapes: list[str] = []
    rows, drawn, rights = count(), set[frozenset[str]](), [0]

    def place(node: str, x: int, children: dict[str, list[str]], parent: str | None, *, is_copy: bool) -> float:
        own = [] if is_copy else children.get(node, [])
        rings = [other for other in graph[node] if not is_copy and other != parent and other not in own]
        others = [*own, *(other for other in rings if frozenset((node, other)) not in drawn)]
        drawn.update(frozenset((node, other)) for other in others)
        ys = [place(other, x + _NODE_WIDTH + _LINK_WIDTH, children, node, is_copy=other not in own) for other in others]
        y = (ys[0] + ys[-1]) / 2 if ys else _MARGIN + (next(rows) + 0.5) * _ROW
        for other, other_y in zip(others, ys, strict=True):
            shapes.append(_link(graph.edges[node, other]["hop"], node, x + _NODE_WIDTH, y, other_y, doubts))
        outline = 'fill="#fff" stroke-dasharray="4 3"' if is_copy else 'fill="#e3f2f5"'
        shapes.append(
            f'<rect x="{x}" y="{y - _NODE_HEIGHT / 2}" width="{_NODE_WIDTH}" height="{_NODE_HEIGHT}" rx="12" '
            f'stroke="#1795ab" {outline}/>{_text(graph.nodes[node]["name"], x + _NODE_WIDTH / 2, y, "#1c2430")}'
        )
        rights.append(x + _NODE_WIDTH)
        return y

    for part in sorted(nx.connected_components(graph), key=len, reverse=True):
        # From the middle, which keeps the picture narrow.
        root = max(nx.center(graph.subgraph(part)), key=lambda node: (len(graph[node]), node))
        place(root, _MARGIN, dict(nx.bfs_successors(graph, root)), None, is_copy=False)
    return "".join(shapes), max(rights) + _MARGIN, next(rows) * _ROW + 2 * _MARGIN


def _link(hop: Hop, left_id: str, x: float, left_y: float, y: float, doubts: Doubts) -> str:
    """An elbow from the entity on the left, with the relation's words on its last stretch."""
    edge, is_wrong, start, end = hop.edge, bool(doubts.about(hop)), x + _MARGIN, x + _LINK_WIDTH
    colour = _WRONG_COLOUR if is_wrong else _LINE_COLOUR
    tip, back = (end, -8) if edge.source == left_id else (start, 8)
    head = f'<path d="M{tip} {y}l{back} -4v8z" fill="{colour}"/>' if edge.directed else ""
    words = _text(f"wrong: {edge.wording}" if is_wrong else edge.wording, (start + end) / 2, y, colour, on_line=True)
    trunk = f'<path d="M{x} {left_y}H{start}V{y}" fill="none" stroke="{_LINE_COLOUR}"/>'
    return f'{trunk}<path d="M{start} {y}H{end}" stroke="{colour}"/>{head}{words}'


def _text(text: str, x: float, y: float, colour: str, *, on_line: bool = False) -> str:
    """Centred on the point; or around a line through it, with the first of its lines above."""
    lines = wrap(text, _LINE_LENGTH, max_lines=_MOST_LINES, placeholder="…")
    top = y - 4 - (len(lines) - 1) // 2 * _LINE if on_line else y + 4 - (len(lines) - 1) * _LINE / 2
    step = _LINE + 3 * on_line
    return "".join(
        f'<text x="{x}" y="{top + n * step}" fill="{colour}">{escape(line)}</text>' for n, line in enumerate(lines)
    )
