"""Options and trace of a graph search. The page, the JSON and the agent's Markdown all show the trace."""

from typing import Literal

from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.documents import Citation

DEFAULT_DAMPING = 0.7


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
    # The cosine between the question and the description, and the weight that heat and paths use.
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


class SubQueries(Record):
    entities: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()


class GraphTrace(Record):
    question: str
    options: GraphOptions = GraphOptions()
    sub_queries: SubQueries = SubQueries()
    seeds: tuple[Seed, ...] = ()
    # Both hottest first. Their heat adds up to 1.
    nodes: tuple[Node, ...] = ()
    passages: tuple[PassageNode, ...] = ()
    edges: tuple[Edge, ...] = ()
    mentions: tuple[MentionEdge, ...] = ()
    destinations: tuple[str, ...] = ()
    # Every path found, and the best `max_facts` of those and the global facts.
    paths: tuple[Fact, ...] = ()
    facts: tuple[Fact, ...] = ()
    timings: dict[str, float] = Field(default_factory=dict)
    notices: tuple[str, ...] = ()
    emptied_by: tuple[str, ...] = ()


class HeatSource(Record):
    """The share of a node's heat that came from one neighbour, or from being a starting point."""

    id: str
    name: str
    kind: Literal["entity", "passage", "restart"]
    share: float
