"""The context in words: one line for each entity, relation, path and passage."""

from collections.abc import Mapping

from retrieval.records.answer import AnswerContext, NamedRelation
from retrieval.records.documents import Citation, Passage
from retrieval.records.graph import Entity, Fact

HEADINGS = {"entities": "Entities", "relations": "Relations", "paths": "Paths", "passages": "Passages"}

# The number that each passage of the context is cited by.
type Numbers = Mapping[str, int]


def entity_line(entity: Entity, numbers: Numbers) -> str:
    said = f": {entity.description}{_mark(entity.description_source, numbers)}" if entity.description else ""
    return _one_line(f"- {entity.name} ({entity.type}){said}")


def relation_line(relation: NamedRelation, numbers: Numbers) -> str:
    link = f"{relation.source_name} — {relation.type} {'→' if relation.directed else '—'} {relation.target_name}"
    return _one_line(f"- {link}: {relation.description}{_mark(relation.citation, numbers)}")


def path_line(path: Fact, numbers: Numbers) -> str:
    said = dict.fromkeys(f"{step.edge.description}{_mark(step.edge.citation, numbers)}" for step in path.steps)
    return _one_line(f"- {' — '.join(path.nodes)}: {' '.join(said)}")


def passage_line(passage: Passage, number: int) -> str:
    place = ", ".join(dict.fromkeys((passage.original_document, *passage.headings[-2:])))
    return _one_line(f"[{number}] {place}: {passage.content}")


def context_lines(context: AnswerContext) -> dict[str, list[str]]:
    numbers = {passage.id: passage.number for passage in context.passages}
    lines = {
        "entities": [entity_line(entity, numbers) for entity in context.entities],
        "relations": [relation_line(relation, numbers) for relation in context.relations],
        "paths": [path_line(path, numbers) for path in context.paths],
        "passages": [passage_line(passage, passage.number) for passage in context.passages],
    }
    return {kind: held for kind, held in lines.items() if held}


def context_text(context: AnswerContext) -> str:
    return "\n\n".join("\n".join([HEADINGS[kind], *lines]) for kind, lines in context_lines(context).items())


def _mark(source: Citation | None, numbers: Numbers) -> str:
    return f" [{numbers[source.passage_id]}]" if source and source.passage_id in numbers else ""


def _one_line(text: str) -> str:
    """So that a document cannot pass its own words off as another source."""
    return " ".join(text.split())
