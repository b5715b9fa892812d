"""Options, context and result of answering a question."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from retrieval.limits import MAX_QUERY_CHARACTERS, MAX_TOP_K
from retrieval.records.base import Record, composed_text
from retrieval.records.documents import Passage
from retrieval.records.focus import Focus
from retrieval.records.graph import Entity, Fact, Relation, ShortAnswer
from retrieval.records.notices import Notice
from retrieval.records.search import Chain, Reranker

# `naive` reads passages, `local` entities, `global` relations, `hybrid` both of those, and `mix` all three.
# `bypass` asks the LLM alone.
Mode = Literal["mix", "hybrid", "local", "global", "naive", "bypass"]

_MAX_KEYWORDS = 100
_Text = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS), AfterValidator(composed_text)]


class AnswerOptions(Record):
    mode: Mode = "mix"
    # How many entities and relations are looked for, and the most passages in the context.
    top_k: int = Field(default=40, ge=1, le=MAX_TOP_K)
    chunk_top_k: int = Field(default=40, ge=1, le=MAX_TOP_K)
    # Paths count as relations.
    max_entity_tokens: int = Field(default=6_000, ge=0)
    max_relation_tokens: int = Field(default=8_000, ge=0)
    max_total_tokens: int = Field(default=30_000, ge=1)
    # Topics that find relations, and names that find entities. Left out, they come from the question.
    hl_keywords: tuple[_Text, ...] = Field(default=(), max_length=_MAX_KEYWORDS)
    ll_keywords: tuple[_Text, ...] = Field(default=(), max_length=_MAX_KEYWORDS)
    rerank: Reranker = "none"
    # Answer from the documents alone whose subject or period the question names.
    focus: bool = True
    # Read every document for a question across them, however long that takes.
    go_ahead: bool = False
    # For the LLM: the answer's form, such as "Bullet points", and any further wishes.
    response_type: _Text = ""
    user_prompt: _Text = ""


class Turn(Record):
    """One message of the conversation so far."""

    role: Literal["user", "assistant"]
    content: Annotated[str, AfterValidator(composed_text)]


class Reference(Passage):
    """A passage that a response can cite, as `[number]`."""

    number: int
    cited: bool = False


class Keywords(Record):
    high_level: tuple[str, ...] = ()
    low_level: tuple[str, ...] = ()


class NamedRelation(Relation):
    source_name: str
    target_name: str


class Cut(Record):
    """The ids of what was found, and left out for want of room."""

    entities: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()


class FunnelStep(Record):
    name: str
    counts: dict[str, int] = Field(default_factory=dict)
    seconds: float = 0.0


class AnswerContext(Record):
    """What an answer is written from, each kind best first. `text` is all of it, as an LLM reads it."""

    entities: tuple[Entity, ...] = ()
    relations: tuple[NamedRelation, ...] = ()
    paths: tuple[Fact, ...] = ()
    # Passages that lead from one to the next, in `mix` mode.
    chains: tuple[Chain, ...] = ()
    passages: tuple[Reference, ...] = ()
    text: str = ""
    tokens: int = 0
    cut: Cut = Cut()


class Quotation(Record):
    """A reference's own words. `via` is the entity that leads to it from the quotation before."""

    text: str
    number: int
    via: str = ""
    # An item of the list that an earlier quotation opens.
    is_item: bool = False
    # In a summary, the theme, section or entity that it stands for.
    topic: str = ""


class Flag(Record):
    """A sentence of an LLM's response that cites nothing, or a number that no reference has."""

    sentence: str
    problem: Literal["no citation", "unknown citation"]
    # Offsets in the response.
    start: int
    end: int


class Answer(ShortAnswer):
    # Markdown, with citations such as [1].
    response: str = ""
    # Numbered from 1, in order.
    references: tuple[Reference, ...] = ()
    question: str
    # What was searched for: the question, made to stand alone if it was a follow-up.
    rewritten_question: str
    # Where a follow-up could mean either of two questions, both. Neither is answered.
    choices: tuple[str, ...] = ()
    mode: Mode
    # The documents that it was answered from, if the question names some.
    focus: Focus | None = None
    # False when the library has nothing that answers the question.
    covered: bool = True
    # The LLM that wrote the response, and what it wrote. The rest of the response is `quotations`.
    model: str | None = None
    written: str = ""
    quotations: tuple[Quotation, ...] = ()
    # The quotations are only the closest, and may not answer the question.
    unsure: bool = False
    # Telling words of the question that no quoted passage has.
    unmentioned: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    keywords: Keywords = Keywords()
    context: AnswerContext = AnswerContext()
    funnel: tuple[FunnelStep, ...] = ()
    notices: tuple[Notice, ...] = ()
    # Fields of the filters that left nothing to search.
    emptied_by: tuple[str, ...] = ()

    @property
    def turns(self) -> tuple[Turn, Turn]:
        """What to add to the history, before a follow-up."""
        return Turn(role="user", content=self.rewritten_question), Turn(role="assistant", content=self.response)
