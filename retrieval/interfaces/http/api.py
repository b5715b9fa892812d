"""The API of one library."""

import logging
from importlib.metadata import version
from typing import Literal

from fastapi import FastAPI, Security
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel

from retrieval.errors import StoreError
from retrieval.interfaces.http import failures, grounding, queries, searches
from retrieval.interfaces.http.guard import DOCS_FILES, KEY_HEADER, Guard
from retrieval.interfaces.http.serving import Served, Workers
from retrieval.limits import MAX_REQUEST_BYTES
from retrieval.workbench import Workbench

log = logging.getLogger(__name__)


class Health(BaseModel):
    status: Literal["healthy"] = "healthy"


def make_api(library: Workbench) -> FastAPI:
    key = library.resources.settings.api_key
    api = FastAPIOffline(
        title="Hoplight",
        version=version("hoplight"),
        summary="Search a library's passages and knowledge graph, and answer from them. No route changes it.",
        redoc_url=None,
        static_url=DOCS_FILES,
        max_body_size=MAX_REQUEST_BYTES,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
    )
    api.state.workers = Workers(library)
    api.add_middleware(Guard, key=key)
    failures.answer_failures(api)
    for router in (searches.router, queries.router, grounding.router):
        # The guard checks the key. This only documents it.
        api.include_router(router, dependencies=[Security(KEY_HEADER)] if key else [], responses=failures.DOCUMENTED)
    api.get("/health", tags=["Health"], responses={503: failures.DOCUMENTED[503]})(health)
    api.get("/", include_in_schema=False)(lambda: RedirectResponse("docs"))
    return api


def health(served: Served) -> Health:
    """Whether the stores answer. It needs no key, and does not queue behind searches."""
    try:
        served.library.get_ready()
        served.library.resources.indexes.ping()
    except StoreError as error:
        # The cause names paths and servers, and anyone can call this route.
        log.warning("%s", error)
        raise StoreError("A store is down. The server's log has the cause.") from error
    return Health()
