"""What a picture holds: which nodes and edges of a result are drawn, and what each one means."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from retrieval.records.documents import Citation
from retrieval.records.graph import Entity, Fact, GraphTrace, Relation, Strength
from ui.network.argument import is_worded, what_is_shared
from ui.network.conclusion import Conclusion, Evidence
from ui.text import shortened

STEPS = {"seeds": "Starting points", "subgraph": "Sub-graph", "heat": "Heat", "paths": "Paths"}
DEFAULT_SIZE = 100
# The id of the dot that a fan leads to, and of the route that its lines make.
FAN = "result"
_MOST_IN_A_FAN = 24
# Among more lines than this, nobody could tell which one a value stands on.
_MOST_WITH_VALUES = 12
_LONGEST_VALUE = 30
_ENTITIES_A_DRAWN_PASSAGE = 5
_LANDMARKS = 14

type Kind = Literal["entity", "seed", "answer", "passage", "document", "figure"]


@dataclass(frozen=True)
class Dot:
    id: str
    name: str
    tooltip: str
    kind: Kind = "entity"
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
    """Lines that can be chosen together. One with a number always stands out."""

    id: str
    number: int | None
    lines: tuple[str, ...]
    strength: Strength | None = None


@dataclass(frozen=True)
class Scene:
    kind: Literal["trace", "overview"]
    # Most important first.
    dots: Sequence[Dot]
    lines: Sequence[Line]
    routes: Sequence[Route] = ()
    # Spread over the canvas, as are the dots of numbered routes.
    landmarks: Sequence[str] = ()
    # Links that are not drawn, and still keep their ends close.
    ties: Sequence[tuple[str, str]] = ()
    # Dots to set out in a row from left to right, across the middle.
    spine: Sequence[str] = ()
    note: str = ""
    # Above 1 for a canvas that is squarer than usual.
    height: float = 1.0
    # A result, then the dots to set out around it. They take the place of the spine, the landmarks and the routes.
    fan: Sequence[str] = ()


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
    conclusion = Conclusion.of(trace)
    kinds: dict[str, Kind] = {**dict.fromkeys(seeds, "seed"), **dict.fromkeys(conclusion.answer_ids, "answer")}
    dots = {
        node.id: Dot(node.id, node.name, _about(node), kinds.get(node.id) or _kind(node), node.heat)
        for node in trace.nodes
        if node.id in wanted
    }
    note = _how_many(len(dots), len(trace.nodes))
    dots |= {id_: Dot(id_, name, name) for id_, name in names.items() if id_ not in dots}
    between = (edge for edge in trace.edges if edge.source in dots and edge.target in dots)
    best_first = sorted(between, key=lambda edge: (not edge.directed, -edge.weight, edge.id))
    bases = {step.edge.id: f"same {what_is_shared(step.basis, step.marks)}" for step in steps}
    lines = _relation_lines([step.edge for step in steps], best_first, dots)
    lines = [line if line.words else replace(line, words=bases.get(line.id, "")) for line in lines]
    if passages:
        hottest = trace.passages[: size // _ENTITIES_A_DRAWN_PASSAGE]
        drawn = {node.citation.passage_id: _passage_dot(node.citation, node.heat) for node in hottest}
        lines += [
            _mention(mention.passage_id, mention.entity_id)
            for mention in trace.mentions
            if mention.passage_id in drawn and mention.entity_id in dots
        ]
        dots |= drawn
    numbers = {path.id: number for number, path in enumerate(trace.paths, 1)}
    routes = [Route(f.id, numbers.get(f.id), tuple(step.edge.id for step in f.steps), f.strength) for f in facts]
    first = trace.paths[0].steps if trace.paths else ()
    spine = list(dict.fromkeys(id_ for step in first for id_ in (step.from_id, step.to_id)))
    landmarks = [id_ for id_ in seeds if id_ in dots]
    scene = Scene("trace", list(dots.values()), lines, routes, landmarks, _ties(trace), spine, note)
    return _with_fan(scene, conclusion) if conclusion.fan else scene


def _with_fan(scene: Scene, conclusion: Conclusion) -> Scene:
    """Each matching document, or each figure of a sum, with a line to the result."""
    parts, result = conclusion.fan, conclusion.short_answer or ""
    dots, lines = [Dot(FAN, result, conclusion.working or result, "answer")], []
    for part in parts[:_MOST_IN_A_FAN]:
        dots.append(Dot(part.id, part.name, part.sentence, "document" if conclusion.matches else "figure"))
        words = shortened(part.value, _LONGEST_VALUE) if len(parts) <= _MOST_WITH_VALUES else ""
        lines.append(Line(spoke(part), part.id, FAN, part.sentence, words, directed=True))
    route = Route(FAN, None, tuple(line.id for line in lines))
    return replace(
        scene,
        dots=[*dots, *scene.dots],
        lines=[*lines, *scene.lines],
        routes=[route, *scene.routes],
        note=f"{len(lines)} of the {len(parts):,} matches drawn" if len(parts) > len(lines) else scene.note,
        fan=[dot.id for dot in dots],
    )


def spoke(part: Evidence) -> str:
    """The id of its line to the result."""
    return f"{part.id}>{FAN}"


def open_routes(conclusion: Conclusion, paths: Sequence[Fact]) -> list[str]:
    """With no path open, a fan is."""
    return [path.id for path in paths] or [FAN] * bool(conclusion.fan)


def _kind(entity: Entity) -> Kind:
    return "document" if entity.type == "document" else "entity"


def overview_scene(entities: Sequence[Entity], relations: Sequence[Relation]) -> Scene:
    dots = {
        entity.id: Dot(entity.id, entity.name, _about(entity), _kind(entity), entity.passages) for entity in entities
    }
    return Scene("overview", list(dots.values()), _relation_lines([], relations, dots), (), list(dots)[:_LANDMARKS])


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
        Line(r.id, r.source, r.target, f"{r.wording}\n“{r.description}”", r.wording if is_worded(r) else "", r.directed)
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
    return f"{drawn:,} of {total:,} entities drawn: the hottest"
