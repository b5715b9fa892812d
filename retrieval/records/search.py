"""Options and results of document search, the same for every strategy."""

from typing import Literal, Self

from pydantic import Field, model_validator

from retrieval.limits import MAX_TOP_K
from retrieval.records.base import Record
from retrieval.records.documents import Citation, Passage
from retrieval.records.filters import Filters
from retrieval.records.focus import Focus
from retrieval.records.graph import DEFAULT_DAMPING
from retrieval.records.notices import Notice

Strategy = Literal["hybrid", "semantic", "keyword", "graph", "multihop", "auto"]
KeywordField = Literal["content", "title", "tags"]
Expansion = Literal["synonyms", "graph", "llm"]
Reranker = Literal["none", "cross-encoder", "llm", "mmr"]
Intent = Literal["lookup", "comparison", "explanation", "relationship"]


class SearchOptions(Record):
    """A field that is not given takes the library's tuned value, where it has one."""

    strategy: Strategy = "hybrid"
    top_k: int = Field(default=10, ge=1, le=MAX_TOP_K)
    # A document that has an outside id gives only its best passage, as relevance benchmarks expect.
    one_per_document: bool = False

    min_similarity: float | None = Field(default=None, ge=-1, le=1)
    ef: int | None = Field(default=None, ge=1, le=32_768)
    fields: tuple[KeywordField, ...] = Field(default=("content", "title", "tags"), min_length=1)

    fusion: Literal["score", "rrf"] = "score"
    # Left out, the weights are those that suit the fusion.
    semantic_weight: float | None = Field(default=None, ge=0, le=1)
    keyword_weight: float | None = Field(default=None, ge=0, le=1)

    depth: int = Field(default=2, ge=1, le=4)
    edge_types: tuple[str, ...] = ()
    damping: float = Field(default=DEFAULT_DAMPING, gt=0, le=0.95)

    max_hops: int = Field(default=3, ge=1, le=5)
    passages_per_hop: int = Field(default=5, ge=1, le=20)

    expand: tuple[Expansion, ...] = ()
    rerank: Reranker = "none"
    normalisation: Literal["minmax", "softmax"] = "minmax"
    recency_boost: float = Field(default=0.0, ge=0, le=1)
    authority_boost: float = Field(default=0.0, ge=0, le=1)
    # Prefer the documents whose subject or period the query names.
    focus: bool = True

    @model_validator(mode="after")
    def _something_has_weight(self) -> Self:
        if self.semantic_weight == 0 and self.keyword_weight == 0:
            raise ValueError("the semantic and keyword weights cannot both be 0")
        return self


class Snippet(Record):
    """A piece of a passage, with the (start, end) offsets in `text` to highlight."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()


class Explanation(Record):
    """`parts` add up to the hit's score: semantic, keyword, graph, rerank, diversity, recency, authority, focus."""

    parts: dict[str, float]
    matched_terms: tuple[str, ...] = ()


class Hit(Passage):
    score: float
    raw_score: float
    snippets: tuple[Snippet, ...] = ()
    # Offsets in `content` of every matched term.
    highlights: tuple[tuple[int, int], ...] = ()
    explanation: Explanation
    # The same text in other documents.
    also_in: tuple[Citation, ...] = ()


class ChainLink(Record):
    """One hop of a chain: what was asked, the passage found, and the entity that led to it."""

    sub_question: str
    citation: Citation
    sentence: str
    # Empty on the first link. `bridge_sentence` is where the passage before names the bridge.
    bridge_id: str = ""
    bridge: str = ""
    bridge_sentence: str = ""
    # Where this passage names the bridge, if `sentence` does not.
    arrival_sentence: str = ""


class Chain(Record):
    links: tuple[ChainLink, ...]
    score: float


class QueryAnalysis(Record):
    intent: Intent
    entities: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    sub_questions: tuple[str, ...] = ()
    # Named in the question. They are offered, and never applied.
    suggested_filters: Filters = Filters()
    strategy: Strategy
    reason: str
    notices: tuple[Notice, ...] = ()


class SearchResult(Record):
    query: str
    # The strategy that ran, which is never "auto".
    strategy: Strategy
    hits: tuple[Hit, ...] = ()
    chains: tuple[Chain, ...] = ()
    expansions: tuple[str, ...] = ()
    # The documents that were preferred, because the query names them.
    focus: Focus | None = None
    # Fallbacks, a weak best hit, and what "auto" chose.
    notices: tuple[Notice, ...] = ()
    # Fields of the filters that left nothing to search.
    emptied_by: tuple[str, ...] = ()
    seconds: float = 0.0
    cached: bool = False
