"""Options and trace of a graph search. The page, the JSON and the agent's Markdown all show the trace."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, Literal

from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.deferred import Deferred, Many
from retrieval.records.documents import Citation
from retrieval.records.focus import Focus
from retrieval.records.grid import GridCell
from retrieval.records.notices import Notice
from retrieval.records.tables import TableCell

DEFAULT_DAMPING = 0.7

# Best first. A path is `stated` when each hop is a worded relation and each bridge is one specific thing.
Strength = Literal["stated", "suggested", "weak"]
# What a hop rests on: a worded relation, a sentence with both ends, or a section about one that speaks of the other.
Basis = Literal["wording", "sentence", "section"]


class GraphOptions(Record):
    hops: int = Field(default=2, ge=1, le=4)
    max_seeds: int = Field(default=10, ge=1, le=50)
    damping: float = Field(default=DEFAULT_DAMPING, gt=0, le=0.95)
    destinations: int = Field(default=5, ge=0, le=30)
    max_facts: int = Field(default=10, ge=1, le=100)
    max_nodes: int = Field(default=2_000, ge=10, le=20_000)
    entity_types: tuple[str, ...] = ()
    relation_types: tuple[str, ...] = ()
    # Entity ids: extra seeds, entities whose every neighbour is wanted, and entities to route around.
    pinned: tuple[str, ...] = ()
    expanded: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    # Keep to the documents whose subject or period the question names.
    focus: bool = True
    # False skips reading: seeds, heat and paths only.
    answer: bool = True
    # Read every document for a question across them, however long that takes.
    go_ahead: bool = False


class Entity(Record):
    """An entity as the passages in view describe it."""

    id: str
    name: str
    type: str
    description: str = ""
    description_source: Citation | None = None
    aliases: tuple[str, ...] = ()
    # How many passages mention it.
    passages: int = 0


class Node(Entity):
    heat: float
    # The share of PageRank's restart that it gets; above 0 for a seed.
    restart: float = 0.0


class Referent(Record):
    """Whom a sentence means by words such as "she" or "the Company"."""

    words: str
    name: str


class Relation(Record):
    """`source` and `target` are entity ids, and `description` is the evidence sentence."""

    id: str
    source: str
    target: str
    type: str
    directed: bool
    description: str
    confidence: float
    citation: Citation
    # The sentence's own words for it, read as "source phrase target". Empty where the two only share a sentence.
    phrase: str = ""
    referents: tuple[Referent, ...] = ()

    @property
    def wording(self) -> str:
        return self.phrase or self.type


class Edge(Relation):
    # The cosine between the question and the description, and the weight that heat uses. That is 0 for an edge
    # that is no relation of the library, and was drawn for one path from a sentence or a section.
    similarity: float
    weight: float


class PassageNode(Record):
    citation: Citation
    heat: float
    restart: float = 0.0


class MentionEdge(Record):
    passage_id: str
    entity_id: str
    weight: float


class Seed(Record):
    id: str
    name: str
    reason: Literal["named", "matched", "pinned"]


class Hop(Record):
    """One step of a fact, in walking order. `forward` is false when it goes against the stored arrow."""

    from_id: str
    from_name: str
    to_id: str
    to_name: str
    forward: bool
    edge: Edge
    # Other relations between the same two entities, best first.
    parallel: tuple[Edge, ...] = ()
    basis: Basis = "sentence"
    # The (start, end) offsets in the edge's description of the words that name either end.
    marks: tuple[tuple[int, int], ...] = ()

    @property
    def told(self) -> list[Edge]:
        """The best relation, and each parallel one that says something else of the two entities."""
        told = {(self.edge.type, self.edge.source): self.edge}
        for edge in self.parallel:
            if edge.directed:
                told.setdefault((edge.type, edge.source), edge)
        return list(told.values())


class Fact(Record):
    """A path through the sub-graph ("local"), or one relation found by its sentence ("global")."""

    id: str
    kind: Literal["local", "global"]
    text: str
    nodes: tuple[str, ...]
    hops: int
    steps: tuple[Hop, ...]
    ppr_score: float
    semantic_score: float
    sources: tuple[Citation, ...]
    # The path joins two entities that the question names.
    connects_named: bool = False
    strength: Strength = "weak"
    # Why it has that strength, as a sentence.
    reason: str = ""
    # The path ends at the answer, or at a value that is compared.
    answers: bool = False


class Reading(Record):
    """One question that was put to a passage, and the words of `sentence` that answer it."""

    question: str
    answer: str
    sentence: str
    start: int
    end: int
    citation: Citation
    # For a figure from a table. `sentence` is then its row, and `answer` adds its unit.
    cell: TableCell | None = None
    # For a field: its label. `sentence` is then its line.
    field: str = ""
    # The fitted chance that it is right.
    sureness: float = 1.0


class Tally(Record):
    """How the documents in view fall, so that a count is never silently partial."""

    matching: int
    not_matching: int = 0
    not_saying: int = 0


class ShortAnswer(Record):
    """What reading came to. A trace and an answer both carry it."""

    # None when unsure. `readings` are the steps to it in order, or as many of them as could be taken.
    short_answer: str | None = None
    readings: tuple[Reading, ...] = ()
    # How a number was worked out, such as "10,208.6 / 8,630.9 − 1".
    working: str = ""
    # For a list, count, ranking or average: each document that the result rests on.
    matches: tuple[GridCell, ...] = ()
    tally: Tally | None = None
    # What an older document says otherwise.
    superseded: GridCell | None = None
    # With no sure answer: the sentences that came closest, best first. Their `answer` is empty.
    closest: tuple[Reading, ...] = ()
    # The two things that a link was asked for between, if the documents do not connect them.
    unlinked: tuple[str, ...] = ()


class SubQueries(Record):
    entities: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()


class HeatSource(Record):
    """The share of a node's heat that came from one neighbour, or from being a starting point."""

    id: str
    name: str
    kind: Literal["entity", "passage", "restart"]
    share: float


