"""The two searches, answering as `hoplight search --json` and `hoplight graph --json` do."""

import json

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from retrieval.interfaces.http.serving import Query, Served, json_response
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.records.notices import emptied_notices
from retrieval.records.search import Hit, SearchOptions

NOTICES_HEADER = "X-Hoplight-Notices"
_SUBGRAPH = {"nodes", "passages", "edges", "mentions"}
_HITS = TypeAdapter(tuple[Hit, ...])

router = APIRouter(tags=["Search"])


class SearchRequest(SearchOptions):
    """An option that is left out takes the library's tuned value, where it has one."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "What is brand loyalty?", "top_k": 3}]})

    query: Query
    filters: Filters = Filters()


class GraphRequest(GraphOptions):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": "How do stockouts affect customer churn?"}]})

    query: Query
    filters: Filters = Filters()
    include_subgraph: bool = Field(
        default=True, description="False leaves out `nodes`, `passages`, `edges` and `mentions`, most of the reply."
    )


@router.post("/search", response_model=list[Hit])
async def search(request: SearchRequest, served: Served) -> Response:
    """Rank passages. Any notices, such as of a fallback, are a JSON list in the header `X-Hoplight-Notices`."""

    def respond() -> Response:
        result = served.library.search(request.query, request.filters, _options(SearchOptions, request))
        notices = [*result.notices, *emptied_notices(result.emptied_by)]
        return json_response(_HITS.dump_json(result.hits), {NOTICES_HEADER: json.dumps(notices)} if notices else None)

    return await served.run(respond)


@router.post("/graph", response_model=GraphTrace)
async def graph(request: GraphRequest, served: Served) -> Response:
    """Search the knowledge graph: seeds, sub-graph, heat, paths and facts."""

    def respond() -> Response:
        trace = served.library.graph(request.query, request.filters, _options(GraphOptions, request))
        return json_response(trace.to_json(without=() if request.include_subgraph else _SUBGRAPH))

    return await served.run(respond)


def _options[T: BaseModel](record: type[T], request: T) -> T:
    return record.model_validate(request.model_dump(include=set(record.model_fields), exclude_unset=True))
