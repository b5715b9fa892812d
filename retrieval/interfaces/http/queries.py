"""Cited answers, for clients written for LightRAG's server."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from retrieval.errors import HoplightError
from retrieval.interfaces.http.query_records import QueryDataResponse, QueryRequest, QueryResponse
from retrieval.interfaces.http.query_reply import Reply
from retrieval.interfaces.http.serving import Served, Visit

NDJSON = "application/x-ndjson"
# The second keeps nginx from holding the pieces back.
_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}

router = APIRouter(tags=["Answers"])


@router.post("/query", response_model=QueryResponse)
async def query(request: QueryRequest, served: Served) -> Response:
    """Answer with numbered citations: written by the LLM if one is chosen, and otherwise quoted."""
    return await served.answer(lambda: Reply(served.library, request).whole())


@router.post("/query/data", response_model=QueryDataResponse)
async def query_data(request: QueryRequest, served: Served) -> Response:
    """The entities, relations, passages and paths that an answer would be written from."""
    return await served.answer(lambda: Reply(served.library, request).data())


@router.post("/query/stream", response_class=Response, responses={200: {"content": {NDJSON: {}}}})
async def query_stream(request: QueryRequest, served: Served) -> Response:
    """The answer as lines of JSON: `references`, pieces of the `response`, then any `flags` and `notices`.

    When no LLM writes it, one line holds it all.
    """
    if request.include_progress:
        lines = _with_progress(request, served)
    else:
        # Gathered first, so that a failure has its own status.
        lines = _lines(await served.run(lambda: Reply(served.library, request)), request, served)
    return StreamingResponse(_telling_failure(lines), headers=_UNBUFFERED, media_type=NDJSON)


async def _telling_failure(lines: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The status has been sent by now."""
    try:
        async for line in lines:
            yield line
    except HoplightError as error:
        yield _line(error=str(error))
    except ClientDisconnect:
        return


async def _with_progress(request: QueryRequest, served: Visit) -> AsyncIterator[bytes]:
    yield _line(progress="retrieving_chunks" if request.mode == "naive" else "retrieving_entities")
    reply = await served.run(lambda: Reply(served.library, request))
    yield _line(progress="generating_response")
    async for line in _lines(reply, request, served):
        yield line
    yield _line(response_time=reply.seconds)


async def _lines(reply: Reply, request: QueryRequest, served: Visit) -> AsyncIterator[bytes]:
    with reply.stream as pieces:
        if not reply.comes_in_pieces:
            whole = await served.run(reply.whole)
            yield _line(**whole.model_dump(exclude={"response_time"}, exclude_none=True))
            return
        if request.include_references:
            yield _line(references=reply.references(pieces.references))
        while (piece := await served.run(lambda: next(pieces, None))) is not None:
            yield _line(response=piece)
        remarks = reply.remarks(pieces.answer())
        if remarks.flags or remarks.notices or not remarks.covered or remarks.working or remarks.tally:
            yield _line(**dict(remarks))


def _line(**fields: object) -> bytes:
    """As ASCII, since some clients end a line at any of Unicode's line breaks."""
    return to_json(fields, ensure_ascii=True) + b"\n"
