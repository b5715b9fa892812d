"""What a picture holds: which nodes and edges of a result are drawn, and what each one means."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from retrieval.records.documents import Citation
from retrieval.records.graph import Entity, Fact, GraphTrace, Relation
from retrieval.records.search import Chain

STEPS = {"seeds": "Starting points", "subgraph": "Sub-graph", "heat": "Heat", "paths": "Paths"}
DEFAULT_SIZE = 100
_ENTITIES_A_DRAWN_PASSAGE = 5
_ENTITIES_AROUND_A_CHAIN_PASSAGE = 3
_LANDMARKS = 14
QUESTION = "question"


@dataclass(frozen=True)
class Dot:
    id: str
    name: str
    tooltip: str
    kind: Literal["entity", "seed", "passage"] = "entity"
    # What colour and size show. None draws it grey.
    value: float | None = None


@dataclass(frozen=True)
class Line:
    id: str
    source: str
    target: str
    tooltip: str = ""
    words: str = ""
    directed: bool = False
    # False for a passage's mention of an entity.
    is_relation: bool = True


@dataclass(frozen=True)
class Route:
    """Lines that can be chosen together. One with a number is always drawn bold."""

    id: str
    number: int | None
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Scene:
    kind: Literal["trace", "chains", "overview"]
    # Most important first.
    dots: Sequence[Dot]
    lines: Sequence[Line]
    routes: Sequence[Route] = ()
    # Spread over the canvas, as are the dots of numbered routes.
    landmarks: Sequence[str] = ()
    # Links that are not drawn, and still keep their ends close.
    ties: Sequence[tuple[str, str]] = ()
    # Column and row of each such dot, for a picture that reads from left to right.
    cells: Mapping[str, tuple[float, float]] | None = None
    note: str = ""


def global_facts(trace: GraphTrace) -> list[Fact]:
    paths = {path.id for path in trace.paths}
    return [fact for fact in trace.facts if fact.id not in paths]


def trace_scene(trace: GraphTrace, size: int = DEFAULT_SIZE, *, passages: bool = False) -> Scene:
    """The `size` hottest entities, and all that the seeds, the facts and the expanded entities need."""
    facts, seeds = [*trace.paths, *global_facts(trace)], [seed.id for seed in trace.seeds]
    steps = [step for fact in facts for step in fact.steps]
    names = {id_: name for s in steps for id_, name in ((s.from_id, s.from_name), (s.to_id, s.to_name))}
    expanded = set(trace.options.expanded)
    around = {
        id_ for edge in trace.edges if expanded & {edge.source, edge.target} for id_ in (edge.source, edge.target)
    }
    wanted = {*seeds, *names, *around, *(node.id for node in trace.nodes[:size])}
    dots = {
        node.id: Dot(node.id, node.name, _about(node), "seed" if node.id in seeds else "entity", node.heat)
        for node in trace.nodes
        if node.id in wanted
    }
    note = _how_many(len(dots), len(trace.nodes))
    dots |= {id_: Dot(id_, name, name) for id_, name in names.items() if id_ not in dots}
    between = (edge for edge in trace.edges if edge.source in dots and edge.target in dots)
    best_first = sorted(between, key=lambda edge: (not edge.directed, -edge.weight, edge.id))
    lines = _relation_lines([step.edge for step in steps], best_first, dots)
    if passages:
        hottest = trace.passages[: size // _ENTITIES_A_DRAWN_PASSAGE]
        drawn = {node.citation.passage_id: _passage_dot(node.citation, node.heat) for node in hottest}
        lines += [
            _mention(mention.passage_id, mention.entity_id)
            for mention in trace.mentions
            if mention.passage_id in drawn and mention.entity_id in dots
        ]
        dots |= drawn
    routes = [
        Route(fact.id, number if number <= len(trace.paths) else None, tuple(step.edge.id for step in fact.steps))
        for number, fact in enumerate(facts, 1)
    ]
    return Scene(
        "trace", list(dots.values()), lines, routes, [id_ for id_ in seeds if id_ in dots], _ties(trace), note=note
    )


def chains_scene(question: str, chains: Sequence[Chain], entities: Mapping[str, Sequence[Entity]]) -> Scene:
    """Question, passage, bridge entity, next passage. `entities` has what each passage mentions."""
    dots, routes = {QUESTION: Dot(QUESTION, "Question", question, "seed")}, []
    lines: dict[str, Line] = {}
    for number, chain in enumerate(chains, 1):
        stops = [dots[QUESTION]]
        for link in chain.links:
            stops += [Dot(link.bridge_id, link.bridge, link.bridge_sentence)] if link.bridge_id else []
            stops.append(_passage_dot(link.citation))
        walked = [
            Line(f"{one.id}>{other.id}", one.id, other.id, directed=True, is_relation=False)
            for one, other in pairwise(stops)
        ]
        dots |= {stop.id: stop for stop in stops}
        lines |= {line.id: line for line in walked}
        routes.append(Route(str(number), number, tuple(line.id for line in walked)))
    for passage_id, mentioned in entities.items():
        for entity in mentioned[:_ENTITIES_AROUND_A_CHAIN_PASSAGE]:
            dots.setdefault(entity.id, Dot(entity.id, entity.name, _about(entity)))
            if f"{entity.id}>{passage_id}" not in lines:
                lines.setdefault(f"{passage_id}>{entity.id}", _mention(passage_id, entity.id))
    return Scene("chains", list(dots.values()), list(lines.values()), routes, [QUESTION], cells=_cells(chains))


def overview_scene(entities: Sequence[Entity], relations: Sequence[Relation]) -> Scene:
    dots = {entity.id: Dot(entity.id, entity.name, _about(entity), value=entity.passages) for entity in entities}
    return Scene("overview", list(dots.values()), _relation_lines([], relations, dots), (), list(dots)[:_LANDMARKS])


def _cells(chains: Sequence[Chain]) -> dict[str, tuple[float, float]]:
    """A column for each passage and bridge of a chain. Each column's dots are spread evenly, in the chains' order."""
    columns = {QUESTION: 0}
    for chain in chains:
        for hop, link in enumerate(chain.links):
            if link.bridge_id:
                columns.setdefault(link.bridge_id, 2 * hop)
            columns.setdefault(link.citation.passage_id, 2 * hop + 1)
    cells: dict[str, tuple[float, float]] = {}
    for column in set(columns.values()):
        ids = [id_ for id_ in columns if columns[id_] == column]
        cells |= {id_: (column, row + (len(chains) - len(ids)) / 2) for row, id_ in enumerate(ids)}
    return cells


def _ties(trace: GraphTrace) -> list[tuple[str, str]]:
    """Those that carry the most heat first."""
    heat = {node.id: node.heat for node in trace.nodes} | {p.citation.passage_id: p.heat for p in trace.passages}
    links = [(edge.source, edge.target, edge.weight) for edge in trace.edges]
    links += [(mention.passage_id, mention.entity_id, mention.weight) for mention in trace.mentions]
    links.sort(key=lambda link: (-link[2] * max(heat.get(link[0], 0.0), heat.get(link[1], 0.0)), link))
    return [(one, other) for one, other, _ in links]


def _relation_lines(needed: Iterable[Relation], others: Iterable[Relation], dots: Mapping[str, Dot]) -> list[Line]:
    """One line for each pair of entities. The inspector lists the relations that run beside it."""
    chosen = {relation.id: relation for relation in needed}
    joined = {frozenset((relation.source, relation.target)) for relation in chosen.values()}
    for relation in others:
        ends = frozenset((relation.source, relation.target))
        if ends not in joined and all(end in dots for end in ends):
            joined.add(ends)
            chosen[relation.id] = relation
    return [
        Line(r.id, r.source, r.target, f"{r.type}\n“{r.description}”", r.type if r.directed else "", r.directed)
        for r in chosen.values()
    ]


def _mention(passage_id: str, entity_id: str) -> Line:
    return Line(f"{passage_id}>{entity_id}", passage_id, entity_id, is_relation=False)


def _passage_dot(citation: Citation, heat: float | None = None) -> Dot:
    name = citation.headings[-1] if citation.headings else citation.original_document
    return Dot(citation.passage_id, name, citation.text, "passage", heat)


def _about(entity: Entity) -> str:
    return f"{entity.name} ({entity.type})\n{entity.description}".strip()


def _how_many(drawn: int, total: int) -> str:
    if drawn == total:
        return f"All {total:,} entities drawn"
    return f"{drawn:,} of {total:,} entities drawn, {total - drawn:,} cooler ones left out"
