"""What every route shares: the library, the threads that search it, and quick JSON."""

from collections.abc import Callable
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request, Response
from pydantic import AfterValidator, BaseModel, Field

from retrieval.errors import InputError
from retrieval.index.context import checked_query
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.workbench import Workbench

# A search is bound by the processor, so more at once would only take more memory. One that asks an LLM mostly waits.
_THREADS, _THREADS_WITH_LLM = 4, 16


class Workers:
    """Runs work on the library in a few threads. Further requests wait their turn."""

    def __init__(self, library: Workbench) -> None:
        self.library = library
        self._limiter = CapacityLimiter(_THREADS_WITH_LLM if library.resources.llm else _THREADS)

    async def run[T](self, work: Callable[[], T]) -> T:
        return await to_thread.run_sync(work, limiter=self._limiter)

    async def answer(self, work: Callable[[], BaseModel]) -> Response:
        """As a ready response, which FastAPI does not validate again."""
        return json_response(await self.run(lambda: work().model_dump_json()))


def json_response(body: str | bytes, headers: dict[str, str] | None = None) -> Response:
    return Response(body, headers=headers, media_type="application/json")


async def _workers(request: Request) -> Workers:
    workers: Workers = request.app.state.workers
    return workers


def _searchable(query: str) -> str:
    """As a ValueError, so that the refusal names the field."""
    try:
        return checked_query(query)
    except InputError as error:
        raise ValueError(str(error)) from None


Served = Annotated[Workers, Depends(_workers)]
Text = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]
Query = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS), AfterValidator(_searchable)]
