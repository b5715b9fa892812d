"""Findings as a cited report: Markdown, or one HTML file with its networks and no script."""

from collections.abc import Iterator, Sequence
from html import escape

from retrieval.records.judging import Finding, Item
from retrieval.text.markdown import inline
from ui.judging.items import hop_words
from ui.judging.view_figure import view_figure
from ui.network import path_figure

OUTDATED = "The library has changed since this was kept, and no longer says all of it."
_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1c2430; max-width: 58rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d9dee4; }
section { margin: 1.5rem 0; overflow-wrap: anywhere; }
blockquote { margin: 0.4rem 0 0.9rem; padding-left: 0.8rem; border-left: 3px solid #d9dee4; white-space: pre-line; }
.note { background: #fff6dd; padding: 0.5rem 0.8rem; border-radius: 0.4rem; white-space: pre-line; }
small { color: #55606e; } svg { max-width: 100%; } a { color: #0b7285; text-decoration: none; }
"""


def markdown_report(title: str, findings: Sequence[Finding], outdated: set[str]) -> str:
    numbers, blocks = _numbered_sources(findings), [f"# {inline(title)}"]
    for question, group in by_question(findings).items():
        blocks.append(f"## {inline(question)}")
        for finding in group:
            blocks.append(f"### {inline(heading(finding))}")
            blocks += [inline(line) for line in finding.note.split("\n") if line.strip()]
            blocks += [f"*{OUTDATED}*"] if finding.id in outdated else []
            for item in finding.items:
                for link, text, source in _quotes(item):
                    blocks.append(f"> {f'**{inline(link)}**: ' if link else ''}{inline(text)} [{numbers[source]}]")
    sources = "\n".join(f"{number}. {inline(source)}" for source, number in numbers.items())
    return "\n\n".join([*blocks, *(["## Sources", sources] if sources else [])]) + "\n"


def html_report(title: str, findings: Sequence[Finding], outdated: set[str]) -> str:
    numbers, parts = _numbered_sources(findings), [f"<h1>{escape(title)}</h1>"]
    for question, group in by_question(findings).items():
        parts.append(f'<h2 dir="auto">{escape(question)}</h2>')
        parts += [_section(finding, numbers, finding.id in outdated) for finding in group]
    sources = "".join(f'<li id="source-{number}">{escape(source)}</li>' for source, number in numbers.items())
    parts += [f"<h2>Sources</h2><ol>{sources}</ol>"] if sources else []
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


def by_question(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.question or "Without a question", []).append(finding)
    return groups


def heading(finding: Finding) -> str:
    what = {"passage": "Passage", "fact": "Path", "view": "View"}
    return f"{what[finding.kind]}, kept by {finding.author} on {finding.made[:10]}"


def _section(finding: Finding, numbers: dict[str, int], is_outdated: bool) -> str:
    parts = [f"<small>{escape(heading(finding))}. {OUTDATED if is_outdated else ''}</small>"]
    parts += [f'<p class="note" dir="auto">{escape(finding.note)}</p>'] if finding.note else []
    if finding.kind == "view" and (facts := [item.fact for item in finding.items if item.fact]):
        parts.append(f"<div>{view_figure(facts)}</div>")
    for item in finding.items:
        parts += [path_figure(item.fact)] if item.fact else []
        for _, text, source in _quotes(item):
            cited = f'<a href="#source-{numbers[source]}" title="{escape(source)}">[{numbers[source]}]</a>'
            parts.append(f'<blockquote dir="auto">{escape(text)} {cited}</blockquote>')
    return f"<section>{''.join(parts)}</section>"


def _quotes(item: Item) -> Iterator[tuple[str, str, str]]:
    """For each piece of text: the hop that it backs, if any, the text, and its source."""
    if item.fact is None:
        yield "", item.text, item.citation
    else:
        yield from ((hop_words(step), step.edge.description, step.edge.citation.text) for step in item.fact.steps)


def _numbered_sources(findings: Sequence[Finding]) -> dict[str, int]:
    items = (item for group in by_question(findings).values() for finding in group for item in finding.items)
    sources = dict.fromkeys(source for item in items for _, _, source in _quotes(item))
    return {source: number for number, source in enumerate(sources, 1)}
