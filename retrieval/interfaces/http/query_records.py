"""The requests and responses of the /query routes. Their fields are LightRAG's, with some added."""

from difflib import get_close_matches
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from retrieval.interfaces.http.serving import Query, Text
from retrieval.limits import MAX_TOP_K
from retrieval.records.answer import AnswerOptions, Cut, Flag, FunnelStep, Keywords, Mode, Turn
from retrieval.records.filters import Filters
from retrieval.records.graph import Fact, Tally
from retrieval.records.grid import GridCell

_Count = Annotated[int, Field(ge=1, le=MAX_TOP_K)]
_Tokens = Annotated[int, Field(ge=1, le=1_000_000)]
_Keywords = Annotated[list[Text], Field(max_length=64)]
# Fields of earlier LightRAG releases, which its clients still send.
_LIGHTRAGS = ("ids", "history_turns", *(f"max_token_for_{n}" for n in ("text_unit", "global_context", "local_context")))
_NEAR = 0.8


class Message(BaseModel):
    role: str = Field(min_length=1, description="Only `user` and `assistant` are read.")
    content: str


class QueryRequest(BaseModel):
    """A null is a field left out. A misspelt field is refused; any other is ignored, and named in the notices."""

    model_config = ConfigDict(extra="allow", json_schema_extra={"examples": [{"query": "What is brand loyalty?"}]})

    query: Query
    mode: Mode = "mix"
    filters: Filters | None = None
    top_k: _Count | None = Field(default=None, description="How many entities and relations to look for.")
    chunk_top_k: _Count | None = Field(default=None, description="The most passages in the context.")
    max_entity_tokens: _Tokens | None = None
    max_relation_tokens: _Tokens | None = None
    max_total_tokens: _Tokens | None = None
    hl_keywords: _Keywords | None = Field(default=None, description="Topics, which find relations.")
    ll_keywords: _Keywords | None = Field(default=None, description="Names, which find entities.")
    enable_rerank: bool | None = Field(default=None, description="Have the cross-encoder order the passages.")
    conversation_history: list[Message] | None = Field(default=None, max_length=1_000)
    response_type: Text | None = Field(default=None, description="The answer's form, such as Bullet Points.")
    user_prompt: Text | None = Field(default=None, description="Further wishes, for the LLM.")
    disable_user_prompt_prefix: bool | None = Field(default=None, description="No effect: Hoplight has no prefix.")
    only_need_context: bool | None = Field(default=None, description="Respond with the context, and write no answer.")
    only_need_prompt: bool | None = Field(default=None, description="Respond with all that an LLM would be sent.")
    include_references: bool | None = True
    include_chunk_content: bool | None = Field(default=False, description="Give each reference its passage's text.")
    include_progress: bool | None = Field(default=False, description="Add `progress` and `response_time` lines.")
    stream: bool | None = Field(default=None, description="False has /query/stream answer in one line.")

    @model_validator(mode="after")
    def _refuse_near_misses(self) -> Self:
        """Ignoring "filter", or a filter that stands outside `filters`, would answer from everything."""
        meant = {name: f"filters.{name}" for name in Filters.model_fields}
        meant |= {name: name for name in QueryRequest.model_fields}
        for name, value in (self.model_extra or {}).items():
            near = ["filters"] if "filter" in name.lower() else get_close_matches(name.lower(), meant, 1, _NEAR)
            if near and value is not None and name not in _LIGHTRAGS:
                raise ValueError(f"There is no field {name!a}. Did you mean {meant[near[0]]!a}?")
        return self

    @property
    def options(self) -> AnswerOptions:
        given = self.model_dump(
            include=AnswerOptions.model_fields.keys() & QueryRequest.model_fields.keys(), exclude_none=True
        )
        return AnswerOptions.model_validate(given | ({"rerank": "cross-encoder"} if self.enable_rerank else {}))

    @property
    def history(self) -> list[Turn]:
        said = [message for message in self.conversation_history or () if message.role in ("user", "assistant")]
        return [Turn.model_validate(dict(message)) for message in said]

    @property
    def notices(self) -> list[str]:
        notices = [f"Ignored, as unknown: {', '.join(map(ascii, self.model_extra))}."] if self.model_extra else []
        if len(self.history) < len(self.conversation_history or ()):
            notices.append("Messages whose role is neither user nor assistant were ignored.")
        return notices


def _absent(value: object) -> bool:
    return value is None


class QueryReference(BaseModel):
    """One passage. `reference_id` is the number that the response cites it by."""

    reference_id: str
    file_path: str = Field(description="The name of the document's file, without its folder.")
    content: list[str] | None = Field(default=None, exclude_if=_absent)
    id: str
    document_id: str
    source: str
    original_document: str
    author: str


class Remarks(BaseModel):
    """What Hoplight adds to an answer."""

    rewritten_question: str
    covered: bool = Field(description="False when the library has nothing that answers the question.")
    flags: tuple[Flag, ...]
    short_answer: str | None = None
    working: str = ""
    matches: tuple[GridCell, ...] = ()
    tally: Tally | None = None
    notices: list[str]


class QueryResponse(Remarks):
    response: str
    references: list[QueryReference] | None
    response_time: float
    llm_generated: bool


class Origin(BaseModel):
    source_id: str = Field(description="The id of the passage that says this.")
    file_path: str
    created_at: int | None = Field(description="When its document was added, in seconds since 1970.")
    reference_id: str = Field(description="Empty if that passage is not among the references.")


class EntityData(Origin):
    entity_name: str
    entity_type: str
    description: str


class RelationshipRow(Origin):
    src_id: str
    tgt_id: str
    description: str
    keywords: str = Field(description="The relation's type.")
    weight: float = Field(description="The relation's confidence.")


class ChunkRow(BaseModel):
    chunk_id: str
    content: str
    file_path: str
    reference_id: str


class QueryData(BaseModel):
    entities: list[EntityData]
    relationships: list[RelationshipRow]
    chunks: list[ChunkRow]
    references: list[QueryReference]
    paths: tuple[Fact, ...]


class QueryMetadata(BaseModel):
    query_mode: Mode
    keywords: Keywords
    processing_info: dict[str, int]
    rewritten_question: str
    funnel: tuple[FunnelStep, ...]
    cut: Cut
    notices: list[str]


class QueryDataResponse(BaseModel):
    status: Literal["success"] = "success"
    message: str
    data: QueryData
    metadata: QueryMetadata
