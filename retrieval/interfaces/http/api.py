"""The API of one library."""

import logging
from importlib.metadata import version
from typing import Literal

from anyio import fail_after, to_thread
from fastapi import FastAPI, Request, Security
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from retrieval.errors import HoplightError, StoreError
from retrieval.interfaces.access import is_loopback
from retrieval.interfaces.http import failures, grounding, overview, queries, review, searches
from retrieval.interfaces.http.guard import DOCS_FILES, KEY_HEADER, Guard
from retrieval.interfaces.http.serving import Pool
from retrieval.interfaces.process import log_from, tune_memory
from retrieval.limits import MAX_REQUEST_BYTES
from retrieval.workbench import Workbench

log = logging.getLogger(__name__)

_HEALTH_SECONDS = 4


class Health(BaseModel):
    status: Literal["healthy"] = "healthy"


class _FarGZip(GZipMiddleware):
    """Compressing a trace takes as long as finding it, and saves a client on this machine nothing."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Behind a proxy on this machine, uvicorn gives the client that the proxy names.
        is_near = (client := scope.get("client")) and is_loopback(client[0])
        await (self.app if is_near else super().__call__)(scope, receive, send)


def make_api(library: Workbench) -> FastAPI:
    key = library.resources.settings.api_key
    api = FastAPIOffline(
        title="Hoplight",
        version=version("hoplight"),
        summary="Search a library's passages and knowledge graph, and answer from them. By default, only reads.",
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
    )
    api.state.pool = Pool(library)
    # The quickest level, which already shrinks a trace several times. A streamed answer must not be held back.
    api.add_middleware(_FarGZip, minimum_size=10_000, compresslevel=1, exclude_content_types=(queries.NDJSON,))
    api.add_middleware(Guard, key=key)
    failures.answer_failures(api)
    for router in (searches.router, queries.router, overview.router, review.router, grounding.router):
        # The guard checks the key. This only documents it.
        keyed = [Security(KEY_HEADER)] if key else []
        api.include_router(router, dependencies=keyed, responses=failures.DOCUMENTED, max_body_size=MAX_REQUEST_BYTES)
    api.get("/health", tags=["Health"], responses={503: failures.DOCUMENTED[503]})(health)
    api.get("/", include_in_schema=False)(lambda: RedirectResponse("docs"))
    return api


def ready_api(library: Workbench) -> FastAPI:
    """With the stores and the embedder started, so that the first request does not wait for them."""
    try:
        _probe(library)
        library.warm_up()
    except HoplightError as error:
        log.warning("Searches fail until this is mended. %s", error)
    return make_api(library)


def worker_api() -> FastAPI:
    """What each process of `serve --workers` runs. The library is the one that the environment names."""
    tune_memory()
    log_from(logging.WARNING)
    return ready_api(Workbench())


async def health(request: Request) -> Health:
    """Whether the stores answer. It needs no key, does not queue behind searches, and replies within five seconds."""
    try:
        with fail_after(_HEALTH_SECONDS):
            await to_thread.run_sync(_probe, request.app.state.pool.library, abandon_on_cancel=True)
    except (StoreError, TimeoutError) as error:
        # The cause names paths and servers, and anyone can call this route.
        log.warning("The health check failed. %s", str(error) or f"The stores took over {_HEALTH_SECONDS} s.")
        raise StoreError("A store is down. The server's log has the cause.") from error
    return Health()


def _probe(library: Workbench) -> None:
    library.get_ready()
    library.resources.indexes.ping()
