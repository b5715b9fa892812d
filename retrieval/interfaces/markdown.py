"""Search results as Markdown, for agents and for the terminal."""

from retrieval.answer.wording import not_connected, result_lines
from retrieval.graph.facts import arrow, chain_text
from retrieval.records.documents import Citation
from retrieval.records.graph import Fact, GraphTrace
from retrieval.records.grid import GridCell, ReaderScore
from retrieval.records.notices import emptied_notices
from retrieval.records.overview import Theme
from retrieval.records.search import SearchResult
from retrieval.text.markdown import inline

_LISTED_ENTITIES = 10


def passages_markdown(result: SearchResult) -> str:
    blocks = [
        f"[{number}] {_source(hit.citation)} (score {hit.score:.2f})\n{inline(hit.content)}"
        for number, hit in enumerate(result.hits, 1)
    ]
    return "\n\n".join([*(blocks or [_nothing("passages", result.emptied_by)]), *notes(result)])


def trace_markdown(trace: GraphTrace) -> str:
    if not trace.facts and not trace.seeds:
        return "\n\n".join([_nothing("entities or relationships", trace.emptied_by), *notes(trace)])
    result = result_lines(trace, bold=False)
    answer = ["## Short answer", *result] if result else [not_connected(trace.unlinked)] if trace.unlinked else []
    sections = [*answer, "## Entities", "\n".join(_entity_lines(trace)), "## Relationships and paths"]
    sections += [_fact(number, fact) for number, fact in enumerate(trace.facts, 1)] or ["None were found."]
    return "\n\n".join([*sections, *notes(trace)])


def _entity_lines(trace: GraphTrace) -> list[str]:
    """Every entity that a path passes through, and the hottest of the rest."""
    on_paths = {id_ for fact in trace.facts for step in fact.steps for id_ in (step.from_id, step.to_id)}
    named = {seed.id for seed in trace.seeds if seed.reason != "matched"}
    lines = []
    for rank, node in enumerate(trace.nodes):
        if node.id in on_paths or node.id in named or rank < _LISTED_ENTITIES:
            line = f"- **{inline(node.name)}** ({inline(node.type)}, heat {node.heat:.4f})"
            if node.description_source:
                line += f": {inline(node.description)} ({_source(node.description_source)})"
            lines.append(line)
    return lines


def _fact(number: int, fact: Fact) -> str:
    kind = f"path, heat {fact.ppr_score:.4f}" if fact.kind == "local" else "relationship"
    lines = [f"{number}. {inline(chain_text(fact.steps))} ({kind}, similarity {fact.semantic_score:.2f})"]
    lines.append(f"    - {fact.strength.capitalize()}: {inline(fact.reason)}")
    for step in fact.steps:
        for edge in step.told:
            link = inline(f"{step.from_name} {arrow(edge, step.from_id)} {step.to_name}")
            meant = "".join(f" “{inline(r.words)}” is {inline(r.name)}." for r in edge.referents)
            lines.append(f"    - {link}: “{inline(edge.description)}” ({_source(edge.citation)}){meant}")
    return "\n".join(lines)


def _source(citation: Citation) -> str:
    parts = {"Book": citation.original_document, "Section": citation.source, "Author": citation.author}
    return " | ".join(f"{label}: {inline(value)}" for label, value in parts.items() if value)


def _nothing(what: str, emptied_by: tuple[str, ...]) -> str:
    return " ".join([f"No {what} were found.", *emptied_notices(emptied_by)])


def notes(*results: SearchResult | GraphTrace | Theme | GridCell | ReaderScore) -> list[str]:
    return [f"Note: {inline(notice)}" for notice in dict.fromkeys(n for result in results for n in result.notices)]
