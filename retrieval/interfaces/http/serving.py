"""What every route shares: the library, the threads that search it, and quick JSON."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

from anyio import CancelScope, CapacityLimiter, Semaphore, create_task_group, to_thread
from fastapi import Depends, Request, Response
from pydantic import AfterValidator, BaseModel, Field
from starlette.requests import ClientDisconnect

from retrieval.errors import HoplightError, InputError
from retrieval.index.context import checked_query
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.workbench import Workbench

# A search is bound by the processor, so more at once would only take more memory. One that asks an LLM mostly waits.
_THREADS, _THREADS_WITH_LLM = 4, 16
MOST_WAITING = 64


class BusyError(HoplightError):
    seconds = 2

    def __init__(self) -> None:
        super().__init__(f"{MOST_WAITING} requests are waiting already. Try again in {self.seconds} s.")


class Pool:
    """The few threads that work on the library, and the line of requests for them."""

    def __init__(self, library: Workbench) -> None:
        self.library, self.size = library, _THREADS_WITH_LLM if library.resources.llm else _THREADS
        self.places, self.threads = Semaphore(self.size), CapacityLimiter(self.size)
        self.admitted = 0


class Visit:
    """One request's use of the pool. If its client hangs up while it waits, its work is never started."""

    def __init__(self, pool: Pool, request: Request) -> None:
        self._pool, self._request, self.library = pool, request, pool.library

    async def run[T](self, work: Callable[[], T]) -> T:
        await self._take_place()
        try:
            return await to_thread.run_sync(work, limiter=self._pool.threads)
        finally:
            self._pool.places.release()

    async def answer(self, work: Callable[[], BaseModel]) -> Response:
        """As a ready response, which FastAPI does not validate again."""
        return json_response(await self.run(lambda: work().model_dump_json()))

    async def _take_place(self) -> None:
        has_place = False
        try:
            async with create_task_group() as group:
                group.start_soon(self._cancel_on_hang_up, group.cancel_scope)
                await self._pool.places.acquire()
                has_place = True
                group.cancel_scope.cancel()
        except BaseException:
            if has_place:
                self._pool.places.release()
            raise
        if not has_place:
            raise ClientDisconnect

    async def _cancel_on_hang_up(self, waiting: CancelScope) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            continue
        waiting.cancel()


def json_response(body: str | bytes, headers: dict[str, str] | None = None) -> Response:
    return Response(body, headers=headers, media_type="application/json")


async def _admit(request: Request) -> AsyncIterator[Visit]:
    pool: Pool = request.app.state.pool
    if pool.admitted >= pool.size + MOST_WAITING:
        raise BusyError
    pool.admitted += 1
    try:
        yield Visit(pool, request)
    finally:
        pool.admitted -= 1


def _searchable(query: str) -> str:
    """As a ValueError, so that the refusal names the field."""
    try:
        return checked_query(query)
    except InputError as error:
        raise ValueError(str(error)) from None


Served = Annotated[Visit, Depends(_admit)]
Text = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]
Query = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS), AfterValidator(_searchable)]