class GraphTrace(ShortAnswer):
    question: str
    options: GraphOptions = GraphOptions()
    focus: Focus | None = None
    sub_queries: SubQueries = SubQueries()
    seeds: tuple[Seed, ...] = ()
    # Both hottest first. Their heat adds up to 1.
    nodes: Many[Node] = ()
    passages: Many[PassageNode] = ()
    edges: Many[Edge] = ()
    mentions: Many[MentionEdge] = ()
    destinations: tuple[str, ...] = ()
    # Every path found, best first, and the best `max_facts` of those and the global facts.
    paths: tuple[Fact, ...] = ()
    facts: tuple[Fact, ...] = ()
    timings: dict[str, float] = Field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    emptied_by: tuple[str, ...] = ()

    def to_json(self, without: Collection[str] = ()) -> bytes:
        """As pydantic would write it, but with the sub-graph straight from its columns."""
        parts, write = list[bytes](), self.__pydantic_serializer__.to_json
        for name, value in ((name, value) for name, value in self if name not in without):
            if isinstance(value, Deferred):
                parts += [b",", b'"%b":[' % name.encode(), b",".join(value.json()), b"]"]
            else:
                parts += [b",", write(self, include={name})[1:-1]]
        return b"".join([b"{", *parts[1:], b"}"])

    def model_dump_json(self, **options: Any) -> str:
        return super().model_dump_json(**options) if options else self.to_json().decode()

    def heat_sources(self, node_id: str) -> list[HeatSource]:
        """What gave an entity or a passage its heat, largest first. The shares add up to 1."""
        weights: dict[str, dict[str, float]] = defaultdict(dict)
        relations = ((edge.source, edge.target, edge.weight) for edge in self.edges)
        for one, other, weight in (*relations, *((m.passage_id, m.entity_id, m.weight) for m in self.mentions)):
            weights[one][other] = weights[other][one] = max(weight, weights[one].get(other, 0.0))
        names = {node.id: node.name for node in self.nodes}
        labels = {node.citation.passage_id: node.citation.text for node in self.passages}
        heat = {node.id: node.heat for node in self.nodes} | {p.citation.passage_id: p.heat for p in self.passages}
        if not heat.get(node_id):
            return []
        sources = [
            HeatSource(
                id=id_,
                name=names.get(id_) or labels[id_],
                kind="entity" if id_ in names else "passage",
                share=self.options.damping * heat[id_] * weight / sum(weights[id_].values()) / heat[node_id],
            )
            for id_, weight in weights[node_id].items()
            if weight
        ]
        restarts = {node.id for node in self.nodes if node.restart}
        if node_id in restarts.union(node.citation.passage_id for node in self.passages if node.restart):
            rest = 1 - sum(source.share for source in sources)
            sources.append(HeatSource(id=node_id, name="Starting point", kind="restart", share=rest))
        return sorted(sources, key=lambda source: -source.share)
